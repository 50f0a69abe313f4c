"""A pool of SQLite connections that never crosses a fork."""

import os
import sqlite3
import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_MOST_IDLE = 4

# A child inherits SQLite's belief that it holds the parent's file locks, but not the locks, and
# could then lose commits. So a fork waits until no connection is in use, and closes them all.
_state = threading.Condition()
_pools: "weakref.WeakSet[ConnectionPool]" = weakref.WeakSet()


class ConnectionPool:
    """Lends each caller a connection of its own."""

    def __init__(self, connect: Callable[[], sqlite3.Connection]) -> None:
        self._connect = connect
        self._idle: list[sqlite3.Connection] = []
        self._lent = 0
        self.closed = False
        # Taken only while a connection is lent, so a fork never finds it held.
        self.write_turn = threading.Lock()
        with _state:
            _pools.add(self)
        weakref.finalize(self, _close_all, self._idle)

    @contextmanager
    def lend(self) -> Iterator[sqlite3.Connection]:
        """An idle connection, or a new one."""
        with _state:
            self._lent += 1
            connection = self._idle.pop() if self._idle else None
        try:
            connection = connection or self._connect()
            yield connection
        finally:
            with _state:
                if connection is not None:
                    if self.closed or connection.in_transaction or len(self._idle) >= _MOST_IDLE:
                        connection.close()
                    else:
                        self._idle.append(connection)
                self._lent -= 1
                _state.notify_all()

    def close(self) -> None:
        """Close the idle connections now, and wait briefly for the lent ones."""
        with _state:
            self.closed = True
            _state.wait_for(lambda: not self._lent, timeout=5)
            _close_all(self._idle)


def _close_all(connections: list[sqlite3.Connection]) -> None:
    while connections:
        connections.pop().close()


def _before_fork() -> None:
    _state.acquire()
    _state.wait_for(lambda: not any(pool._lent for pool in _pools), timeout=120)
    for pool in _pools:
        _close_all(pool._idle)


def _in_child() -> None:
    global _state
    _state = threading.Condition()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_before_fork, after_in_parent=lambda: _state.release(), after_in_child=_in_child
    )
