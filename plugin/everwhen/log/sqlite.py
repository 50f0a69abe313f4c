"""The log's database as one SQLite file in a private folder."""

import functools
import os
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from everwhen.log.connections import ConnectionPool
from everwhen.log.migrations import FORMAT, migrate, stored_format
from everwhen.model.errors import StoreError
from everwhen.process.locks import try_lock

_OLDEST = (3, 35)  # The first with RETURNING.
_PATIENCE_SECONDS = 120
_TRY_MILLISECONDS = 250
_ADVICE = {
    "SQLITE_FULL": "The disk is full. Free some space and try again; nothing was lost.",
    "SQLITE_IOERR": "The disk may be full or failing. Earlier writes are safe.",
    "SQLITE_READONLY": "It is read-only. everwhen must be able to write to the folder.",
    "SQLITE_CANTOPEN": "Check that the folder exists, and is not read-only.",
    "SQLITE_BUSY": "Another process has kept it locked for two minutes.",
    "SQLITE_NOTADB": "Its log.db is damaged or is no everwhen log. Restore it from an export.",
    "SQLITE_CORRUPT": "Its log.db is damaged. Restore it from an export.",
}


class _Connection:
    def __init__(self, raw: sqlite3.Connection) -> None:
        self._raw = raw

    def rows(self, sql: str, parameters: Sequence[object] = ()) -> list[tuple[Any, ...]]:
        return self._raw.execute(sql, parameters).fetchall()

    def run(self, sql: str, parameters: Sequence[object] = ()) -> None:
        self._raw.execute(sql, parameters)

    def changes(self, sql: str, parameters: Sequence[object]) -> int:
        return self._raw.execute(sql, parameters).rowcount

    def many(self, sql: str, parameters: Iterable[Sequence[object]]) -> None:
        self._raw.executemany(sql, parameters)

    def lock_all(self) -> None:
        """A transaction has the whole file already."""


