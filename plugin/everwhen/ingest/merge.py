"""Move one scope's events into another, and erase it, in one transaction.

An event keeps its id and both its times, so whatever names it or was written with it still does.
"""

from collections.abc import Callable, Mapping
from typing import Any

from everwhen.ingest.clashes import Arrival, settle
from everwhen.log import chain, merged_keys
from everwhen.log.chain import Payload, Row, Scope
from everwhen.log.eraser import Eraser
from everwhen.log.event_log import EventLog, ScopeRows, Transaction
from everwhen.log.payloads import full_payload
from everwhen.model.errors import InvalidArgumentError

# The callers' own words. Any other field, of any kind of event, may hold the id of an event.
_AS_GIVEN = ("text", "session", "key", "source", "metadata", "value")


def merge(
    log: EventLog, source: str, target: str, eraser: Eraser, wrote: Callable[[Scope], None]
) -> int:
    """Return how many events the target gained. `eraser` is the source's."""
    if source == target:
        raise InvalidArgumentError(
            f"The scope {source!r:.80} can't be merged into itself. Call merge on the scope that "
            "is to stay, and name the other."
        )
    moved = 0
    with log.write_both(source, target) as both:
        if both is not None:
            leaving, staying = both
            moved = _copy(leaving, staying)
            merged_keys.hand_over(leaving, staying)
            eraser.scope_within(leaving)
    if both is not None:
        wrote(staying.scope)
    # Also when there was no such scope: an earlier attempt may have died just before this.
    log.database.scrub()
    return moved


def _copy(source: ScopeRows, target: Transaction) -> int:
    live = (row for row in source if row.payload is not None and row.kind != "tombstone")
    arrivals, ids = settle([Arrival(row, _whole(source, row)) for row in live], target)
    drafts = []
    for row, payload in arrivals:
        renamed = {
            field: value if field in _AS_GIVEN else _with_ids(value, ids)
            for field, value in payload.items()
        }
        draft = chain.draft(row.kind, renamed)
        draft = draft._replace(id=ids.get(row.id, row.id), recorded_at=row.recorded_at)
        drafts.append((draft, chain.tags(target.scope.secret, row.kind, payload)))
    return len(target.append_all(drafts))


def _whole(rows: ScopeRows, row: Row) -> Payload:
    """A document that borrows its text does so by a number, which means nothing elsewhere."""
    payload = full_payload(rows, row)
    payload.pop("text_of", None)
    return payload


def _with_ids(value: Any, ids: Mapping[str, str]) -> Any:
    if isinstance(value, dict):
        return {name: _with_ids(inner, ids) for name, inner in value.items()}
    if isinstance(value, list):
        return [_with_ids(inner, ids) for inner in value]
    return ids.get(value, value) if isinstance(value, str) else value
