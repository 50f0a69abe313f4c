"""Cut an event into the passages that can be recalled, and the claims that it makes."""

from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from everwhen.log.payloads import fact_text
from everwhen.model.events import Event
from everwhen.model.times import FOREVER, to_micros
from everwhen.text.chunks import Chunk, split_document
from everwhen.text.echoes import without_echoes
from everwhen.text.english.statements import find_statements

SHORT_REPLY = 300  # Characters. Longer assistant and tool text is most of a chat, and costs most.


class Claim(NamedTuple):
    """What an event says about a fact. If it was read from a message, `said` is that one's time.

    `op` is set, add or end; or void (the value was never true), doubt (it may have changed, and
    `value` has the words that say so) or retract (`subject` is an event's id). `span` is its place
    in its event, by which a retraction names it. `instead_of` is the value that it puts right, or
    the only one that it doubts.
    """

    op: str
    subject: str
    predicate: str
    value: str | None
    start: int
    end: int = FOREVER
    pinned: bool = False
    said: int | None = None
    span: tuple[int, int] = (0, 1)
    instead_of: str | None = None

    @property
    def states(self) -> bool:
        """Whether it gives a value."""
        return self.op in ("set", "add")


class Passage(NamedTuple):
    """One recallable part of an event. `text` is what is indexed.

    `span` is a chunk's offsets and lines, or an observation's place in its event. `turn` is the
    message that a distilled passage cites, and `title` a chunk's headings and table header.
    """

    kind: str
    text: str
    at: int
    claim: Claim | None = None
    span: tuple[int, ...] = ()
    turn: str | None = None
    title: str | None = None


def passages(event: Event) -> list[Passage]:
    """An event's passages. Their order gives each its part number."""
    at = to_micros(event.at)
    if event.kind == "message":
        text = without_echoes(event.text)
        spoken = as_spoken(event.speaker, text)
        return [Passage("message", spoken, at), *map(fact_passage, _extracted(event, text, at))]
    if event.kind == "document":
        return [_chunk(event.text, chunk, at) for chunk in split_document(event.text)]
    if event.kind == "fact":
        data = event.data
        end = _micros(data["valid_to"]) if data["valid_to"] else FOREVER
        stated = (data["op"], data["subject"], data["predicate"], data["value"])
        return [fact_passage(Claim(*stated, at, end, data["pinned"]))]
    if event.kind == "retraction":
        places = event.data["of"]
        return [
            fact_passage(Claim("retract", id_, "", None, at, span=(a, b))) for id_, a, b in places
        ]
    if event.kind == "distilled":
        return _distilled(event)
    return [Passage("item", event.text, at)] if event.kind == "item" and event.text else []


def as_spoken(speaker: str | None, text: str) -> str:
    """A message as it is indexed."""
    return f"{speaker}: {text}" if speaker and text else text


def is_encoded(event: Event, passage: Passage, everything: bool) -> bool:
    """Whether a passage gets a vector."""
    if passage.claim is not None:
        return passage.claim.states
    by_machine = passage.kind == "message" and event.role != "user"
    return bool(passage.text) and (everything or not by_machine or len(event.text) <= SHORT_REPLY)


def _chunk(text: str, chunk: Chunk, at: int) -> Passage:
    title = "\n".join(filter(None, (chunk.heading, chunk.header)))
    titled = f"{title}\n{text[chunk.start : chunk.end]}".lstrip("\n")
    return Passage("document", titled, at, span=chunk[:4], title=title or None)


def _extracted(event: Event, text: str, at: int) -> Iterator[Claim]:
    subject = event.speaker or "user"
    for op, predicate, value, since in (
        find_statements(text, event.at) if event.role == "user" else ()
    ):
        place = text.find(value or "\0")
        span = (place, place + len(value or "")) if place >= 0 else (0, len(text))
        start = to_micros(since) if since else at
        yield Claim(op, subject, predicate, value, start, said=at, span=span)


def _distilled(event: Event) -> list[Passage]:
    found = [
        Passage("observation", note["text"], _micros(note["at"]), None, (number,), note["turns"][0])
        for number, note in enumerate(event.data["observations"])
    ]
    for number, fact in enumerate(event.data["facts"]):
        stated = (fact["op"], fact["subject"], fact["predicate"], fact["value"])
        claim = Claim(
            *stated, _micros(fact["at"]), said=_micros(fact["said"]), span=(number, number + 1)
        )
        found.append(fact_passage(claim)._replace(turn=fact["turns"][0]))
    return found


def fact_passage(claim: Claim) -> Passage:
    """A claim as a line of text."""
    text = fact_text(claim.subject, claim.predicate, claim.value or "")
    return Passage("fact", text, claim.start, claim)


def _micros(iso: str) -> int:
    return to_micros(datetime.fromisoformat(iso))
