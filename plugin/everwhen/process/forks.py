"""Make a fork wait for work that a child could not survive inheriting half done.

A child has none of its parent's threads, but all the locks that they held: in SQLite, in ONNX
Runtime, and on a module that was being imported.
"""

import logging  # noqa: F401 (its fork hook takes a lock, so it must be registered before ours)
import os
import threading
from collections.abc import Callable

_PATIENCE_SECONDS = 120


class _Depth(threading.local):
    value = 0


class _Barrier:
    """`with unforked:` holds a fork back. A waiting fork in turn holds back new entries."""

    def __init__(self) -> None:
        self._depth = _Depth()
        self._when_idle: list[Callable[[], None]] = []
        self._reset()

    def __enter__(self) -> None:
        if not self._depth.value:
            with self._lock:
                while self._forks:
                    self._state.wait()
                self._threads += 1
        self._depth.value += 1

    def __exit__(self, *_: object) -> None:
        self._depth.value -= 1
        if not self._depth.value:
            with self._lock:
                self._threads -= 1
                if self._forks:
                    self._state.notify_all()

    def before_each_fork(self, action: Callable[[], None]) -> None:
        """Have `action` run once no other thread is inside."""
        self._when_idle.append(action)

    def _reset(self) -> None:
        self._lock = threading.RLock()
        self._state = threading.Condition(self._lock)
        self._threads = min(self._depth.value, 1)
        self._forks = 0

    def _hold(self) -> None:
        with self._lock:
            self._forks += 1
            own = min(self._depth.value, 1)
            self._state.wait_for(lambda: self._threads == own, _PATIENCE_SECONDS)
            for action in self._when_idle:
                action()

    def _release(self) -> None:
        with self._lock:
            self._forks -= 1
            self._state.notify_all()


unforked = _Barrier()

if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=unforked._hold, after_in_parent=unforked._release, after_in_child=unforked._reset
    )
