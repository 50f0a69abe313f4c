"""The log's tables, as the numbered steps that lead from an empty database to today's format."""

import secrets

from everwhen.log.database import Connection
from everwhen.model.errors import StoreError

# Rows that hold what users said (names, events, segments, encodings, readings, links) are only
# ever appended, and erased by setting columns to NULL. Deleting or growing a row makes SQLite
# move its neighbours between pages, which leaves stale copies that `secure_delete` does not clear.
_FORMAT_1 = """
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

# `scopes.expires` is the earliest of the scope's expiries, so that a read needs no further query.
# `encodings.same_as` is the row of an earlier version of the same document that holds the body.
_FORMAT_2 = """
CREATE TABLE statements (scope BIGINT NOT NULL, seq BIGINT NOT NULL, body {blob});
CREATE INDEX statements_by_event ON statements (scope, seq);
CREATE TABLE expiries (
    scope BIGINT NOT NULL, seq BIGINT NOT NULL, expires BIGINT NOT NULL, PRIMARY KEY (scope, seq));
CREATE INDEX expiries_by_time ON expiries (scope, expires);
ALTER TABLE encodings ADD COLUMN same_as BIGINT;
ALTER TABLE scopes ADD COLUMN expires BIGINT;
CREATE INDEX scopes_by_expiry ON scopes (expires) WHERE expires IS NOT NULL
"""

# `readings` has each message's statements, in place of `statements`, whose rows no release can read
# any more. `leanings` has the earlier turns that a reading may depend on, and 0 for one that was
# erased since. The format also brings the event "ending", which an earlier release would pass over.
_FORMAT_3 = """
DROP TABLE statements;
CREATE TABLE readings (scope BIGINT NOT NULL, seq BIGINT NOT NULL, body {blob});
CREATE INDEX readings_by_event ON readings (scope, seq);
CREATE TABLE leanings (scope BIGINT NOT NULL, seq BIGINT NOT NULL, earlier BIGINT NOT NULL);
CREATE INDEX leanings_by_event ON leanings (scope, seq);
CREATE INDEX leanings_by_earlier ON leanings (scope, earlier);
CREATE TABLE links (scope BIGINT NOT NULL, body {blob});
CREATE INDEX links_by_scope ON links (scope) WHERE body IS NOT NULL;
ALTER TABLE segments ADD COLUMN content BIGINT NOT NULL DEFAULT 0;
DELETE FROM progress WHERE SUBSTR(projection, 1, 11) = 'statements '
"""

# A released step is never changed, and no step may change an event or its hash.
MIGRATIONS = (_FORMAT_1, _FORMAT_2, _FORMAT_3)
FORMAT = len(MIGRATIONS)


def stored_format(db: Connection, label: str) -> int:
    """The format of a store that has tables. One that a later release wrote is refused."""
    found = [value for (value,) in db.rows("SELECT value FROM meta WHERE name = 'format'")]
    if not found or found[0] not in map(str, range(1, FORMAT + 1)):
        raise StoreError(
            f"The store at {label} has format {found[0] if found else 'unknown'}, and this release "
            f"of everwhen reads format {FORMAT}. Upgrade everwhen. The store was not changed."
        )
    return int(found[0])


def migrate(db: Connection, start: int, **types: str) -> None:
    """Go on from a format, or from 0, within the caller's transaction.

    `types` gives the dialect's words for blob, serial and key.
    """
    for step in MIGRATIONS[start:]:
        for statement in step.format(**types).split(";"):
            db.rows(statement)
    if not start:
        db.many("INSERT INTO meta VALUES (?, ?)", [("format", ""), ("id", secrets.token_hex(8))])
    db.rows("UPDATE meta SET value = ? WHERE name = 'format'", (str(FORMAT),))
