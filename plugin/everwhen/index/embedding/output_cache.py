"""A content-addressed cache of encoder output that several stores can share."""

import hashlib
import os
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from everwhen.index.embedding.model_files import is_writable
from everwhen.model.errors import EmbedderError
from everwhen.process.forks import unforked


def text_digest(model: str, text: str) -> bytes:
    """The address of `text` as `model` encodes it."""
    return hashlib.sha256(f"{model}\0{text}".encode(errors="replace")).digest()[:16]


class OutputCache:
    """Digest to blob, in one SQLite file. It holds no connection between calls.

    One that is read-only serves what it has, and is given nothing.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._path = folder / "encoder-output.db"

    def get(self, digests: Sequence[bytes]) -> dict[bytes, bytes]:
        """The blobs that are here."""
        if self._is_read_only() and not os.access(self._path, os.R_OK):
            return {}
        return self._held(digests)

    def put(self, blobs: Mapping[bytes, bytes]) -> None:
        """Keep these blobs."""
        if self._is_read_only():
            return
        with self._connect() as db:
            db.executemany("INSERT OR IGNORE INTO output VALUES (?, ?)", blobs.items())

    def evict(self, digests: Sequence[bytes]) -> None:
        """Destroy these blobs."""
        if self._is_read_only() and not (os.access(self._path, os.F_OK) and self._held(digests)):
            return
        with self._connect() as db:
            # Not DELETE, which moves other rows and leaves copies of them behind.
            sql = "UPDATE output SET digest = NULL, blob = NULL WHERE digest = ?"
            db.executemany(sql, [(digest,) for digest in digests])

    def _held(self, digests: Sequence[bytes]) -> dict[bytes, bytes]:
        with self._connect() as db:
            rows = (db.execute("SELECT * FROM output WHERE digest = ?", (d,)) for d in digests)
            return dict(row for found in rows for row in found)

    def _is_read_only(self) -> bool:
        is_locked = os.access(self._path, os.F_OK) and not os.access(self._path, os.W_OK)
        return is_locked or not is_writable(self._folder)

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        path = self._path
        try:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with suppress(FileExistsError):
                path.touch(mode=0o600, exist_ok=False)
            with unforked, closing(sqlite3.connect(path, timeout=60)) as db, db:
                db.execute("PRAGMA secure_delete = ON")
                db.execute("CREATE TABLE IF NOT EXISTS output (digest BLOB PRIMARY KEY, blob BLOB)")
                yield db
        except (OSError, sqlite3.Error) as error:
            raise EmbedderError(
                f"The encoder cache {path} can't be used ({error}). It is safe to delete."
            ) from error
