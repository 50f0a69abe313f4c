"""What embedded Chroma and a Chroma server have in common."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

from everwhen.model.errors import EverwhenError, StoreError

if TYPE_CHECKING:
    from chromadb.api.models.Collection import Collection

HNSW = {"space": "cosine", "ef_construction": 100, "ef_search": 200, "max_neighbors": 16}
WRITE_SECONDS = 15.0  # An exit waits this long, since a write that is cut off costs the index.
# An open collection costs four file handles and 3 MB, which only closing the client gives back.
_MOST_OPEN = 32
# In the environment, these are meant for the application's own Chroma.
_NEVER_INHERITED = ("chroma_server_host", "chroma_server_http_port", "chroma_otel")


class ChromaFailedError(StoreError):
    """Chroma failed. The log and the stored vectors are untouched."""


class Chroma:
    """A client and its open collections. Only the thread that holds `lock` may use it."""

    is_embedded = False
    generation = ""  # Changes when the vectors are known to be gone.

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self._client: Any = None
        self._open: dict[str, Collection] = {}
        self.checked: set[str] = set()  # Open collections that were found sound.

    def has_folder(self) -> bool:
        """Whether it has files in the store's folder."""
        return False

    def stored_generation(self) -> str:
        """The `generation`, for a caller who has not acquired it."""
        return self.generation

    def acquire(self) -> bool:
        """Whether this process may write."""
        return True

    def acquire_to_erase(self) -> bool:
        """Whether this process may wipe and purge, which it may even if it can't run Chroma."""
        return self.acquire()

    def can_run(self) -> bool:
        """Whether this process could use a client."""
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

    def purge(self, prefixes: Sequence[str]) -> None:
        """Destroy the collections whose names start so, and their bytes where those are ours."""
        for prefix in prefixes:
            self.drop(prefix)

    def wipe(self, prefix: str) -> None:
        """Destroy all of this store's vectors."""
        self.drop(prefix)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Wrap a change, or the loading of a collection."""
        yield

    @contextmanager
    def guarded(self) -> Iterator[None]:
        """Recover from whatever Chroma raises, and raise ChromaFailedError in its place."""
        try:
            yield
        except (EverwhenError, KeyboardInterrupt, SystemExit):
            raise
        except BaseException as error:  # A panic in Chroma's Rust code is no Exception.
            self.recover()
            raise ChromaFailedError(f"Chroma failed ({type(error).__name__}: {error}).") from error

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


def name_prefix(store_id: str, scope_id: int | None = None) -> str:
    """How the names of a store's collections begin, or those of one of its scopes."""
    return f"everwhen-{store_id}-" + ("" if scope_id is None else f"{scope_id}-")


def close_client(client: Any) -> None:
    """Close a client, and the sockets that it would leave open."""
    client.close()
    for session in http_sessions(client):
        session.close()


def http_sessions(client: Any) -> list[Any]:
    """The HTTP clients inside a Chroma client."""
    servers = (
        getattr(one, "_server", None) for one in (client, getattr(client, "_admin_client", 0))
    )
    return [session for server in servers if (session := getattr(server, "_session", None))]


def settings(*, from_environment: bool = True) -> Any:
    """Chroma's settings, with no telemetry. A server's credentials may be in the environment."""
    from chromadb.config import Settings

    # Chroma would otherwise read the application's .env file.
    chosen: dict[str, Any] = {
        name: field.default
        for name, field in Settings.model_fields.items()
        if not from_environment or name.startswith(_NEVER_INHERITED)
    }
    chosen |= {"anonymized_telemetry": False, "_env_file": None}
    return Settings(**chosen)