class SqliteDatabase:
    """A folder store. Readers never wait, and a commit has reached the disk when it returns."""

    def __init__(self, folder: Path) -> None:
        if sqlite3.sqlite_version_info < _OLDEST:
            raise StoreError(
                f"A folder store needs SQLite 3.35 or later, and this Python has "
                f"{sqlite3.sqlite_version}. Use a newer build of Python, or a postgresql:// store."
            )
        self.label = str(folder)
        self._folder = Path(os.path.expanduser(folder)).absolute()  # noqa: PTH111 (never raises)
        self.folder: Path | None = self._folder
        self._pool = ConnectionPool(functools.partial(_connect, _prepare(self._folder)))
        try:
            self._create_or_migrate()
        except BaseException:
            self.close()
            raise

    @contextmanager
    def read(self, *, snapshot: bool = False) -> Iterator[_Connection]:
        with self._connection() as raw:
            if snapshot:
                raw.execute("BEGIN")
            yield _Connection(raw)
            if snapshot:
                raw.execute("COMMIT")

    @contextmanager
    def write(self, *keys: bytes) -> Iterator[_Connection]:
        # Threads queue on a lock, which is fairer and faster than SQLite's sleeping and retrying.
        with self._connection() as raw, self._pool.write_turn:
            raw.execute("BEGIN IMMEDIATE")
            try:
                yield _Connection(raw)
                raw.execute("COMMIT")
            except BaseException:
                raw.rollback()
                raise

    @contextmanager
    def lease(self, job: str, scope: int) -> Iterator[bool]:
        lock = try_lock(self._folder / f"{job}.lock")
        try:
            yield lock is not None
        finally:
            if lock is not None:
                lock.release()

    def scrub(self, *, patient: bool = True) -> None:
        is_done = self._retry("PRAGMA wal_checkpoint(TRUNCATE)", lambda row: row[0] == 0, patient)
        if patient and not is_done:
            raise StoreError(
                f"The erasure is done, but a reader of {self.label} kept old bytes in its "
                "write-ahead log. Call compact() once that reader has finished."
            )

    def vacuum(self) -> None:
        with self._connection() as raw:
            raw.execute("VACUUM")
        self.scrub()

    def close(self) -> None:
        self._pool.close()

    def _create_or_migrate(self) -> None:
        with self.read(snapshot=True) as db:
            if (found := self._format(db)) == FORMAT:
                return
        if not found:
            self._retry("PRAGMA journal_mode = WAL", lambda row: row[0] == "wal")
        with self.write() as db:  # Another process may have come first.
            key = "INTEGER PRIMARY KEY"
            migrate(db, self._format(db), blob="BLOB", serial=f"{key} AUTOINCREMENT", key=key)

    def _format(self, db: _Connection) -> int:
        tables = db.rows("SELECT name FROM sqlite_master")
        if tables and ("meta",) not in tables:
            raise StoreError(f"{self.label} holds a log.db that is no everwhen log.")
        return stored_format(db, self.label) if tables else 0

    def _retry(
        self, pragma: str, succeeded: Callable[[tuple[Any, ...]], bool], patient: bool = True
    ) -> bool:
        """Writers wait while a checkpoint waits for a reader, so each try is a short one."""
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while time.monotonic() < deadline:
            started = time.monotonic()
            with self._connection() as raw, self._pool.write_turn:
                raw.execute(f"PRAGMA busy_timeout = {_TRY_MILLISECONDS}")
                try:
                    if succeeded(raw.execute(pragma).fetchone()):
                        return True
                except sqlite3.OperationalError as error:
                    if not error.sqlite_errorname.startswith("SQLITE_BUSY"):
                        raise
                finally:
                    raw.execute(f"PRAGMA busy_timeout = {_PATIENCE_SECONDS * 1000}")
            if not patient:
                break
            time.sleep(min(max(time.monotonic() - started, 0.01), 0.5))
        return False

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        if self._pool.closed:
            raise StoreError(f"The memory at {self.label} is closed. Open it again with Memory().")
        try:
            with self._pool.lend() as raw:
                yield raw
        except sqlite3.Error as error:
            code = "_".join(getattr(error, "sqlite_errorname", "").split("_")[:2])
            message = f"The store at {self.label} failed: {error}. {_ADVICE.get(code, '')}"
            raise StoreError(message.strip()) from error


def sync_folder(folder: Path) -> None:
    """Make a new name in a folder survive a power cut, where the system offers that."""
    with suppress(OSError):
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)


def _prepare(folder: Path) -> Path:
    """Make the folder and the log file, for their owner alone."""
    path = folder / "log.db"
    try:
        if folder.exists() and not folder.is_dir():
            raise StoreError(f"{folder} is a file, and a store is a folder. Name a folder.")
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        for existing in (folder, path) if path.exists() else (folder,):
            if not os.access(existing, os.W_OK) or not existing.stat().st_mode & 0o222:
                raise StoreError(f"{existing} is read-only. everwhen must be able to write to it.")
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise StoreError(f"Can't make a store at {folder}: {reason}.") from error
    try:
        # Exclusive, because closing any other handle on the file would drop SQLite's locks.
        path.touch(mode=0o600, exist_ok=False)
        sync_folder(folder.parent)
    except FileExistsError:
        pass
    except OSError as error:
        raise StoreError(f"Can't make a store at {folder}: {error.strerror}.") from error
    return path


def _connect(path: Path) -> sqlite3.Connection:
    raw = sqlite3.connect(
        f"{path.as_uri()}?mode=rw",
        uri=True,
        timeout=_PATIENCE_SECONDS,
        isolation_level=None,
        check_same_thread=False,
    )
    try:
        raw.execute("PRAGMA synchronous = FULL")
        raw.execute("PRAGMA fullfsync = ON")  # macOS otherwise stops at the drive's cache.
        raw.execute("PRAGMA secure_delete = ON")
        raw.execute("PRAGMA journal_size_limit = 8388608")
    except sqlite3.Error:
        raw.close()
        raise
    return raw
