"""Run the log's SQL on one PostgreSQL connection, made directly or through a pooler."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from typing import Any

import psycopg

# Each end notices within a minute that the other's host is gone, so its locks are released.
KEEPALIVES = {"keepalives_idle": 30, "keepalives_interval": 10, "keepalives_count": 3}

# These last for the session, or with `true` for the transaction.
_SETTINGS = (
    "SELECT set_config('search_path', 'everwhen', {local}), "
    "CASE current_setting('synchronous_commit') "
    "WHEN 'off' THEN set_config('synchronous_commit', 'on', {local}) END"
)


class Link(psycopg.Connection[tuple[Any, ...]]):
    """A connection, and whether the server's session behind it is ours alone.

    A pooler may give each transaction another session, and lends those to the application too.
    So nothing may be left in one: no setting, prepared statement or lock.
    """

    owns_session = False

    def set_up(self) -> None:
        """Find out what is at the other end, and make what settings may be made."""
        # A pooler greets its client with a process id of its own making.
        found = self.execute("SELECT pg_backend_pid()").fetchone()
        self.owns_session = found == (self.info.backend_pid,)
        if not self.owns_session:
            self.prepare_threshold = None
            return
        keepalives = [f"SET tcp_{name} = {value}" for name, value in KEEPALIVES.items()]
        self.execute("; ".join([*keepalives, _SETTINGS.format(local="false")]).encode())


class PostgresConnection:
    """Statements whose results are not needed wait, and go with the next in one round trip."""

    def __init__(self, link: Link) -> None:
        self._link = link
        self._waiting: list[tuple[str, Sequence[object]]] = []
        self._in_transaction = False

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
        self.run(sql, (lock_number(b"all"), lock_number(key)))

    def lock_all(self) -> None:
        self.run("SELECT pg_advisory_xact_lock(?)", (lock_number(b"all"),))

    @contextmanager
    def transaction(self, isolation: str = "READ COMMITTED") -> Iterator["PostgresConnection"]:
        self.run(f"BEGIN ISOLATION LEVEL {isolation}")
        self._waiting += self._borrowed_settings()
        self._in_transaction = True
        try:
            yield self
            self.rows("COMMIT")
        except BaseException:
            with suppress(psycopg.Error):
                self._link.rollback()
            raise
        finally:
            self._in_transaction = False

    def _borrowed_settings(self) -> list[tuple[str, Sequence[object]]]:
        return [] if self._link.owns_session else [(_SETTINGS.format(local="true"), ())]

    def _execute(self, sql: str, parameters: Sequence[object]) -> psycopg.Cursor[tuple[Any, ...]]:
        # With no BEGIN, a pipeline is one transaction, so its settings reach its statements.
        settings = [] if self._in_transaction else self._borrowed_settings()
        statements, self._waiting = [*settings, *self._waiting, (sql, parameters)], []
        with self._link.pipeline() if len(statements) > 1 else nullcontext():
            for text, values in statements:
                cursor = self._link.execute(text.replace("?", "%s").encode(), values, binary=True)
        return cursor


def lock_number(key: bytes) -> int:
    """The advisory lock that stands for a key."""
    return int.from_bytes(hashlib.sha256(b"everwhen " + key).digest()[:8], signed=True)
