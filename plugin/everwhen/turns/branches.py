"""Tell which recorded turns a conversation has left, and which it has gone back to.

An abandoned message is revised to a marker. So nothing is erased, and a later revision brings it
back.
"""

from collections.abc import Iterable, Sequence
from itertools import dropwhile
from typing import Literal

from everwhen.ingest.shapes import Message
from everwhen.model.events import Event
from everwhen.turns.said import Said, questions
from everwhen.turns.transcript import ABANDONED, Transcript, words_of

History = Literal["recent", "whole", "partial"]


def left_turns(
    transcript: Transcript, earlier: Sequence[Said], attempt: Event | None, history: History
) -> list[Event]:
    """The recorded turns that came after the point from which the conversation now goes on.

    `earlier` is what comes before the newest question, and `attempt` that question's own event.
    """
    has_earlier_turns = any(said.role == "user" for said in earlier)
    if history == "partial" or (history == "recent" and not has_earlier_turns):
        return []
    if fork := attempt or _last_held(transcript, earlier):
        later = transcript.after(fork)
    else:
        later = [] if has_earlier_turns else transcript.current()
    if (first := next((event for event in later if event.role == "user"), None)) is None:
        return []
    # An attachment may come before its message's words, and is written with them.
    return transcript.unclaimed(dropwhile(lambda one: one.recorded_at != first.recorded_at, later))


def resumed(transcript: Transcript, window: Sequence[Said], start: int) -> list[Event]:
    """The abandoned messages that a window holds again. Its newest turn is known by ids alone."""
    if not (abandoned := transcript.abandoned()):
        return []
    keys, current = {said.key for said in window}, transcript.current()
    unknown = [said for said in window[:start] if not transcript.shown_in([said], current)]
    resent = {event.id for event in transcript.shown_in(unknown, abandoned)}
    return [event for event in abandoned if event.key in keys or event.id in resent]


def markers(events: Iterable[Event]) -> list[Message]:
    """The revisions that set these messages aside. One that has no key can't be revised."""
    # It has no words, so that no search for one finds it.
    marker = {"role": "system", "content": "…", "metadata": {ABANDONED: True}}
    return [
        marker | {"id": event.key, "at": event.at}
        for event in events
        if event.key and event.expires is None
    ]


def restored(event: Event) -> Message:
    """The revision that brings an abandoned message back as it was."""
    return {
        **event.data,
        "role": event.role,
        "content": words_of(event),
        "name": event.speaker,
        "id": event.key,
        "at": event.at,
        "metadata": event.metadata,
    }


def _last_held(transcript: Transcript, earlier: Sequence[Said]) -> Event | None:
    """The newest recorded message that the history holds. In doubt, the later one."""
    keys = {said.key for said in earlier if said.key}
    asked = [said for said in questions(earlier)[-1:] if not transcript.keyed(said)]
    for event in reversed(transcript.current()):
        if event.key in keys or any(transcript.is_same(event, said) for said in asked):
            return event
    return None
