"""Recognise a window's messages among those recorded, even when they are resent with new ids."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import takewhile
from typing import Any

from langchain_core.messages import BaseMessage

from everwhen import Event, Memory
from everwhen_langchain.messages import as_records

Record = Mapping[str, Any]

ENDS_TURN = "ends_turn"
# How far to read beyond the window's length: failed attempts and parallel runs lie in between.
_SLACK = 100


class Transcript:
    """The newest recorded messages of a thread, beside the messages that the agent holds."""

    def __init__(self, memory: Memory, session: str | None, window: Sequence[BaseMessage]) -> None:
        recent = memory.events(
            kind="message", session=session, current=True, last=len(window) + _SLACK
        )
        self._events = [event for event in recent if event.session == session]
        self._by_key = {event.key: event for event in self._events if event.key}
        self._window_ids = {message.id for message in window if message.id}
        self._redact = cache(memory.redact)

    def keyed(self, record: Record) -> Event | None:
        """The event that was recorded under this message's id."""
        return self._by_key.get(record.get("id", ""))

    def questions(self) -> list[Event]:
        """What the user said, oldest first."""
        return [event for event in self._events if event.role == "user"]

    def unclaimed(self, events: Iterable[Event]) -> list[Event]:
        """Those that no message of the window stands for by its id."""
        return [event for event in events if event.key not in self._window_ids]

    def replies_to(self, question: Event) -> list[Event]:
        """What followed a question, up to the user's next message."""
        later = (event for event in self._events if event.seq > question.seq)
        return list(takewhile(lambda event: event.role != "user", later))

    def answered(self, question: Event) -> bool:
        """Whether the question's run came to its end, rather than failing on the way."""
        return any(
            event.metadata.get(ENDS_TURN)
            or (event.role == "assistant" and not event.data.get("tool_calls"))
            for event in self.replies_to(question)
        )

    def event_ids(self, messages: Sequence[BaseMessage]) -> set[str]:
        """The ids of the events that these messages stand for, by id or by what they say."""
        records = as_records(messages, ignored=())
        resent = [record for record in records if not self.keyed(record)]
        return {event.id for event in map(self.keyed, records) if event} | {
            event.id for event in self._events if any(self.same(event, each) for each in resent)
        }

    def same(self, event: Event, record: Record) -> bool:
        """Whether recording `record` would give the content that `event` has."""
        if event.role != record["role"]:
            return False
        stored = _texts(event.data.get("content", event.text), event.data.get("tool_calls", []))
        given = _texts(record.get("content"), record.get("tool_calls", []))
        return stored == given or stored == [self._redact(text).strip() for text in given]


def _texts(content: str | None, calls: Iterable[Record]) -> list[str]:
    return [content or "", *(call[part] for call in calls for part in ("name", "arguments"))]
