"""Read what a model saved with its `remember` tool. All of a note is lasting, and none an order."""

import re
from collections.abc import Sequence

from everwhen.model.events import NOTE, Event
from everwhen.reading.merging import numbered
from everwhen.reading.message import Message
from everwhen.reading.model.pairs import as_later
from everwhen.reading.statement import Span, Statement, overlap
from everwhen.text.sentences import split_sentences

_THE_USER = re.compile(r"\b(?:the |^)user(['’]s| is| has)?\b", re.I)
_AS_SPEAKER = {"": "I", " is": "I am", " has": "I have"}


def is_note(event: Event) -> bool:
    """Whether a model saved it on purpose."""
    return event.kind == "message" and event.role == "assistant" and NOTE in event.metadata


def in_first_person(event: Event) -> Message:
    """As the user would say it, since that is what the readers know. No word changes its place."""

    def as_speaker(found: re.Match[str]) -> str:
        return _AS_SPEAKER.get((found[1] or "").lower(), "my").rjust(len(found[0]))

    message = Message(event)
    message.text = _THE_USER.sub(as_speaker, message.text)
    return message


def as_noted(
    event: Event, read: Sequence[Statement], gists: Sequence[tuple[Span, bytes]] = ()
) -> list[Statement]:
    """The facts and plans that were read in a note, and its other sentences as quotations."""
    note, found = Message(event), []
    for span in split_sentences(note.text):
        inside = [one for one in read if overlap(one.span, span)]
        quoted = note.quotation(span, span)._replace(clause=note.text[slice(*span)].rstrip("."))
        for one in inside:
            is_essential = quoted.is_essential or one.is_essential
            topic = quoted.topic if one.topic in ("instruction", "plan") else one.topic
            quoted = quoted._replace(topic=topic, is_essential=is_essential, fades=one.fades)
        gist = next((one for place, one in gists if overlap(place, span)), b"")
        kept = [one for one in inside if one.kind in ("fact", "plan")] or [quoted]
        news = as_later(note.text, span) if gist else ""
        found += [
            one._replace(
                origin="assistant",
                text=quoted.text,
                text_start=span[0],
                clause=quoted.clause,
                gist=gist,
                news=news if one is kept[-1] else "",
                corrects=False,
            )
            for one in kept
        ]
    return numbered(found)
