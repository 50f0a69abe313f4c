"""What projections keep beside the log: positions, analysed blocks, encodings, readings, links.

All of it can be made again, and all of it is erased with the events that it came from.
"""

from collections.abc import Iterator, Sequence
from enum import IntEnum
from operator import itemgetter
from typing import NamedTuple

from everwhen.log.database import Connection, marks
from everwhen.log.event_log import ScopeRows

BLOCK = 2048  # Events in a segment.
DISTILLER = "distiller"
LARGE = "large"  # Begins the name of each list of the scopes that may have a Chroma collection.
STALE = "stale"  # A scope has a position here while Chroma's files may hold its erased vectors.
UNSCRUBBED = (
    "unscrubbed"  # Its position is where an expiry was last erased, until that is scrubbed.
)

_PIECES = 16
_NO_ENCODING = "encodings SET digest = NULL, body = NULL, same_as = NULL"
_ERASED = 0
_EVENT = "WHERE scope = ? AND seq = ?"
_SEGMENT = "WHERE scope = ? AND block = ?"
_RUN = "WHERE scope = ? AND seq > ? AND seq <= ?"


class Content(IntEnum):
    """What a saved segment has of its events."""

    WORDS = 0
    STATED = 1  # The statements that need no reader.
    READ = 2


class Reading(NamedTuple):
    """A message's packed statements, if it has any, and the earlier turns that they may need."""

    seq: int
    body: bytes | None
    leans_on: Sequence[int]


class StoredEncoding(NamedTuple):
    """The encoder's output for one part of an event. `digest` covers its text and `body`.

    `origin` is the event and part that hold the body, if an earlier version of a document does.
    """

    seq: int
    part: int
    digest: bytes
    body: bytes
    origin: tuple[int, int] | None = None


def position(rows: ScopeRows, projection: str) -> int:
    """The sequence number up to which a projection has read."""
    sql = "SELECT position FROM progress WHERE scope = ? AND projection = ?"
    found = rows.db.rows(sql, (rows.scope.id, projection))
    return int(found[0][0]) if found else 0


def set_position(rows: ScopeRows, projection: str, seq: int) -> None:
    """Record how far a projection has read."""
    set_position_of(rows.db, rows.scope.id, projection, seq)


def set_position_of(db: Connection, scope_id: int, projection: str, seq: int) -> None:
    """The same, for a transaction that spans scopes."""
    db.run(
        "INSERT INTO progress VALUES (?, ?, ?) "
        "ON CONFLICT (scope, projection) DO UPDATE SET position = excluded.position",
        (scope_id, projection, seq),
    )


