"""File locks, locks by key, and the one order in which all of everwhen's locks are taken.

A thread that holds one may wait only for those after it:

1. `Projections._starting`, `EncodingJob._turn`
2. `Knowledge.lock`, one scope at a time
3. `Chroma.lock`, then a job's lock on one scope
4. a job's lease and Chroma's file lock, which are only tried, never waited for
5. the local model's `_loading`
6. `unforked`, which a thread may enter again
7. the database's write lock (`write_turn`; or `_Turns`, then a scope's advisory lock)
8. `LoadedScopes._lock`, `ConnectionPool._lock`, under which nothing else is taken
"""

import threading
import weakref
from collections.abc import Hashable
from pathlib import Path
from typing import TYPE_CHECKING

from everwhen.model.errors import StoreError
from everwhen.process.forks import unforked

if TYPE_CHECKING:
    from filelock import BaseFileLock


class KeyedLocks:
    """A lock for each key, which lasts while somebody has it in hand."""

    def __init__(self) -> None:
        self._locks: weakref.WeakValueDictionary[Hashable, threading.Lock] = (
            weakref.WeakValueDictionary()
        )
        self._making = threading.Lock()

    def __getitem__(self, key: Hashable) -> threading.Lock:
        with self._making:
            return self._locks.setdefault(key, threading.Lock())


def try_lock(path: Path) -> "BaseFileLock | None":
    """Take a file lock if it is free. The system releases it when its process dies."""
    with unforked:
        from filelock import FileLock, Timeout

    if not path.parent.is_dir():  # FileLock would bring a deleted store's folder back.
        raise StoreError(f"The store's folder {path.parent} is gone.")
    lock = FileLock(path, mode=0o600, thread_local=False)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        return None
    except OSError as error:
        raise StoreError(f"Can't lock {path}: {error.strerror}.") from error
    return lock
