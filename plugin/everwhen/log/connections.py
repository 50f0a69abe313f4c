"""A pool of SQLite connections that never crosses a fork."""

import sqlite3
import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from everwhen.process.forks import unforked

_MOST_IDLE = 4

_pools: "weakref.WeakSet[ConnectionPool]" = weakref.WeakSet()


class ConnectionPool:
    """Lends each caller a connection of its own. A fork never finds one of its locks held."""

    def __init__(self, connect: Callable[[], sqlite3.Connection]) -> None:
        self._connect = connect
        self._idle: list[sqlite3.Connection] = []
        self._lent = 0
        self._lock = threading.RLock()
        self._state = threading.Condition(self._lock)
        self.closed = False
        self.write_turn = threading.Lock()  # Take it only while a connection is lent.
        with unforked:
            _pools.add(self)
        weakref.finalize(self, _close_all, self._idle)

    @contextmanager
    def lend(self) -> Iterator[sqlite3.Connection]:
        """An idle connection, or a new one."""
        with unforked:
            with self._lock:
                self._lent += 1
                connection = self._idle.pop() if self._idle else None
            try:
                connection = connection or self._connect()
                yield connection
            finally:
                self._take_back(connection)

    def close(self) -> None:
        """Close the idle connections now, and wait briefly for the lent ones."""
        with unforked, self._lock:
            self.closed = True
            self._state.wait_for(lambda: not self._lent, timeout=5)
            _close_all(self._idle)

    def _take_back(self, connection: sqlite3.Connection | None) -> None:
        with self._lock:
            self._lent -= 1
            if self.closed:
                self._state.notify_all()
            if connection is None:
                return
            if self.closed or connection.in_transaction or len(self._idle) >= _MOST_IDLE:
                connection.close()
            else:
                self._idle.append(connection)


def _close_all(connections: list[sqlite3.Connection]) -> None:
    while connections:
        connections.pop().close()


def _close_every_pool() -> None:
    """A child inherits SQLite's belief that it holds file locks, but not the locks themselves."""
    for pool in list(_pools):
        _close_all(pool._idle)


unforked.before_each_fork(_close_every_pool)
