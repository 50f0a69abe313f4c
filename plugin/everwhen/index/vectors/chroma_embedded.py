"""Chroma in the store's folder, in the one process that owns it."""

import os
import secrets
import shutil
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from everwhen.index.vectors.chroma import Chroma, ChromaFailedError, settings
from everwhen.model.errors import StoreError
from everwhen.process.forks import unforked
from everwhen.process.locks import try_lock

if TYPE_CHECKING:
    from filelock import BaseFileLock

_embedded_in: int | None = None


class EmbeddedChroma(Chroma):
    """Two processes that write to one Chroma folder corrupt it, even in turn. So one owns it."""

    is_embedded = True

    def __init__(self, store: Path) -> None:
        super().__init__()
        self._folder = store / "chroma"
        self._database = self._folder / "chroma.sqlite3"
        self._lock_path = store / "chroma.lock"
        self._lock: BaseFileLock | None = None
        self._private: set[str] = set()

    def has_folder(self) -> bool:
        return self._folder.exists()

    def stored_generation(self) -> str:
        try:
            return (self._folder / "generation").read_text("utf-8")
        except (OSError, ValueError):
            return ""

    def can_run(self) -> bool:
        # Chroma's threads don't survive a fork, so the child of a process that ran it can't.
        return _embedded_in in (None, os.getpid())

    def acquire(self) -> bool:
        return self.can_run() and self.acquire_to_erase()

    def acquire_to_erase(self) -> bool:
        if self._lock is None:
            self._lock = try_lock(self._lock_path)
            if self._lock is None:
                return False
            self.generation = ""
        sound = self.stored_generation()
        if not sound or (self._folder / "writing").exists() or self._lost_its_database():
            self.wipe("")
        else:
            self.generation = sound
        return True

    def purge(self, prefixes: Sequence[str]) -> None:
        if not (self.can_run() and self._database.exists()):
            self.wipe("")
            return
        with self.writing():
            super().purge(prefixes)
            self.disconnect()
            # Chroma leaves a dropped collection's graph, and its newest vectors in free pages.
            with unforked, closing(sqlite3.connect(self._database)) as db:
                in_use = {segment for (segment,) in db.execute("SELECT id FROM segments")}
                db.execute("VACUUM")
            for graph in list(self._folder.iterdir()):
                if graph.is_dir() and graph.name not in in_use:
                    shutil.rmtree(graph)

    def wipe(self, prefix: str) -> None:
        self.disconnect()
        try:
            (self._folder / "generation").unlink(missing_ok=True)
            if self._folder.exists():
                shutil.rmtree(self._folder)
            self._folder.mkdir(mode=0o700)
            self.generation = secrets.token_hex(8)
            (self._folder / "generation").write_text(self.generation, "utf-8")
            self._private.clear()
            self._make_private()
        except OSError as error:
            raise StoreError(f"Can't renew {self._folder}: {error.strerror}.") from error

    @contextmanager
    def writing(self) -> Iterator[None]:
        # If the process dies in between, the next owner finds the mark and starts afresh.
        self._connected()  # Slow, and harmless to interrupt, so before the mark.
        mark = self._folder / "writing"
        mark.touch(mode=0o600)
        opened = set(self._open)
        yield
        new = self._make_private()
        if new or set(self._open) != opened:
            (self._folder / "used").touch(mode=0o600)
            since = mark.stat().st_mtime_ns
            graphs = [path for path in new if path.is_dir()]
            for graph in graphs or self._folder.iterdir():
                _blank_if_unsaved(graph, since)
        mark.unlink()

    def recover(self) -> None:
        self.wipe("")

    def close(self) -> None:
        super().close()
        lock, self._lock = self._lock, None
        if lock is not None:
            lock.release()

    def _lost_its_database(self) -> bool:
        return (self._folder / "used").exists() and not self._database.exists()

    def _make_private(self) -> list[Path]:
        """Close what is new in the folder to other users, and return it."""
        names = set(os.listdir(self._folder)) - self._private  # noqa: PTH208 (names are cheap)
        new = [self._folder / name for name in names]
        for path in new:
            with suppress(OSError):
                if path.stat().st_mode & 0o077:
                    path.chmod(0o700 if path.is_dir() else 0o600)
                    for inner in path.iterdir() if path.is_dir() else ():
                        inner.chmod(0o600)
                self._private.add(path.name)
        return new

    def _connect(self) -> Any:
        global _embedded_in
        _embedded_in = os.getpid()
        try:
            with unforked:
                import chromadb
        except Exception as error:  # As when the interpreter is ending. The index itself is sound.
            raise ChromaFailedError(
                f"Chroma won't load ({type(error).__name__}: {error})."
            ) from error
        try:
            with unforked:  # It imports more.
                return chromadb.PersistentClient(
                    str(self._folder), settings(from_environment=False)
                )
        except BaseException:
            # Chroma caches a system that failed to start, and would give it to each later client.
            with suppress(Exception):
                chromadb.api.client.Client._release_system(str(self._folder))
            raise


def _blank_if_unsaved(graph: Path, since: int) -> None:
    """Chroma fills the files of a graph that it has not yet saved with uninitialised memory.

    That can hold any text or vector that the process has handled, and no erasure would reach it.
    """
    with suppress(OSError):
        written = (graph / "data_level0.bin").stat().st_mtime_ns >= since
        if written and not (graph / "index_metadata.pickle").exists():
            for path in (graph / "data_level0.bin", graph / "length.bin"):
                with path.open("r+b") as file:
                    file.write(bytes(path.stat().st_size))
