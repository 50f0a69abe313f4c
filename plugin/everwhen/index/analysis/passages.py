"""Cut an event into the passages that can be recalled."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any, NamedTuple

from everwhen.log.payloads import fact_text
from everwhen.model.events import Event
from everwhen.model.times import to_micros
from everwhen.text.chunks import Chunk, split_document
from everwhen.text.echoes import without_echoes

SHORT_REPLY = 300  # Characters. Longer assistant and tool text is most of a chat, and costs most.


class Passage(NamedTuple):
    """One recallable part of an event. `text` is what is indexed.

    `fact` is a subject, a predicate and a value. `span` is a chunk's offsets and lines, or an
    observation's place in its event. `turn` is the message that a distilled passage cites, and
    `title` a chunk's headings and table header.
    """

    kind: str
    text: str
    at: int
    fact: tuple[str, str, str] | None = None
    span: tuple[int, ...] = ()
    turn: str | None = None
    title: str | None = None


def passages(event: Event) -> list[Passage]:
    """An event's passages. Their order gives each its part number."""
    at = to_micros(event.at)
    if event.kind == "message":
        return [Passage("message", as_spoken(event.speaker, without_echoes(event.text)), at)]
    if event.kind == "document":
        return [_chunk(event.text, chunk, at) for chunk in split_document(event.text)]
    if event.kind == "fact":
        return [_stated(event.data, at)]
    if event.kind == "distilled":
        return _distilled(event)
    return [Passage("item", event.text, at)] if event.kind == "item" and event.text else []


def as_spoken(speaker: str | None, text: str) -> str:
    """A message as it is indexed."""
    return f"{speaker}: {text}" if speaker and text else text


def is_encoded(event: Event, passage: Passage, everything: bool) -> bool:
    """Whether a passage gets a vector."""
    by_machine = passage.kind == "message" and event.role != "user"
    return bool(passage.text) and (everything or not by_machine or len(event.text) <= SHORT_REPLY)


def _chunk(text: str, chunk: Chunk, at: int) -> Passage:
    title = "\n".join(filter(None, (chunk.heading, chunk.header)))
    titled = f"{title}\n{text[chunk.start : chunk.end]}".lstrip("\n")
    return Passage("document", titled, at, span=chunk[:4], title=title or None)


def _distilled(event: Event) -> list[Passage]:
    found = [
        Passage("observation", note["text"], _micros(note["at"]), None, (number,), note["turns"][0])
        for number, note in enumerate(event.data["observations"])
    ]
    for fact in event.data["facts"]:
        found.append(_stated(fact, _micros(fact["at"]))._replace(turn=fact["turns"][0]))
    for note in filter(gives_value, event.data.get("statements", ())):
        fact = (note["subject"], note["predicate"], note["value"])
        found.append(fact_passage(*fact, _micros(note["said"]))._replace(turn=note["turn"]))
    # An answer with no fact in it still says that its turns have been read.
    return (
        [*found, Passage("fact", "", to_micros(event.at))] if "statements" in event.data else found
    )


def gives_value(note: Mapping[str, Any]) -> bool:
    """Whether one of a distiller's statements is a fact or an instruction, and so has a passage."""
    return "predicate" in note


def _stated(fact: Mapping[str, Any], at: int) -> Passage:
    """The end of a fact has nothing to be found by."""
    if fact["op"] == "end":
        return Passage("fact", "", at)
    return fact_passage(fact["subject"], fact["predicate"], fact["value"], at)


def fact_passage(subject: str, predicate: str, value: str, at: int) -> Passage:
    """A fact as a line of text."""
    return Passage("fact", fact_text(subject, predicate, value), at, (subject, predicate, value))


def _micros(iso: str) -> int:
    return to_micros(datetime.fromisoformat(iso))
