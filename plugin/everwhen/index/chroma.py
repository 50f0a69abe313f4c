"""Reach Chroma: embedded, in the one process that owns the folder, or on a server."""

import hashlib
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from everwhen.log.forks import unforked
from everwhen.log.sqlite import try_lock
from everwhen.model.errors import InvalidArgumentError, StoreError

if TYPE_CHECKING:
    from chromadb.api.models.Collection import Collection
    from filelock import BaseFileLock

HNSW = {"space": "cosine", "ef_construction": 100, "ef_search": 200, "max_neighbors": 16}
# An open collection costs four file handles and 3 MB, which only closing the client gives back.
_MOST_OPEN = 32
_QUERY_SECONDS = 5
_WRITE_SECONDS = 60

_embedded_in: int | None = None


class Chroma:
    """A client and its open collections. One thread at a time may use it."""

    generation = ""  # Changes when the vectors are known to be gone.

    def __init__(self) -> None:
        self._client: Any = None
        self._open: dict[str, Collection] = {}
        self.checked: set[str] = set()  # Open collections that were found sound.

    def acquire(self) -> bool:
        """Whether this process may write."""
        return True

    def collection(self, name: str, create: bool = False) -> "Collection | None":
        """A collection of vectors with opaque ids."""
        if name not in self._open:
            if len(self._open) >= _MOST_OPEN:
                self._make_room()
            client = self._connected()
            from chromadb.errors import NotFoundError

            try:
                self._open[name] = (
                    client.get_or_create_collection(
                        name, None, {"hnsw": HNSW}, embedding_function=None
                    )
                    if create
                    else client.get_collection(name, embedding_function=None)
                )
            except NotFoundError:
                return None
        return self._open[name]

    def drop(self, prefix: str) -> None:
        """Delete the collections whose names start so."""
        client = self._connected()
        for name in [one.name for one in client.list_collections() if one.name.startswith(prefix)]:
            client.delete_collection(name)
            self._open.pop(name, None)
            self.checked.discard(name)

    def wipe(self, prefix: str) -> None:
        """Destroy all of this store's vectors."""
        self.drop(prefix)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Wrap a change, or the loading of a collection."""
        yield

    def recover(self) -> None:
        """Get back to a sound state after an error."""
        self.disconnect()

    def disconnect(self) -> None:
        """Close the client."""
        client, self._client = self._client, None
        self._open.clear()
        self.checked.clear()
        if client is not None:
            with suppress(Exception):
                close_client(client)

    def close(self) -> None:
        """Close the client, and let another process take over."""
        self.disconnect()

    def _make_room(self) -> None:
        self.disconnect()

    def _connected(self) -> Any:
        if self._client is None:
            self._client = self._connect()
        return self._client

    def _connect(self) -> Any:
        raise NotImplementedError


class EmbeddedChroma(Chroma):
    """Two processes that write to one Chroma folder corrupt it, even in turn. So one owns it."""

    def __init__(self, store: Path) -> None:
        super().__init__()
        self._folder = store / "chroma"
        self._lock_path = store / "chroma.lock"
        self._lock: BaseFileLock | None = None
        self._private: set[str] = set()

    def acquire(self) -> bool:
        if self._lock is None:
            # Chroma's threads don't survive a fork, so the child of a process that ran it can't.
            if _embedded_in not in (None, os.getpid()):
                return False
            self._lock = try_lock(self._lock_path)
            if self._lock is None:
                return False
            self.generation = ""
        try:
            sound = (self._folder / "generation").read_text("ascii")
        except (OSError, ValueError):
            sound = ""
        if not sound or (self._folder / "writing").exists() or self._lost_its_database():
            self.wipe("")
        else:
            self.generation = sound
        return True

    def wipe(self, prefix: str) -> None:
        self.disconnect()
        try:
            (self._folder / "generation").unlink(missing_ok=True)
            if self._folder.exists():
                shutil.rmtree(self._folder)
            self._folder.mkdir(mode=0o700)
            self.generation = secrets.token_hex(8)
            (self._folder / "generation").write_text(self.generation, "ascii")
            self._private.clear()
            self._make_private()
        except OSError as error:
            raise StoreError(f"Can't renew {self._folder}: {error.strerror}.") from error

    @contextmanager
    def writing(self) -> Iterator[None]:
        # If the process dies in between, the next owner finds the mark and starts afresh.
        mark = self._folder / "writing"
        mark.touch(mode=0o600)
        opened = set(self._open)
        yield
        if set(self._open) != opened:
            (self._folder / "used").touch(mode=0o600)
            self._make_private()
        mark.unlink()

    def recover(self) -> None:
        self.wipe("")

    def close(self) -> None:
        super().close()
        lock, self._lock = self._lock, None
        if lock is not None:
            lock.release()

    def _lost_its_database(self) -> bool:
        return (self._folder / "used").exists() and not (self._folder / "chroma.sqlite3").exists()

    def _make_private(self) -> None:
        for name in set(os.listdir(self._folder)) - self._private:  # noqa: PTH208 (names are cheap)
            path = self._folder / name
            with suppress(OSError):
                if path.stat().st_mode & 0o077:
                    path.chmod(0o700 if path.is_dir() else 0o600)
                    for inner in path.iterdir() if path.is_dir() else ():
                        inner.chmod(0o600)
                self._private.add(name)

    def _connect(self) -> Any:
        global _embedded_in
        _embedded_in = os.getpid()
        with unforked:
            import chromadb

        try:
            return chromadb.PersistentClient(str(self._folder), _settings())
        except BaseException:
            # Chroma caches a system that failed to start, and would give it to each later client.
            with suppress(Exception):
                chromadb.api.client.Client._release_system(str(self._folder))
            raise


class ChromaServer(Chroma):
    """A server that any number of processes write to."""

    def __init__(self, url: str) -> None:
        super().__init__()
        try:
            parts = urlsplit(url if isinstance(url, str) else "")
            self._address = (parts.hostname or "", parts.port, parts.scheme == "https")
        except ValueError:
            parts = urlsplit("")
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.path.strip("/"):
            raise InvalidArgumentError("chroma_url must look like http://localhost:8000.")
        if "@" in parts.netloc:
            raise InvalidArgumentError("chroma_url can't hold a user or a password.")
        self._heartbeat = f"{parts.scheme}://{parts.netloc}/api/v2/heartbeat"
        self.generation = hashlib.sha256(repr(self._address).encode()).hexdigest()[:16]

    @contextmanager
    def writing(self) -> Iterator[None]:
        _limit_time(self._connected(), _WRITE_SECONDS)
        try:
            yield
        finally:
            _limit_time(self._client, _QUERY_SECONDS)

    def _make_room(self) -> None:
        self.checked.discard(oldest := next(iter(self._open)))
        del self._open[oldest]

    def _connect(self) -> Any:
        with unforked:
            import chromadb
            import httpx

        # Making a client asks the server, with no time limit: see first that it answers at all.
        httpx.get(self._heartbeat, timeout=_QUERY_SECONDS)
        host, port, ssl = self._address
        client = chromadb.HttpClient(host, port or (443 if ssl else 80), ssl, settings=_settings())
        _limit_time(client, _QUERY_SECONDS)
        return client


def close_client(client: Any) -> None:
    """Close a client, and the sockets that it would leave open."""
    client.close()
    for session in _sessions(client):
        session.close()


def _limit_time(client: Any, seconds: float) -> None:
    """The client has no time limit and no setting for one: a hung server would hang a recall."""
    for session in _sessions(client):
        session.timeout = seconds


def _sessions(client: Any) -> list[Any]:
    servers = (
        getattr(one, "_server", None) for one in (client, getattr(client, "_admin_client", 0))
    )
    return [session for server in servers if (session := getattr(server, "_session", None))]


def _settings() -> Any:
    from chromadb.config import Settings

    # Chroma would otherwise read the application's .env file.
    return Settings(anonymized_telemetry=False, _env_file=None)  # type: ignore[call-arg]
