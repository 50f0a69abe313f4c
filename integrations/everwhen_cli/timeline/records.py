"""Gather what a scope was told: messages, stated facts, documents and items."""

from collections.abc import Collection
from datetime import datetime, timedelta
from typing import Any

from everwhen import Event, Memory
from everwhen_cli import terminal
from everwhen_cli.timeline.commands import quoted
from everwhen_cli.timeline.local_time import LocalTime

_PAUSE = timedelta(minutes=30)  # As for `Memory.sessions`, which leaves out what is withheld.
_AUTHORS = {"fact": "stated exactly", "document": "document", "item": "item"}


def told_by(memory: Memory, then: datetime | None) -> list[Event]:
    """The records that there were at a time, or that there are, oldest first."""
    events = [one for one in memory.events(current=True) if one.kind in ("message", *_AUTHORS)]
    if then is not None:
        versions = (one for one in memory.events(kind="document") if one.at <= then)
        events = [one for one in events if one.kind != "document" and one.at <= then]
        events += {one.source: one for one in versions}.values()
    return sorted(events, key=lambda one: (one.at, one.seq))


def record(event: Event, local: LocalTime, withheld: Collection[str]) -> dict[str, Any]:
    """An event, whole. An item's value is stored unredacted, so only its text is given."""
    is_document = event.kind == "document"
    return {
        "id": event.id,
        "kind": event.kind,
        "at": terminal.moment(local.of(event.at)),
        "role": event.role,
        "author": _AUTHORS.get(event.kind) or event.speaker or event.role,
        "name": event.source if is_document else event.key,
        "erasing": f"--document={quoted(event.source or '')}" if is_document else event.id,
        "text": event.text,
        "withheld": event.id in withheld,
    }


def conversations(messages: list[Event], local: LocalTime) -> list[dict[str, Any]]:
    """Oldest first. A named session is one, and messages without a session part at each pause."""
    talks: list[list[Event]] = []
    going: dict[str | None, list[Event]] = {}
    for message in messages:
        talk = going.get(message.session)
        if talk is None or (message.session is None and message.at - talk[-1].at > _PAUSE):
            talk = going[message.session] = []
            talks.append(talk)
        talk.append(message)
    return [_conversation(talk, local) for talk in talks]


def _conversation(messages: list[Event], local: LocalTime) -> dict[str, Any]:
    name = messages[0].session
    return {
        "name": name,
        "erasing": None if name is None else f"--session={quoted(name)}",
        "start": terminal.moment(local.of(messages[0].at)),
        "messages": [one.id for one in messages],
    }
