"""Let one worker at a time do a job, and another take over when that one dies.

A worker with a session of its own holds an advisory lock, which ends with its connection. Behind
a pooler that lock would stay in somebody else's session, and an open transaction would keep a
server connection from the application. There a worker keeps renewing a row of `meta`.
Each kind of lease gives way to the other.
"""

import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psycopg

from everwhen.log.postgres_connection import Link, PostgresConnection, lock_number

_SECONDS_A_TERM = 15.0
_RENEWALS_A_TERM = 3

# A row's value is its holder, a space, and the end of its term by the server's clock.
_NOW = "extract(epoch FROM clock_timestamp())::float8"
_HOLDS = f"split_part(meta.value, ' ', 2)::float8 > {_NOW}"
_NEW_TERM = f"?::text || ' ' || ({_NOW} + ?)::text"
_OURS = "name = ? AND split_part(value, ' ', 1) = ?"


class Lease:
    """A claim on one job, made through a connection that it has to itself."""

    def __init__(self, link: Link, name: str) -> None:
        self._link = link
        self._key = lock_number(name.encode())
        self._row = f"lease {name}"
        self._holder = secrets.token_hex(8)
        self._ended = threading.Event()
        self._speaking = threading.Lock()

    @contextmanager
    def tried(self) -> Iterator[bool]:
        """Whether the job is ours until the block ends."""
        taken = self._take_lock() if self._link.owns_session else self._take_row()
        try:
            yield taken
        finally:
            if taken:
                self._give_back()

    def _take_lock(self) -> bool:
        sql = (
            f"SELECT CASE WHEN EXISTS (SELECT FROM meta WHERE name = ? AND {_HOLDS}) "
            "THEN false ELSE pg_try_advisory_lock(?) END"
        )
        return bool(PostgresConnection(self._link).rows(sql, (self._row, self._key))[0][0])

    def _take_row(self) -> bool:
        sql = (
            f"INSERT INTO meta SELECT ?, {_NEW_TERM} WHERE pg_try_advisory_xact_lock(?) "
            f"ON CONFLICT (name) DO UPDATE SET value = excluded.value WHERE NOT {_HOLDS}"
        )
        if not self._write(sql, self._row, self._holder, _SECONDS_A_TERM, self._key):
            return False
        threading.Thread(target=self._renew, name="everwhen-lease", daemon=True).start()
        return True

    def _renew(self) -> None:
        sql = f"UPDATE meta SET value = {_NEW_TERM} WHERE {_OURS}"
        while not self._ended.wait(_SECONDS_A_TERM / _RENEWALS_A_TERM):
            with self._speaking, suppress(psycopg.Error):
                if not self._ended.is_set():  # Else the connection may be another thread's by now.
                    self._write(sql, self._holder, _SECONDS_A_TERM, self._row, self._holder)

    def _give_back(self) -> None:
        self._ended.set()
        with self._speaking, suppress(psycopg.Error):  # With its connection lost, it ends anyway.
            if self._link.owns_session:
                PostgresConnection(self._link).rows("SELECT pg_advisory_unlock(?)", (self._key,))
            else:
                self._write(f"DELETE FROM meta WHERE {_OURS}", self._row, self._holder)

    def _write(self, sql: str, *values: object) -> int:
        with PostgresConnection(self._link).transaction() as db:
            db.run("SET LOCAL synchronous_commit = off")  # A lease need not outlast a crash.
            return db.changes(sql, values)
