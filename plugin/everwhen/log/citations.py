"""Short citations: the start of an event's id, which no earlier event of its scope shares."""

from collections.abc import Collection

from rapidfuzz.distance import Prefix

from everwhen.log.chain import Row
from everwhen.log.event_log import ScopeRows

SHORTEST, WHOLE = 3, 10

_LETTERS = 32
_SPARSE = 100  # So that a mistyped or invented citation hardly ever names an event.
_AT_ONCE = 100


def shortened(rows: ScopeRows, ids: Collection[str]) -> dict[str, str]:
    """It never changes, since erased events keep their ids and later ones don't count."""
    seqs = _starting_with(rows, sorted({one[:SHORTEST] for one in ids}))
    alike: dict[str, list[str]] = {}
    for one in seqs:
        alike.setdefault(one[:SHORTEST], []).append(one)
    found = {}
    for one in seqs.keys() & ids:
        earlier = (other for other in alike[one[:SHORTEST]] if seqs[other] < seqs[one])
        size = max([SHORTEST, *(Prefix.similarity(one, other) + 1 for other in earlier)])
        while _LETTERS**size < _SPARSE * seqs[one]:
            size += 1
        found[one] = one[:size]
    return found


def cited(rows: ScopeRows, short: str) -> list[Row]:
    """The event whose short citation this is, if there is one."""
    alike = shortened(rows, _starting_with(rows, [short]))
    return next((rows.where(id=one) for one, own in alike.items() if own == short), [])


def _starting_with(rows: ScopeRows, starts: list[str]) -> dict[str, int]:
    found: dict[str, int] = {}
    for first in range(0, len(starts), _AT_ONCE):
        some = starts[first : first + _AT_ONCE]
        ranges = [(rows.scope.id, one.ljust(WHOLE, "2"), one.ljust(WHOLE, "z")) for one in some]
        tests = " OR ".join(["(scope = ? AND id BETWEEN ? AND ?)"] * len(some))
        values = [value for one in ranges for value in one]
        found.update(rows.db.rows(f"SELECT id, seq FROM events WHERE {tests}", values))
    return found
