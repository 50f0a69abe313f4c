"""A throw-away database on the user's PostgreSQL server, and a proxy that counts round trips."""

import select
import socket
import socketserver
import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote, urlencode

from everwhen import StoreError
from everwhen_evals.speed.service.bench import Bench, Skipped

_SILENCE_SECONDS = 0.005
_CHUNK = 1 << 16


@dataclass(frozen=True)
class Database:
    """How to connect, and where the server was found: at a host, or in a folder of sockets."""

    options: dict[str, Any] = field(repr=False)
    host: str
    port: int

    def url(self, **changed: object) -> str:
        """A location for `Memory`."""
        return "postgresql:///?" + urlencode(self.options | changed, quote_via=quote)


@contextmanager
def database(bench: Bench) -> Iterator[Database]:
    """A new database, which is dropped afterwards."""
    if not bench.postgres:
        raise Skipped("It needs --postgres.")
    import psycopg
    from psycopg.conninfo import conninfo_to_dict

    name = f"everwhen_speed_{uuid.uuid4().hex}"
    try:
        options = {"connect_timeout": 15, **conninfo_to_dict(bench.postgres)}
    except psycopg.Error:  # Its message may repeat the password.
        raise StoreError("--postgres must look like postgresql://user:password@host/db.") from None

    def run(statement: str) -> tuple[str, int]:
        try:
            with psycopg.connect(Database(options, "", 0).url(), autocommit=True) as admin:
                admin.execute(statement.encode())
                return admin.info.host, admin.info.port
        except psycopg.Error as error:
            raise StoreError(f"PostgreSQL could not {statement}: {error}".strip()) from None

    address = run(f"CREATE DATABASE {name}")
    try:
        yield Database(options | {"dbname": name}, *address)
    finally:
        run(f"DROP DATABASE {name} WITH (FORCE)")


class CountingProxy(socketserver.ThreadingTCPServer):
    """Stands on loopback before a database. A round trip is a client's sending, then waiting.

    Replies are held until both ends fall silent, so that a pipeline counts once, as it would
    cost once on a slow network.
    """

    daemon_threads = True

    def __init__(self, behind: Database) -> None:
        super().__init__(("127.0.0.1", 0), socketserver.BaseRequestHandler)
        self.url = behind.url(host="127.0.0.1", hostaddr="127.0.0.1", port=self.server_address[1])
        self.trips = 0
        self._behind = behind
        self._counting = threading.Lock()
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def server_close(self) -> None:
        self.shutdown()
        super().server_close()

    def finish_request(self, request: Any, client_address: Any) -> None:
        request.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with suppress(OSError), self._connect() as server:
            self._relay(request, server)

    def _connect(self) -> socket.socket:
        host, port = self._behind.host, self._behind.port
        if host.startswith("/"):
            server = socket.socket(socket.AF_UNIX)
            server.connect(f"{host}/.s.PGSQL.{port}")
        else:
            server = socket.create_connection((host, port))
            server.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return server

    def _relay(self, client: socket.socket, server: socket.socket) -> None:
        held, is_answered = bytearray(), True
        while True:
            ready = select.select([client, server], [], [], _SILENCE_SECONDS if held else None)[0]
            if not ready:
                client.sendall(held)
                held, is_answered = bytearray(), True
            for end in ready:
                if not (data := end.recv(_CHUNK)):
                    client.sendall(held)
                    return
                if end is server:
                    held += data
                    continue
                with self._counting:
                    self.trips += is_answered
                is_answered = False
                server.sendall(data)
