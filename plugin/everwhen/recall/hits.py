"""Turn ranked rows into hits, with their text read from the log."""

from collections.abc import Sequence
from copy import deepcopy

from everwhen.index.analysis.records import Record
from everwhen.log.event_log import EventLog
from everwhen.log.payloads import decode, fact_text
from everwhen.model.events import Event, cite
from everwhen.model.results import Hit
from everwhen.model.times import to_datetime
from everwhen.recall.query.view import View
from everwhen.recall.rank.ranking import Scored
from everwhen.text.echoes import without_echoes

_LARGE, _MOST_LARGE = 100_000, 3


def record_id(record: Record) -> str:
    """An id that no other passage has, and from which `get` finds the event."""
    is_whole = record.part == 0 and record.kind in ("message", "fact", "item") and not record.turn
    return record.event_id if is_whole else f"{record.event_id}.{record.part}"


def citation(record: Record, current: bool = True) -> str:
    """A chunk is cited by its lines, and one of an earlier version by its event as well."""
    if record.kind != "document":
        return cite(record.turn or record.event_id)
    lines = f"{record.source}:{record.span[2]}-{record.span[3]}"
    return lines if current else lines + cite(record.event_id)


def read_hits(log: EventLog, view: View, scored: Sequence[Scored]) -> dict[int, Hit]:
    """The hits by row, in the given order. One that was erased a moment ago is left out."""
    index = view.index
    large, seqs = index.large_events, {index.records[one.row].seq for one in scored}
    with log.rows_of(index.scope) as rows:
        read = decode(rows, rows.at(sorted(seqs - large.keys())))
    events = large | {event.seq: _as_recalled(event) for event in read}
    # Decoding megabytes would be most of each answer that matches them.
    large |= {one.seq: events[one.seq] for one in read if len(one.text) > _LARGE}
    for seq in list(large)[:-_MOST_LARGE]:
        del large[seq]
    found = ((one, events.get(index.records[one.row].seq)) for one in scored)
    hits = {one.row: _hit(view, one, event) for one, event in found if event}
    return {row: hit for row, hit in hits.items() if hit.text or hit.kind != "message"}


def _as_recalled(event: Event) -> Event:
    text = without_echoes(event.text) if event.kind == "message" else event.text
    return event if text is event.text else event.model_copy(update={"text": text})


def _hit(view: View, scored: Scored, event: Event) -> Hit:
    record = view.index.records[scored.row]
    text, at = _text(record, event), record.at
    if fact := view.fact(scored.row):
        text = fact_text(fact.subject, fact.predicate, fact.value)
        at = view.window(scored.row).start
    status = view.status_of(scored.row, text)
    return Hit(
        id=record_id(record),
        event_id=record.turn or record.event_id,
        scope=view.index.scope.name or "",
        kind=record.kind,  # type: ignore[arg-type]
        text=text,
        score=scored.score,
        at=to_datetime(at),
        citation=citation(record, bool(view.index.current.values[scored.row])),
        role=event.role,
        speaker=event.speaker,
        session=event.session,
        source=event.source,
        outdated=status == "outdated",
        status=status,
        metadata=deepcopy(event.metadata)
        if event.seq in view.index.large_events
        else event.metadata,
        signals=dict(scored.signals),
    )


def _text(record: Record, event: Event) -> str:
    if record.kind == "document":
        return event.text[record.span[0] : record.span[1]]
    if record.kind == "observation":
        return str(event.data["observations"][record.span[0]]["text"])
    return event.text
