"""Read the events that need no guess: facts that the application stated, and a distiller's."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any

from everwhen.index.analysis.passages import gives_value
from everwhen.model.events import Event
from everwhen.model.times import DAY, FOREVER, offset_of, parse_time, to_micros
from everwhen.reading.statement import Statement


def read_stated(event: Event) -> list[Statement]:
    """An event's statements. One that gives a value has the part number of its passage."""
    if event.kind == "fact":
        return [_by_application(event)]
    return [*_unquoted(event), *_by_llm(event)]


def turns_read(event: Event) -> list[str]:
    """The messages on which an event's word outranks the local reader's."""
    return list(event.data["turns"]) if "statements" in event.data else []


def _by_application(event: Event) -> Statement:
    data, at = event.data, to_micros(event.at)
    statement = Statement(
        event=event.id,
        seq=event.seq,
        part=0,
        origin="application",
        said=at,
        offset=offset_of(event.at),
        speaker=None,
        start=at,
        end=parse_time(data["valid_to"], "valid_to") if data["valid_to"] else FOREVER,
        pinned=data["pinned"],
    )
    return statement.saying(data["op"], data["subject"], data["predicate"], data["value"] or "")


def _unquoted(event: Event) -> Iterator[Statement]:
    """The facts that a distiller left in formats 1 and 2."""
    for number, fact in enumerate(event.data["facts"]):
        yield Statement(
            event=event.id,
            seq=event.seq,
            part=len(event.data["observations"]) + number,
            origin="llm",
            said=parse_time(fact["said"], "said"),
            offset=0,
            speaker=None,
            turn=fact["turns"][0],
            span=(number, number + 1),
            start=parse_time(fact["at"], "at"),
        ).saying(fact["op"], fact["subject"], fact["predicate"], fact["value"])


def _by_llm(event: Event) -> Iterator[Statement]:
    notes = sorted(event.data.get("statements", ()), key=lambda note: not gives_value(note))
    for part, note in enumerate(notes, len(event.data["observations"])):
        said = datetime.fromisoformat(note["said"])
        at, (start, quote) = to_micros(said), note["quote"]
        statement = Statement(
            event=event.id,
            seq=event.seq,
            part=part,
            origin="llm",
            said=at,
            offset=offset_of(said),
            speaker=note["speaker"],
            session=event.session,
            turn=note["turn"],
            text=quote,
            text_start=start,
            clause=quote,
            span=tuple(note["span"]),
            start=parse_time(note["since"], "since") if "since" in note else at,
            fades=at + note["passes"] * DAY if note["passes"] else FOREVER,
            acts=tuple(map(tuple, note["acts"])),
        )
        statement = _of_its_kind(statement, note)
        topic = note["topic"] if statement.kind in ("fact", "quotation") else statement.topic
        is_essential = note["essential"] or statement.kind == "instruction"
        yield statement._replace(topic=topic, is_essential=is_essential)


def _of_its_kind(said: Statement, note: Mapping[str, Any]) -> Statement:
    if gives_value(note):
        return said.saying("add", note["subject"], note["predicate"], note["value"])
    if note["kind"] == "plan":
        booked = said._replace(kind="plan", topic="plan", subject=note["speaker"], is_booked=True)
        return booked._replace(value=note["value"], when=note["due"])
    if note["kind"] == "quotation":
        return said
    return said._replace(kind="request" if note["kind"] == "request" else "correction", op="end")
