"""What projections keep beside the log: positions, analysed blocks, encodings and statements.

All of it can be made again, and all of it is erased with the events that it came from.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from everwhen.log.database import Connection, marks
from everwhen.log.event_log import ScopeRows

BLOCK = 2048  # Events in a segment.
DISTILLER = "distiller"

_RUN = "WHERE scope = ? AND seq > ? AND seq <= ?"


class StoredEncoding(NamedTuple):
    """The encoder's output for one part of an event. `digest` covers its text and `body`."""

    seq: int
    part: int
    digest: bytes
    body: bytes


def position(rows: ScopeRows, projection: str) -> int:
    """The sequence number up to which a projection has read."""
    sql = "SELECT position FROM progress WHERE scope = ? AND projection = ?"
    found = rows.db.rows(sql, (rows.scope.id, projection))
    return int(found[0][0]) if found else 0


def set_position(rows: ScopeRows, projection: str, seq: int) -> None:
    """Record how far a projection has read."""
    rows.db.rows(
        "INSERT INTO progress VALUES (?, ?, ?) "
        "ON CONFLICT (scope, projection) DO UPDATE SET position = excluded.position",
        (rows.scope.id, projection, seq),
    )


def rewind_followers(rows: ScopeRows, leader: str, seq: int) -> None:
    """Send back each projection whose name ends in its leader's."""
    rows.db.rows(
        "UPDATE progress SET position = ? WHERE scope = ? AND projection LIKE ? AND position > ?",
        (seq, rows.scope.id, f"% {leader}", seq),
    )


def behind(db: Connection, projection: str, leader: str | None = None) -> dict[int, int]:
    """The end of each scope that a projection has not reached: its head, or `leader`'s position."""
    heads = "SELECT id AS scope, seq AS position FROM scopes"
    if leader is not None:
        heads = "SELECT scope, position FROM progress WHERE projection = ?"
    sql = (
        f"SELECT h.scope, h.position FROM ({heads}) h LEFT JOIN progress p "
        "ON p.scope = h.scope AND p.projection = ? WHERE h.position > COALESCE(p.position, 0)"
    )
    return dict(db.rows(sql, (projection,) if leader is None else (leader, projection)))


def expiring(db: Connection, moment: int) -> dict[int, int]:
    """The head of each scope in which something has expired by a moment."""
    sql = "SELECT id, seq FROM scopes WHERE expires IS NOT NULL AND expires <= ?"
    return dict(db.rows(sql, (moment,)))


def block_of(seq: int) -> int:
    """The segment that holds an event."""
    return (seq - 1) // BLOCK


def segment(rows: ScopeRows, block: int) -> bytes | None:
    """The saved analysis of a block."""
    sql = "SELECT body FROM segments WHERE scope = ? AND block = ? AND body IS NOT NULL"
    found = rows.db.rows(sql, (rows.scope.id, block))
    return found[0][0] if found else None


def save_segment(rows: ScopeRows, block: int, body: bytes) -> None:
    """Keep the analysis of a block, in place of any other."""
    _wipe_segments(rows, [block])
    rows.db.rows("INSERT INTO segments VALUES (?, ?, ?)", (rows.scope.id, block, body))


def encodings(
    rows: ScopeRows, space: int, after: int, through: int
) -> Iterator[tuple[int, StoredEncoding]]:
    """The encodings of a run of events, each with its row id."""
    sql = (
        "SELECT id, seq, part, digest, body FROM encodings "
        "WHERE scope = ? AND seq > ? AND seq <= ? AND space = ? AND body IS NOT NULL "
        "ORDER BY seq, part"
    )
    for start in range(after, through, BLOCK):
        end = min(start + BLOCK, through)
        for row_id, *fields in rows.db.rows(sql, (rows.scope.id, start, end, space)):
            yield row_id, StoredEncoding._make(fields)


def encoding_digests(rows: ScopeRows, space: int, after: int, through: int) -> list[bytes]:
    """The digests of the encodings of a run of events."""
    sql = "SELECT digest FROM encodings WHERE scope = ? AND seq > ? AND seq <= ? AND space = ?"
    return [digest for (digest,) in rows.db.rows(sql, (rows.scope.id, after, through, space))]


def encoding_bodies(db: Connection, row_ids: Sequence[int]) -> dict[int, bytes]:
    """The encodings with these row ids that have not been erased."""
    sql = f"SELECT id, body FROM encodings WHERE id IN ({marks(row_ids)}) AND body IS NOT NULL"
    return dict(db.rows(sql, row_ids)) if row_ids else {}


