"""Cut an event into the passages that can be recalled, and the claims that it makes."""

from datetime import datetime
from typing import NamedTuple

from everwhen.log.payloads import fact_text
from everwhen.model.events import Event
from everwhen.model.times import FOREVER, to_micros
from everwhen.text.chunks import split_document
from everwhen.text.english.statements import find_statements

SHORT_REPLY = 300  # Characters. Longer assistant and tool text is most of a chat, and costs most.


class Claim(NamedTuple):
    """What an event says about a fact. If it was read from a message, `said` is that one's time."""

    op: str
    subject: str
    predicate: str
    value: str | None
    start: int
    end: int = FOREVER
    pinned: bool = False
    said: int | None = None


class Passage(NamedTuple):
    """One recallable part of an event. `text` is what is indexed.

    `span` is a chunk's offsets and lines, or an observation's place in its event. `turn` is the
    message that a distilled passage cites.
    """

    kind: str
    text: str
    at: int
    claim: Claim | None = None
    span: tuple[int, ...] = ()
    turn: str | None = None


def passages(event: Event) -> list[Passage]:
    """An event's passages. Their order gives each its part number."""
    at = to_micros(event.at)
    if event.kind == "message":
        spoken = f"{event.speaker}: {event.text}" if event.speaker else event.text
        return [Passage("message", spoken, at), *map(_fact, _extracted(event, at))]
    if event.kind == "document":
        return [
            Passage("document", f"{title}\n{event.text[a:b]}".lstrip("\n"), at, span=(a, b, *lines))
            for a, b, *lines, title in split_document(event.text)
        ]
    if event.kind == "fact":
        data = event.data
        end = _micros(data["valid_to"]) if data["valid_to"] else FOREVER
        stated = (data["op"], data["subject"], data["predicate"], data["value"])
        return [_fact(Claim(*stated, at, end, data["pinned"]))]
    if event.kind == "distilled":
        return _distilled(event)
    return [Passage("item", event.text, at)] if event.kind == "item" and event.text else []


def is_encoded(event: Event, passage: Passage, everything: bool) -> bool:
    """Whether a passage gets a vector."""
    if passage.claim is not None:
        return passage.claim.op != "end"
    by_machine = passage.kind == "message" and event.role != "user"
    return everything or not by_machine or len(event.text) <= SHORT_REPLY


def _extracted(event: Event, at: int) -> list[Claim]:
    if event.role != "user":
        return []
    subject = event.speaker or "user"
    return [
        Claim(op, subject, predicate, value, to_micros(since) if since else at, said=at)
        for op, predicate, value, since in find_statements(event.text, event.at)
    ]


def _distilled(event: Event) -> list[Passage]:
    found = [
        Passage("observation", note["text"], _micros(note["at"]), None, (number,), note["turns"][0])
        for number, note in enumerate(event.data["observations"])
    ]
    for fact in event.data["facts"]:
        stated = (fact["op"], fact["subject"], fact["predicate"], fact["value"])
        claim = Claim(*stated, _micros(fact["at"]), said=_micros(fact["said"]))
        found.append(_fact(claim)._replace(turn=fact["turns"][0]))
    return found


def _fact(claim: Claim) -> Passage:
    text = fact_text(claim.subject, claim.predicate, claim.value or "")
    return Passage("fact", text, claim.start, claim)


def _micros(iso: str) -> int:
    return to_micros(datetime.fromisoformat(iso))
