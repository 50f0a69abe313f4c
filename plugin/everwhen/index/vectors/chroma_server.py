"""Chroma on a server, with a time limit on every call."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

from everwhen.index.vectors.chroma import Chroma, http_sessions, settings
from everwhen.model.errors import InvalidArgumentError
from everwhen.process.forks import unforked

_QUERY_SECONDS = 5
_WRITE_SECONDS = 60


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
        client = chromadb.HttpClient(host, port or (443 if ssl else 80), ssl, settings=settings())
        _limit_time(client, _QUERY_SECONDS)
        return client


def _limit_time(client: Any, seconds: float) -> None:
    """The client has no time limit and no setting for one: a hung server would hang a recall."""
    for session in http_sessions(client):
        session.timeout = seconds
