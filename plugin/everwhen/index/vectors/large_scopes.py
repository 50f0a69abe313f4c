"""Keep a list of the scopes that are large enough for Chroma. No other has a collection.

The list is a projection, whose position for a scope is how far Chroma should follow the encoder.
A scope that loses a vector is stale until its collection is destroyed, and then leaves the list.
"""

from collections.abc import Sequence

from everwhen.index.embedding.spaces import Space
from everwhen.index.vectors.vector_table import EXACT_SCAN
from everwhen.log import derived
from everwhen.log.database import Connection, Database
from everwhen.log.event_log import ScopeRows
from everwhen.model.times import now_micros

COLLECTION = "collection"  # Begins the name of the projection that fills the collections.

_MEASURED = "measured"
_SCOPES_A_WRITE = 100


def projection(space: Space) -> str:
    """The name of the list for one embedder's vectors."""
    return f"{derived.LARGE} {space.job}"


def update(database: Database, space: Space, quiet_seconds: int) -> None:
    """Measure the scopes that have grown. Many to a transaction, since most stay small.

    A scope joins the list only once nothing in it has been erased for `quiet_seconds`.
    """
    measured = f"{_MEASURED} {space.job}"
    with database.read() as db:
        grown = list(derived.behind(db, measured, space.job).items())
    for start in range(0, len(grown), _SCOPES_A_WRITE):
        with database.write(_MEASURED.encode()) as db:
            for scope_id, head in grown[start : start + _SCOPES_A_WRITE]:
                is_large = is_listed(db, scope_id, space)
                if not is_large and _has_many_vectors(db, scope_id, space):
                    if quiet_seconds and _erased_within(db, scope_id, quiet_seconds):
                        continue
                    is_large = True
                if is_large:
                    derived.set_position_of(db, scope_id, projection(space), head)
                derived.set_position_of(db, scope_id, measured, head)


def is_listed(db: Connection, scope_id: int, space: Space) -> bool:
    """Whether a scope is on the list."""
    sql = "SELECT 1 FROM progress WHERE scope = ? AND projection = ?"
    return bool(db.rows(sql, (scope_id, projection(space))))


def exist(db: Connection) -> bool:
    """Whether any scope is, for any embedder."""
    sql = "SELECT 1 FROM progress WHERE projection LIKE ? LIMIT 1"
    return bool(db.rows(sql, (f"{derived.LARGE} %",)))


def mark_stale(rows: ScopeRows, seqs: Sequence[int]) -> bool:
    """Record that Chroma may hold vectors of these doomed events. False if it can't."""
    db, scope = rows.db, rows.scope
    listed = "SELECT 1 FROM progress WHERE scope = ? AND projection LIKE ?"
    if not db.rows(listed, (scope.id, f"{derived.LARGE} %")):
        return False
    encoded = "SELECT 1 FROM encodings WHERE scope = ? AND seq = ? LIMIT 1"
    if not any(db.rows(encoded, (scope.id, seq)) for seq in seqs):
        return False
    derived.set_position(rows, derived.STALE, scope.seq)
    return True


def stale(db: Connection) -> list[int]:
    """The ids of the scopes that are stale."""
    sql = "SELECT scope FROM progress WHERE projection = ?"
    return [scope_id for (scope_id,) in db.rows(sql, (derived.STALE,))]


def strike_off(db: Connection, scope_ids: Sequence[int]) -> None:
    """Record that these scopes have no collection, and have them measured again."""
    patterns = (derived.STALE, f"{derived.LARGE} %", f"{_MEASURED} %", f"{COLLECTION} %")
    db.many(
        "DELETE FROM progress WHERE scope = ? AND projection LIKE ?",
        [(scope_id, pattern) for scope_id in scope_ids for pattern in patterns],
    )


def _erased_within(db: Connection, scope_id: int, seconds: int) -> bool:
    found = db.rows(
        "SELECT recorded_at FROM events WHERE scope = ? AND kind = 'tombstone' "
        "AND kind <> 'message' ORDER BY seq DESC LIMIT 1",
        (scope_id,),
    )
    return bool(found) and now_micros() - found[0][0] < seconds * 1_000_000


def _has_many_vectors(db: Connection, scope_id: int, space: Space) -> bool:
    sql = "SELECT 1 FROM encodings WHERE scope = ? AND space = ? AND body IS NOT NULL"
    return bool(db.rows(f"{sql} LIMIT 1 OFFSET ?", (scope_id, space.id, EXACT_SCAN)))
