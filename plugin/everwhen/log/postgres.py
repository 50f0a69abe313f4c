"""The log's database as a PostgreSQL schema, for several hosts."""

import hashlib
import os
import selectors
import threading
import time
import weakref
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

from everwhen.log.migrations import FORMAT, migrate, stored_format
from everwhen.model.errors import InvalidArgumentError, MissingExtraError, StoreError
from everwhen.process.locks import KeyedLocks

try:
    import psycopg
    from psycopg.conninfo import conninfo_to_dict
    from psycopg_pool import ConnectionPool, PoolTimeout
except ImportError as error:
    raise MissingExtraError.naming("postgres", "A postgresql:// store") from error

_Raw = psycopg.Connection[tuple[Any, ...]]
_PATIENCE_SECONDS = 15
_MOST_CONNECTIONS = 10
_IDLE_SECONDS = 3  # A pool gives back one unused connection in each such span.
# Each end notices within a minute that the other's host is gone, so its locks are released.
_KEEPALIVES = {"keepalives_idle": 30, "keepalives_interval": 10, "keepalives_count": 3}
# ANALYZE would copy samples of these columns into pg_statistic, where no erasure reaches.
_UNSAMPLED = {
    "names": ("name_hash", "name", "secret"),
    "events": ("salt", "payload"),
    "segments": ("body",),
    "statements": ("body",),
    "encodings": ("digest", "body"),
}

_connections: "weakref.WeakSet[_Raw]" = weakref.WeakSet()


class _Connection:
    """Statements whose results are not needed wait, and go with the next in one round trip."""

    def __init__(self, raw: _Raw) -> None:
        self._raw = raw
        self._waiting: list[tuple[str, Sequence[object]]] = []

    def rows(self, sql: str, parameters: Sequence[object] = ()) -> list[tuple[Any, ...]]:
        cursor = self._execute(sql, parameters)
        return cursor.fetchall() if cursor.description else []

    def run(self, sql: str, parameters: Sequence[object] = ()) -> None:
        self._waiting.append((sql, parameters))

    def changes(self, sql: str, parameters: Sequence[object]) -> int:
        return self._execute(sql, parameters).rowcount

    def many(self, sql: str, parameters: Iterable[Sequence[object]]) -> None:
        self._waiting += [(sql, one) for one in parameters]

    def lock(self, key: bytes) -> None:
        sql = "SELECT pg_advisory_xact_lock_shared(?), pg_advisory_xact_lock(?)"
        self.run(sql, (_lock_number(b"all"), _lock_number(key)))

    def lock_all(self) -> None:
        self.run("SELECT pg_advisory_xact_lock(?)", (_lock_number(b"all"),))

    @contextmanager
    def transaction(self, begin: str = "BEGIN") -> Iterator["_Connection"]:
        self.run(begin)
        try:
            yield self
            self.rows("COMMIT")
        except BaseException:
            with suppress(psycopg.Error):
                self._raw.rollback()
            raise

    def _execute(self, sql: str, parameters: Sequence[object]) -> psycopg.Cursor[tuple[Any, ...]]:
        statements, self._waiting = [*self._waiting, (sql, parameters)], []
        with self._raw.pipeline() if len(statements) > 1 else nullcontext():
            for text, values in statements:
                cursor = self._raw.execute(text.replace("?", "%s").encode(), values, binary=True)
        return cursor


class _Turns:
    """One process's shares of its connections. The rest are always there for readers."""

    def __init__(self) -> None:
        self.keys = KeyedLocks()
        self.writers, self.leases = threading.Semaphore(5), threading.Semaphore(3)


