"""File locks, and the one order in which all of everwhen's locks are taken.

A thread that holds one may wait only for those after it:

1. `Projections._starting`, `EncodingJob._turn`
2. `ScopeIndex.lock`, one scope at a time
3. `ChromaJob._lock`
4. a job's lease and Chroma's file lock, which are only tried, never waited for
5. the local model's `_loading`
6. `unforked`, which a thread may enter again
7. the database's write lock (`write_turn`, or a scope's advisory lock)
8. `LoadedScopes._lock`, `ConnectionPool._lock`, under which nothing else is taken
"""

from pathlib import Path
from typing import TYPE_CHECKING

from everwhen.model.errors import StoreError
from everwhen.process.forks import unforked

if TYPE_CHECKING:
    from filelock import BaseFileLock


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
