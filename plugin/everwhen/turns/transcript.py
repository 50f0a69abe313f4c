"""Recognise a window's messages among those recorded, even when they are resent with new ids."""

import json
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import takewhile
from typing import Any

from everwhen.memory import Memory
from everwhen.model.events import Event
from everwhen.turns.said import Said, arguments_of

# In an event's metadata.
ENDS_TURN = "ends_turn"
DELEGATED = "delegated"
ABANDONED = "abandoned"

# How far to read beyond the window's length: failed attempts and parallel runs lie in between.
_SLACK = 100


class Transcript:
    """The newest recorded messages of a session, beside the messages that the caller holds."""

    def __init__(self, memory: Memory, session: str | None, window: Sequence[Said]) -> None:
        self._latest: dict[str, Event] = {}  # By key, in the order in which each was first said.
        self._abandoned: set[str] = set()
        self._window_keys = {said.key for said in window if said.key}
        self._redact = cache(memory.redact)
        recent = memory.events(kind="message", session=session, last=len(window) + _SLACK)
        self.extend(event for event in recent if event.session == session)

    def extend(self, events: Iterable[Event]) -> None:
        """Take in events of the session."""
        for event in events:
            name = event.key or event.id
            if ABANDONED in event.metadata:
                self._abandoned.add(name)
            else:
                self._abandoned.discard(name)
                self._latest[name] = event

    def current(self) -> list[Event]:
        """The messages, oldest first, less those of abandoned branches."""
        return [event for name, event in self._latest.items() if name not in self._abandoned]

    def abandoned(self) -> list[Event]:
        """The messages of abandoned branches, as they were said."""
        return [event for name, event in self._latest.items() if name in self._abandoned]

    def keyed(self, said: Said) -> Event | None:
        """What is recorded under a message's id."""
        return None if said.key in self._abandoned else self._latest.get(said.key or "")

    def questions(self) -> list[Event]:
        """What the user said, oldest first."""
        return [event for event in self.current() if event.role == "user"]

    def unclaimed(self, events: Iterable[Event]) -> list[Event]:
        """Those that no message of the window stands for by its id."""
        return [event for event in events if event.key not in self._window_keys]

    def after(self, event: Event) -> list[Event]:
        """All that followed a message."""
        current = self.current()
        return current[[one.id for one in current].index(event.id) + 1 :]

    def replies_to(self, question: Event) -> list[Event]:
        """What followed a question, up to the user's next message."""
        return list(takewhile(lambda event: event.role != "user", self.after(question)))

    def is_answered(self, question: Event) -> bool:
        """Whether the question's run came to its end, rather than failing on the way."""
        return any(
            reply.metadata.get(ENDS_TURN)
            or (reply.role == "assistant" and not reply.data.get("tool_calls"))
            for reply in self.replies_to(question)
            if DELEGATED not in reply.metadata
        )

    def shown_in(self, window: Sequence[Said], events: Iterable[Event]) -> list[Event]:
        """Those of the events that a window holds, by id or by what they say."""
        keys = {said.key for said in window if said.key}
        shown: list[Event] = []
        others: list[Event] = []
        for event in events:
            (shown if event.key in keys else others).append(event)
        resent = [said for said in window if not self.keyed(said)] if others else []
        marks = {(said.role, _mark(said.text, said.calls)) for said in resent}
        wanted = set(map(_event_mark, others))
        if wanted - marks:  # Redaction is slow, so it is the last thing to try.
            marks |= {(role, self._redact(text).strip()) for role, text in marks - wanted}
        return shown + [event for event in others if _event_mark(event) in marks]

    def is_same(self, event: Event, said: Said) -> bool:
        """Whether recording `said` would give what was recorded."""
        stored = _written(words_of(event), event.data.get("tool_calls", ()))
        given = _written(said.text, said.calls)
        return (
            event.role == said.role
            and len(stored) == len(given)
            and all(
                text == kept or self._redact(text).strip() == kept
                for text, kept in zip(given, stored, strict=True)
            )
        )


def words_of(event: Event) -> str:
    """A message's own words, without the calls that its `text` spells out."""
    return str(event.data.get("content", event.text) or "")


def _written(text: str, calls: Iterable[Mapping[str, Any]]) -> list[str]:
    return [
        text,
        *(
            f"{call['name']} {json.dumps(arguments_of(call), ensure_ascii=False, default=str)}"
            for call in calls
        ),
    ]


def _mark(text: str, calls: Iterable[Mapping[str, Any]]) -> str:
    return text or "\n".join(_written(text, calls)).strip()


def _event_mark(event: Event) -> tuple[str, str]:
    return event.role or "", _mark(words_of(event), event.data.get("tool_calls", ()))