class PostgresDatabase:
    """Keeps its tables in the schema `everwhen`, and a pool of connections in each process."""

    folder: Path | None = None

    def __init__(self, url: str) -> None:
        try:
            parts = conninfo_to_dict(url)
        except psycopg.Error:  # Its message may repeat the password.
            raise InvalidArgumentError(
                "The PostgreSQL URL is malformed. Write postgresql://user:password@host/database, "
                "with any special characters percent-encoded."
            ) from None
        host = ":".join(str(parts[part]) for part in ("host", "port") if part in parts)
        self.label = f"postgresql://{host}/{parts.get('dbname', '')}"
        self._url = url
        defaults = {"connect_timeout": _PATIENCE_SECONDS, **_KEEPALIVES}
        self._options: dict[str, Any] = {k: v for k, v in defaults.items() if k not in parts}
        self._options["autocommit"] = True
        # A child keeps its parent's pool but never touches it: closing it would cut the parent off.
        self._pools: dict[int, ConnectionPool[_Raw]] = {}
        self._all_turns: dict[int, _Turns] = {}
        self._closed = False
        self._create_or_migrate()
        weakref.finalize(self, _close_pool, self._pools)

    @contextmanager
    def read(self, *, snapshot: bool = False) -> Iterator[_Connection]:
        with self._connection() as raw:
            if not snapshot:
                yield _Connection(raw)
                return
            with _Connection(raw).transaction("BEGIN ISOLATION LEVEL REPEATABLE READ") as db:
                yield db

    @contextmanager
    def write(self, key: bytes | None = None) -> Iterator[_Connection]:
        # Writers queue here and not on the server, where each would hold a connection meanwhile.
        turns = self._turns()
        with (
            turns.keys[key],
            turns.writers,
            self._connection() as raw,
            _Connection(raw).transaction() as db,
        ):
            if key is not None:
                db.lock(key)
            yield db

    @contextmanager
    def lease(self, job: str, scope: int) -> Iterator[bool]:
        # A lease holds one connection and its job needs another, so leases can't have them all.
        slots = self._turns().leases
        if not slots.acquire(blocking=False):
            yield False
            return
        key = (_lock_number(f"{job} {scope}".encode()),)
        try:
            with self.read() as db:
                [(taken,)] = db.rows("SELECT pg_try_advisory_lock(?)", key)
                try:
                    yield taken
                finally:
                    if taken:
                        with suppress(psycopg.Error):  # A lost connection has released it.
                            db.rows("SELECT pg_advisory_unlock(?)", key)
        finally:
            slots.release()

    def scrub(self, *, patient: bool = True) -> None:
        """Nothing can be done from here: old row versions stay until `vacuum`."""

    def vacuum(self) -> None:
        with self.read() as db:
            db.rows("VACUUM FULL names, events, segments, encodings, statements")

    def close(self) -> None:
        self._closed = True
        _close_pool(self._pools)

    def _create_or_migrate(self) -> None:
        # Outside the pool, which would hide the server's reason behind a time-out.
        with self._explained(), psycopg.connect(self._url, **self._options) as raw:
            _configure(raw)
            with _Connection(raw).transaction() as db:
                db.lock(b"create")
                if not db.rows("SELECT 1 FROM pg_namespace WHERE nspname = 'everwhen'"):
                    db.rows("CREATE SCHEMA everwhen")
                tables = db.rows("SELECT 1 FROM pg_tables WHERE schemaname = 'everwhen'")
                if (found := stored_format(db, self.label) if tables else 0) < FORMAT:
                    key, serial = "BIGINT PRIMARY KEY", "BIGSERIAL PRIMARY KEY"
                    migrate(db, found, blob="BYTEA", serial=serial, key=key)
                    for table, columns in _UNSAMPLED.items():
                        changes = (f"ALTER {column} SET STATISTICS 0" for column in columns)
                        db.rows(f"ALTER TABLE {table} {', '.join(changes)}")

    @contextmanager
    def _connection(self) -> Iterator[_Raw]:
        if self._closed:
            raise StoreError(f"The memory at {self.label} is closed. Open it again with Memory().")
        with self._explained():
            pool = self._pool()
            raw = _living_connection(pool)
            try:
                yield raw
            finally:
                pool.putconn(raw)

    def _turns(self) -> _Turns:
        return self._all_turns.get(os.getpid()) or self._all_turns.setdefault(os.getpid(), _Turns())

    def _pool(self) -> ConnectionPool[_Raw]:
        pool = self._pools.get(os.getpid())
        if pool is None:
            made: ConnectionPool[_Raw] = ConnectionPool(
                self._url,
                kwargs=self._options,
                min_size=0,
                max_idle=_IDLE_SECONDS,
                max_size=_MOST_CONNECTIONS,
                reconnect_timeout=2,  # Retries back off; starting afresh finds the server sooner.
                configure=_configure,
                open=False,
            )
            pool = self._pools.setdefault(os.getpid(), made)
        if pool.closed:
            pool.open()
        return pool

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except psycopg.Error as error:
            raise StoreError(f"The store at {self.label} failed: {error}".strip()) from error


def _living_connection(pool: ConnectionPool[_Raw]) -> _Raw:
    """Asks often, since a pool that has given up reconnecting tries again only when asked."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while time.monotonic() < deadline:
        with suppress(PoolTimeout):
            raw = pool.getconn(timeout=1)
            try:
                if _was_spoken_to(raw):
                    pool.check_connection(raw)
                return raw
            except BaseException as error:
                pool.putconn(raw)
                if not isinstance(error, psycopg.OperationalError):  # Else the server restarted.
                    raise
    raise psycopg.OperationalError(
        f"no connection within {_PATIENCE_SECONDS} seconds. The server is down, or all "
        f"{_MOST_CONNECTIONS} of this process's connections are busy."
    )


def _was_spoken_to(raw: _Raw) -> bool:
    """A server says nothing to an idle connection but that it is closing it."""
    with selectors.DefaultSelector() as selector:
        selector.register(raw.fileno(), selectors.EVENT_READ)
        return bool(selector.select(0))


def _close_pool(pools: dict[int, ConnectionPool[_Raw]]) -> None:
    if pool := pools.get(os.getpid()):
        with suppress(RuntimeError):  # A finaliser may run in a thread of the pool's own.
            pool.close()


def _let_go_in_child() -> None:
    """A child's copy of a socket would keep its parent's locks alive after the parent's death."""
    for raw in list(_connections):
        with suppress(psycopg.Error, OSError), open(os.devnull, "rb") as nothing:  # noqa: PTH123
            os.dup2(nothing.fileno(), raw.fileno(), inheritable=False)
    _connections.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_let_go_in_child)


def _configure(raw: _Raw) -> None:
    _connections.add(raw)
    for name, value in _KEEPALIVES.items():
        raw.execute(f"SET tcp_{name} = {value}".encode())
    raw.execute("SET search_path = everwhen")
    raw.execute("SET default_transaction_isolation = 'read committed'")
    if raw.execute("SHOW synchronous_commit").fetchone() == ("off",):
        raw.execute("SET synchronous_commit = on")


def _lock_number(key: bytes) -> int:
    return int.from_bytes(hashlib.sha256(b"everwhen " + key).digest()[:8], signed=True)