def save_encodings(
    rows: ScopeRows, space: int, after: int, through: int, made: Sequence[StoredEncoding]
) -> set[int]:
    """Replace the encodings of a run of events. Return those erased meanwhile, and so skipped."""
    bounds = (rows.scope.id, after, through)
    rows.db.rows(
        f"UPDATE encodings SET digest = NULL, body = NULL {_RUN} AND space = ?", (*bounds, space)
    )
    erased = _erased(rows, bounds)
    rows.db.many(
        "INSERT INTO encodings (scope, space, seq, part, digest, body) VALUES (?, ?, ?, ?, ?, ?)",
        [(rows.scope.id, space, *one) for one in made if one.seq not in erased],
    )
    return erased


def outer_encodings(rows: ScopeRows, space: int, through: int) -> list[StoredEncoding]:
    """The first and the last encoding up to an event."""
    sql = (
        "SELECT seq, part, digest, body FROM encodings "
        "WHERE scope = ? AND seq <= ? AND space = ? AND body IS NOT NULL ORDER BY seq {} LIMIT 1"
    )
    values = (rows.scope.id, through, space)
    found = (row for order in ("ASC", "DESC") for row in rows.db.rows(sql.format(order), values))
    return list(map(StoredEncoding._make, found))


def parts_of(rows: ScopeRows, space: int, seq: int) -> list[int]:
    """The parts of an event that have, or once had, an encoding."""
    sql = "SELECT DISTINCT part FROM encodings WHERE scope = ? AND seq = ? AND space = ?"
    return [part for (part,) in rows.db.rows(sql, (rows.scope.id, seq, space))]


def count_encodings(rows: ScopeRows, space: int) -> int:
    """How many texts of the scope are encoded."""
    sql = "SELECT COUNT(*) FROM encodings WHERE scope = ? AND space = ? AND digest IS NOT NULL"
    return int(rows.db.rows(sql, (rows.scope.id, space))[0][0])


def statements(rows: ScopeRows, after: int, through: int) -> list[tuple[int, bytes]]:
    """What was read from a run of events, by sequence number."""
    sql = (
        "SELECT seq, body FROM statements "
        "WHERE scope = ? AND seq > ? AND seq <= ? AND body IS NOT NULL ORDER BY seq"
    )
    return rows.db.rows(sql, (rows.scope.id, after, through))


def save_statements(rows: ScopeRows, after: int, through: int, read: dict[int, bytes]) -> set[int]:
    """Replace what was read from a run of events. Return those erased meanwhile, and so skipped."""
    bounds = (rows.scope.id, after, through)
    rows.db.rows(f"UPDATE statements SET body = NULL {_RUN}", bounds)
    erased = _erased(rows, bounds)
    rows.db.many(
        "INSERT INTO statements VALUES (?, ?, ?)",
        [(rows.scope.id, seq, body) for seq, body in read.items() if seq not in erased],
    )
    return erased


def wipe(rows: ScopeRows, seqs: Sequence[int]) -> None:
    """Destroy all that was derived from these events."""
    _wipe_segments(rows, sorted({block_of(seq) for seq in seqs}))
    events = [(rows.scope.id, seq) for seq in seqs]
    for wiping in ("encodings SET digest = NULL, body = NULL", "statements SET body = NULL"):
        rows.db.many(f"UPDATE {wiping} WHERE scope = ? AND seq = ?", events)


def start_over(db: Connection) -> None:
    """Make every index read the log again. Encodings stay, to be reused."""
    db.lock_all()
    db.rows("UPDATE segments SET body = NULL")
    db.rows("DELETE FROM progress WHERE projection <> ?", (DISTILLER,))
    db.rows("UPDATE scopes SET epoch = epoch + 1")


def drop_wiped(db: Connection) -> None:
    """Delete the emptied rows. A vacuum must follow."""
    db.lock_all()
    for table in ("segments", "encodings", "statements"):
        db.rows(f"DELETE FROM {table} WHERE body IS NULL")


def _erased(rows: ScopeRows, bounds: tuple[int, int, int]) -> set[int]:
    sql = f"SELECT seq FROM events {_RUN} AND salt IS NULL"
    return {seq for (seq,) in rows.db.rows(sql, bounds)}


def _wipe_segments(rows: ScopeRows, blocks: Sequence[int]) -> None:
    rows.db.many(
        "UPDATE segments SET body = NULL WHERE scope = ? AND block = ?",
        [(rows.scope.id, block) for block in blocks],
    )
