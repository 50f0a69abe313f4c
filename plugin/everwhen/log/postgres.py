"""The log's database as a PostgreSQL schema, for several hosts."""

import os
import selectors
import threading
import time
import weakref
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from everwhen.log.migrations import FORMAT, migrate, stored_format
from everwhen.model.errors import InvalidArgumentError, MissingExtraError, StoreError
from everwhen.process.locks import KeyedLocks

try:
    import psycopg
    from psycopg.conninfo import conninfo_to_dict
    from psycopg_pool import ConnectionPool, PoolTimeout

    from everwhen.log.postgres_connection import KEEPALIVES, Link, PostgresConnection
    from everwhen.log.postgres_leases import Lease
except ImportError as error:
    raise MissingExtraError.naming("postgres", "A postgresql:// store") from error

_PATIENCE_SECONDS = 15
_MOST_CONNECTIONS = 10
_IDLE_SECONDS = 3  # A pool gives back one unused connection in each such span.
# ANALYZE would copy samples of these columns into pg_statistic, where no erasure reaches.
_UNSAMPLED = {
    "names": ("name_hash", "name", "secret"),
    "events": ("salt", "payload"),
    "segments": ("body",),
    "readings": ("body",),
    "links": ("body",),
    "encodings": ("digest", "body"),
}
_TABLE_FILES = (
    "SELECT 'everwhen.' || quote_ident(relname), pg_get_userbyid(relowner)::text, relfilenode "
    "FROM pg_class WHERE relnamespace = 'everwhen'::regnamespace AND relkind = 'r'"
)

_connections: "weakref.WeakSet[Link]" = weakref.WeakSet()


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
        defaults = {"connect_timeout": _PATIENCE_SECONDS, **KEEPALIVES}
        self._options: dict[str, Any] = {k: v for k, v in defaults.items() if k not in parts}
        self._options["autocommit"] = True
        # A child keeps its parent's pool but never touches it: closing it would cut the parent off.
        self._pools: dict[int, ConnectionPool[Link]] = {}
        self._all_turns: dict[int, _Turns] = {}
        self._closed = False
        self._create_or_migrate()
        weakref.finalize(self, _close_pool, self._pools)

    @contextmanager
    def read(self, *, snapshot: bool = False) -> Iterator[PostgresConnection]:
        with self._connection() as link:
            if not snapshot:
                yield PostgresConnection(link)
                return
            with PostgresConnection(link).transaction("REPEATABLE READ") as db:
                yield db

    @contextmanager
    def write(self, *keys: bytes) -> Iterator[PostgresConnection]:
        # Writers queue here and not on the server, where each would hold a connection meanwhile.
        turns, in_order = self._turns(), sorted(set(keys))  # One order, so that none deadlock.
        with ExitStack() as held:
            for turn in [turns.keys[key] for key in in_order] or [turns.keys[None]]:
                held.enter_context(turn)
            with (
                turns.writers,
                self._connection() as link,
                PostgresConnection(link).transaction() as db,
            ):
                for key in in_order:
                    db.lock(key)
                yield db

    @contextmanager
    def lease(self, job: str, scope: int) -> Iterator[bool]:
        # A lease holds one connection and its job needs another, so leases can't have them all.
        slots = self._turns().leases
        if not slots.acquire(blocking=False):
            yield False
            return
        try:
            with self._connection() as link, Lease(link, f"{job} {scope}").tried() as taken:
                yield taken
        finally:
            slots.release()

    def scrub(self, *, patient: bool = True) -> None:
        """Nothing can be done from here: old row versions stay until `vacuum`."""

    def vacuum(self) -> None:
        with self._connection() as link:
            before = PostgresConnection(link).rows(_TABLE_FILES)
            link.execute(f"VACUUM FULL {', '.join(table for table, _, _ in before)}".encode())
            after = PostgresConnection(link).rows(_TABLE_FILES)
        # PostgreSQL passes over a table that the role may not rewrite, with a mere warning.
        if untouched := sorted(set(before) & set(after)):
            tables = ", ".join(table for table, _, _ in untouched)
            owners = " and ".join(sorted({owner for _, owner, _ in untouched}))
            raise StoreError(
                f"This role may not rewrite {tables} at {self.label}, so their files may still "
                f"hold forgotten text. Call compact() as their owner, {owners}."
            )

    def close(self) -> None:
        self._closed = True
        _close_pool(self._pools)

    def _create_or_migrate(self) -> None:
        # Outside the pool, which would hide the server's reason behind a time-out.
        with self._explained(), Link.connect(self._url, **self._options) as link:
            _configure(link)
            if not link.owns_session:
                # A pooler in statement mode refuses this. Within a pipeline its reason is lost.
                with link.transaction():
                    pass
            with PostgresConnection(link).transaction() as db:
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
    def _connection(self) -> Iterator[Link]:
        if self._closed:
            raise StoreError(f"The memory at {self.label} is closed. Open it again with Memory().")
        with self._explained():
            pool = self._pool()
            link = _living_connection(pool)
            try:
                yield link
            finally:
                pool.putconn(link)

    def _turns(self) -> _Turns:
        return self._all_turns.get(os.getpid()) or self._all_turns.setdefault(os.getpid(), _Turns())

    def _pool(self) -> ConnectionPool[Link]:
        pool = self._pools.get(os.getpid())
        if pool is None:
            made: ConnectionPool[Link] = ConnectionPool(
                self._url,
                connection_class=Link,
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


def _living_connection(pool: ConnectionPool[Link]) -> Link:
    """Asks often, since a pool that has given up reconnecting tries again only when asked."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while time.monotonic() < deadline:
        with suppress(PoolTimeout):
            link = pool.getconn(timeout=1)
            try:
                if _was_spoken_to(link):
                    pool.check_connection(link)
                return link
            except BaseException as error:
                pool.putconn(link)
                if not isinstance(error, psycopg.OperationalError):  # Else the server restarted.
                    raise
    raise psycopg.OperationalError(
        f"no connection within {_PATIENCE_SECONDS} seconds. The server is down, or all "
        f"{_MOST_CONNECTIONS} of this process's connections are busy."
    )


def _was_spoken_to(link: Link) -> bool:
    """A server says nothing to an idle connection but that it is closing it."""
    with selectors.DefaultSelector() as selector:
        selector.register(link.fileno(), selectors.EVENT_READ)
        return bool(selector.select(0))


def _close_pool(pools: dict[int, ConnectionPool[Link]]) -> None:
    if pool := pools.get(os.getpid()):
        with suppress(RuntimeError):  # A finaliser may run in a thread of the pool's own.
            pool.close()


def _let_go_in_child() -> None:
    """A child's copy of a socket would keep its parent's locks alive after the parent's death."""
    for link in list(_connections):
        with suppress(psycopg.Error, OSError), open(os.devnull, "rb") as nothing:  # noqa: PTH123
            os.dup2(nothing.fileno(), link.fileno(), inheritable=False)
    _connections.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_let_go_in_child)


def _configure(link: Link) -> None:
    _connections.add(link)
    link.set_up()