def rewind_followers(rows: ScopeRows, leader: str, seq: int) -> None:
    """Send back each projection whose name ends in its leader's."""
    rows.db.run(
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
    """Each scope in which something has expired by a moment, and is not yet erased and scrubbed."""
    sql = (
        "SELECT id, seq FROM scopes WHERE expires IS NOT NULL AND expires <= ? "
        "UNION ALL SELECT scope, position FROM progress WHERE projection = ?"
    )
    return dict(db.rows(sql, (moment, UNSCRUBBED)))


def scrubbed(rows: ScopeRows, through: int) -> None:
    """Record that the database keeps no copy of what was erased up to an event."""
    sql = "DELETE FROM progress WHERE scope = ? AND projection = ? AND position <= ?"
    rows.db.run(sql, (rows.scope.id, UNSCRUBBED, through))


def piece_size() -> int:
    """The events in a piece. A block that is not full yet is saved piece by piece."""
    return BLOCK // _PIECES or BLOCK


def segment(rows: ScopeRows, after: int, through: int, content: Content) -> bytes | None:
    """The saved analysis of a block or a piece."""
    sql = f"SELECT body FROM segments {_SEGMENT} AND content = ? AND body IS NOT NULL"
    found = rows.db.rows(
        sql, (rows.scope.id, _segment_number(after, through - after), int(content))
    )
    return found[0][0] if found else None


def save_segment(rows: ScopeRows, after: int, through: int, content: Content, body: bytes) -> None:
    """Keep the analysis of a block or a piece, in place of any other and of its own pieces."""
    number, pieces = _segment_number(after, through - after), range(after, through, piece_size())
    replaced = {number, *(_segment_number(start, piece_size()) for start in pieces)}
    rows.db.many(
        f"UPDATE segments SET body = NULL {_SEGMENT} AND content = ?",
        [(rows.scope.id, one, int(content)) for one in sorted(replaced)],
    )
    rows.db.run(
        "INSERT INTO segments (scope, block, content, body) VALUES (?, ?, ?, ?)",
        (rows.scope.id, number, int(content), body),
    )


def encodings(
    rows: ScopeRows, space: int, after: int, through: int, without: Sequence[int] = ()
) -> Iterator[tuple[int, StoredEncoding]]:
    """The encodings of a run of events, `without` some, each with the id of its body's row."""
    sql = (
        "SELECT COALESCE(o.id, e.id), e.seq, e.part, e.digest, COALESCE(e.body, o.body), o.seq, "
        "o.part FROM encodings e LEFT JOIN encodings o ON o.id = e.same_as "
        "WHERE e.scope = ? AND e.seq > ? AND e.seq <= ? AND e.space = ? "
        f"{f'AND e.seq NOT IN ({marks(without)})' if without else ''} "
        "AND (e.body IS NOT NULL OR o.body IS NOT NULL)"
    )
    for start in range(after, through, BLOCK):
        found = rows.db.rows(
            sql, (rows.scope.id, start, min(start + BLOCK, through), space, *without)
        )
        for row_id, seq, part, digest, body, first, its_part in sorted(found, key=itemgetter(1, 2)):
            yield row_id, StoredEncoding(seq, part, digest, body, first and (first, its_part))


def encoding_digests(rows: ScopeRows, space: int, after: int, through: int) -> list[bytes]:
    """The digests of the encodings of a run of events."""
    sql = "SELECT digest FROM encodings WHERE scope = ? AND seq > ? AND seq <= ? AND space = ?"
    return [digest for (digest,) in rows.db.rows(sql, (rows.scope.id, after, through, space))]


def encoding_bodies(db: Connection, row_ids: Sequence[int]) -> dict[int, bytes]:
    """The encodings with these row ids that have not been erased."""
    sql = f"SELECT id, body FROM encodings WHERE id IN ({marks(row_ids)}) AND body IS NOT NULL"
    return dict(db.rows(sql, row_ids)) if row_ids else {}


def save_encodings(
    rows: ScopeRows,
    space: int,
    after: int,
    through: int,
    made: Sequence[tuple[StoredEncoding, int | None]],
) -> set[int]:
    """Replace the encodings of a run of events. Return those erased meanwhile, and so skipped.

    Each comes with the id of the row that already holds its body, if one does.
    """
    bounds = (rows.scope.id, after, through)
    rows.db.run(f"UPDATE {_NO_ENCODING} {_RUN} AND space = ?", (*bounds, space))
    erased = _erased(rows, bounds)
    rows.db.many(
        "INSERT INTO encodings (scope, space, seq, part, digest, body, same_as) "
        "VALUES (?, ?, ?, ?, ?, ?, ?)",
        [
            (rows.scope.id, space, *one[:3], None if same_as else one.body, same_as)
            for one, same_as in made
            if one.seq not in erased
        ],
    )
    return erased


def backlog(rows: ScopeRows, projection: str) -> tuple[int, int]:
    """How many events a projection has yet to read, and the bytes of the documents among them."""
    sql = (
        "SELECT p.done, (SELECT SUM(LENGTH(payload)) FROM events WHERE scope = ? AND seq > p.done "
        "AND kind = 'document' AND kind <> 'message') FROM (SELECT COALESCE(MAX(position), 0) "
        "AS done FROM progress WHERE scope = ? AND projection = ?) p"
    )
    [(done, size)] = rows.db.rows(sql, (rows.scope.id, rows.scope.id, projection))
    return rows.scope.seq - done, size or 0


def outer_encodings(rows: ScopeRows, space: int, through: int) -> list[StoredEncoding]:
    """The first and the last encoding up to an event."""
    sql = (
        "SELECT seq, part, digest, body FROM encodings "
        "WHERE scope = ? AND seq <= ? AND space = ? AND body IS NOT NULL ORDER BY seq {} LIMIT 1"
    )
    values = (rows.scope.id, through, space)
    found = (row for order in ("ASC", "DESC") for row in rows.db.rows(sql.format(order), values))
    return [StoredEncoding(*row) for row in found]


def parts_of(rows: ScopeRows, space: int, seq: int) -> list[int]:
    """The parts of an event that have, or once had, an encoding."""
    sql = "SELECT DISTINCT part FROM encodings WHERE scope = ? AND seq = ? AND space = ?"
    return [part for (part,) in rows.db.rows(sql, (rows.scope.id, seq, space))]


def count_encodings(rows: ScopeRows, space: int) -> int:
    """How many texts of the scope are encoded."""
    sql = "SELECT COUNT(*) FROM encodings WHERE scope = ? AND space = ? AND digest IS NOT NULL"
    return int(rows.db.rows(sql, (rows.scope.id, space))[0][0])


def readings(rows: ScopeRows, after: int, through: int) -> list[tuple[int, bytes]]:
    """What was read from a run of events, by sequence number."""
    sql = (
        "SELECT seq, body FROM readings "
        "WHERE scope = ? AND seq > ? AND seq <= ? AND body IS NOT NULL ORDER BY seq"
    )
    return rows.db.rows(sql, (rows.scope.id, after, through))


def save_readings(rows: ScopeRows, after: int, through: int, read: Sequence[Reading]) -> None:
    """Replace what was read from a run of events, and from any earlier ones among these."""
    scope, bounds = rows.scope.id, (rows.scope.id, after, through)
    again = [one for one in read if one.seq <= after]
    changed = [one.seq for one in again if _reading(rows, one.seq) != one.body]
    rows.db.run(f"UPDATE readings SET body = NULL {_RUN}", bounds)
    rows.db.run(f"DELETE FROM leanings {_RUN}", bounds)
    rows.db.many(f"DELETE FROM leanings {_EVENT}", [(scope, one.seq) for one in again])
    if changed:
        _wipe_readings(rows, changed)
        # Every process that has loaded the scope must load it again.
        rows.db.run("UPDATE scopes SET epoch = epoch + 1 WHERE id = ?", (scope,))
    kept = [one for one in read if one.body and (one.seq > after or one.seq in changed)]
    rows.db.many("INSERT INTO readings VALUES (?, ?, ?)", [(scope, *one[:2]) for one in kept])
    leanings = [(scope, one.seq, earlier) for one in read for earlier in one.leans_on]
    rows.db.many("INSERT INTO leanings VALUES (?, ?, ?)", leanings)


def leaning_on(rows: ScopeRows, seqs: Sequence[int]) -> list[int]:
    """The other messages whose readings may depend on these events."""
    sql = "SELECT seq, earlier FROM leanings WHERE scope = ? AND earlier >= ? AND earlier <= ?"
    found = rows.db.rows(sql, (rows.scope.id, min(seqs), max(seqs))) if seqs else []
    wanted = set(seqs)
    return sorted({seq for seq, earlier in found if earlier in wanted} - wanted)


def orphaned_readings(rows: ScopeRows, through: int) -> list[int]:
    """The messages up to an event that leant on one which has been erased."""
    return [seq for seq in leaning_on(rows, [_ERASED]) if seq <= through]


def among_erased(rows: ScopeRows, read: Sequence[Reading]) -> list[int]:
    """Those of some readings whose message, or a turn that it leant on, has been erased."""
    seqs = sorted({seq for one in read for seq in (one.seq, *one.leans_on)})
    erased = {row.seq for row in rows.at(seqs) if row.payload is None}
    return [one.seq for one in read if erased.intersection((one.seq, *one.leans_on))]


def links(rows: ScopeRows) -> bytes | None:
    """The links between a scope's statements, as they were last saved."""
    sql = "SELECT body FROM links WHERE scope = ? AND body IS NOT NULL"
    found = rows.db.rows(sql, (rows.scope.id,))
    return found[0][0] if found else None


def save_links(rows: ScopeRows, body: bytes | None) -> None:
    """Replace them."""
    rows.db.run(
        "UPDATE links SET body = NULL WHERE scope = ? AND body IS NOT NULL", (rows.scope.id,)
    )
    if body is not None:
        rows.db.run("INSERT INTO links VALUES (?, ?)", (rows.scope.id, body))


def wipe(rows: ScopeRows, seqs: Sequence[int]) -> bool:
    """Destroy what was derived from these events. Links are left to those who can read them.

    Return whether that took another message's statements with it.
    """
    scope, leaning = rows.scope.id, leaning_on(rows, seqs)
    events = [(scope, seq) for seq in seqs]
    lost = [seq for seq in leaning if _reading(rows, seq)]
    rows.db.many(
        f"UPDATE segments SET body = NULL {_SEGMENT}", [(scope, one) for one in _segments_of(seqs)]
    )
    rows.db.many(f"UPDATE {_NO_ENCODING} {_EVENT}", events)
    _wipe_readings(rows, [*seqs, *lost])
    rows.db.many(f"DELETE FROM leanings {_EVENT}", [*events, *((scope, seq) for seq in leaning)])
    rows.db.many("INSERT INTO leanings VALUES (?, ?, ?)", [(scope, n, _ERASED) for n in leaning])
    return bool(lost)


def start_over(db: Connection) -> None:
    """Make every index read the log again. Encodings stay, to be reused."""
    db.lock_all()
    for table in ("segments", "links"):
        db.rows(f"UPDATE {table} SET body = NULL")
    db.rows(
        "DELETE FROM progress WHERE projection NOT IN (?, ?, ?) AND projection NOT LIKE ?",
        (DISTILLER, STALE, UNSCRUBBED, f"{LARGE} %"),
    )
    db.rows("UPDATE scopes SET epoch = epoch + 1")


def drop_wiped(db: Connection) -> None:
    """Delete the emptied rows. A vacuum must follow."""
    db.lock_all()
    for table in ("segments", "readings", "links"):
        db.rows(f"DELETE FROM {table} WHERE body IS NULL")
    db.rows("DELETE FROM encodings WHERE body IS NULL AND same_as IS NULL")


def _erased(rows: ScopeRows, bounds: tuple[int, int, int]) -> set[int]:
    sql = f"SELECT seq FROM events {_RUN} AND salt IS NULL"
    return {seq for (seq,) in rows.db.rows(sql, bounds)}


def _segment_number(after: int, size: int) -> int:
    """Blocks count up from 0, and pieces down from -1."""
    return after // size if size == BLOCK else -1 - after // size


def _segments_of(seqs: Sequence[int]) -> list[int]:
    return sorted(
        {_segment_number(seq - 1, size) for seq in seqs for size in (BLOCK, piece_size())}
    )


def _reading(rows: ScopeRows, seq: int) -> bytes | None:
    return next((body for _, body in readings(rows, seq - 1, seq)), None)


def _wipe_readings(rows: ScopeRows, seqs: Sequence[int]) -> None:
    scope = rows.scope.id
    rows.db.many(f"UPDATE readings SET body = NULL {_EVENT}", [(scope, seq) for seq in seqs])
    rows.db.many(
        f"UPDATE segments SET body = NULL {_SEGMENT} AND content = ?",
        [(scope, number, int(Content.READ)) for number in _segments_of(seqs)],
    )
