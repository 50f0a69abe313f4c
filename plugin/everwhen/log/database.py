"""What the log needs of a database, and the tables that it keeps there."""

from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, Protocol

from everwhen.model.errors import StoreError

FORMAT = 1

# Rows that hold what users said (names, events, segments, encodings) are only ever appended, and
# erased by setting columns to NULL. Deleting or growing a row makes SQLite move its neighbours
# between pages, which leaves stale copies that `secure_delete` does not clear.
SCHEMA = """
CREATE TABLE meta (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE scopes (
    id {serial}, uid TEXT NOT NULL, seq BIGINT NOT NULL, hash {blob} NOT NULL,
    recorded_at BIGINT NOT NULL, epoch BIGINT NOT NULL);
CREATE TABLE names (scope {key}, name_hash {blob} UNIQUE, name {blob}, secret {blob});
CREATE TABLE events (
    scope BIGINT NOT NULL, seq BIGINT NOT NULL, id TEXT NOT NULL, kind TEXT NOT NULL,
    recorded_at BIGINT NOT NULL, digest {blob} NOT NULL, hash {blob} NOT NULL,
    session_tag {blob}, key_tag {blob}, salt {blob}, payload {blob}, PRIMARY KEY (scope, seq));
CREATE UNIQUE INDEX events_by_id ON events (scope, id);
CREATE INDEX events_by_session ON events (scope, session_tag, seq) WHERE session_tag IS NOT NULL;
CREATE INDEX events_by_key ON events (scope, key_tag, seq) WHERE key_tag IS NOT NULL;
CREATE INDEX events_by_kind ON events (scope, kind, seq) WHERE kind <> 'message';
CREATE TABLE segments (scope BIGINT NOT NULL, block BIGINT NOT NULL, body {blob});
CREATE INDEX segments_by_block ON segments (scope, block);
CREATE TABLE spaces (id {serial}, name TEXT NOT NULL, probe {blob} NOT NULL);
CREATE TABLE encodings (
    id {serial}, scope BIGINT NOT NULL, space BIGINT NOT NULL, seq BIGINT NOT NULL,
    part BIGINT NOT NULL, digest {blob}, body {blob});
CREATE INDEX encodings_by_event ON encodings (scope, seq);
CREATE TABLE progress (
    scope BIGINT NOT NULL, projection TEXT NOT NULL, position BIGINT NOT NULL,
    PRIMARY KEY (scope, projection))
"""


class Connection(Protocol):
    """Runs SQL whose parameters are written as question marks."""

    def rows(self, sql: str, parameters: Sequence[object] = ()) -> list[tuple[Any, ...]]:
        """Run one statement and return whatever rows it gives."""

    def many(self, sql: str, parameters: Iterable[Sequence[object]]) -> None:
        """Run one statement for each set of parameters."""

    def lock(self, key: bytes) -> None:
        """Keep out, until this transaction ends, every writer that locks the same key."""

    def lock_all(self) -> None:
        """Keep out, until this transaction ends, every writer that locks any key."""


class Database(Protocol):
    """SQLite or PostgreSQL. Every failure surfaces as a StoreError."""

    label: str
    folder: Path | None

    def read(self, *, snapshot: bool = False) -> AbstractContextManager[Connection]:
        """A connection to read from; with `snapshot`, all its reads see one moment."""

    def write(self) -> AbstractContextManager[Connection]:
        """A transaction that is durable once the block ends."""

    def lease(self, job: str, scope: int) -> AbstractContextManager[bool]:
        """Try to become the one worker, in any process, that does `job` for a scope."""

    def scrub(self) -> None:
        """Destroy the copies of erased rows that the database keeps for itself."""

    def vacuum(self) -> None:
        """Rewrite the tables without their free space."""

    def close(self) -> None:
        """Release the connections. Later calls fail."""


def marks(values: Sequence[object]) -> str:
    """The parameter marks for `IN (...)`."""
    return ",".join("?" * len(values))


def create_tables(db: Connection, store_id: str, **types: str) -> None:
    """Make an empty store. `types` gives the dialect's words for blob, serial and key."""
    for statement in SCHEMA.format(**types).split(";"):
        db.rows(statement)
    db.many("INSERT INTO meta VALUES (?, ?)", [("format", str(FORMAT)), ("id", store_id)])


def check_format(db: Connection, label: str) -> None:
    """Refuse a store that a later release wrote."""
    found = db.rows("SELECT value FROM meta WHERE name = 'format'")
    if found != [(str(FORMAT),)]:
        raise StoreError(
            f"{label} has format {found[0][0] if found else 'unknown'}, and this release of "
            f"everwhen reads format {FORMAT}. Upgrade everwhen. The store was not changed."
        )
