"""Recognise a window's messages among those recorded, even when they are resent with new ids."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import takewhile

from langchain_core.messages import BaseMessage

from everwhen import Event, Memory
from everwhen_langchain.messages import answered_calls, calls_of, recordable, role_of, text_of

ENDS_TURN = "ends_turn"
DELEGATED = "delegated"
# How far to read beyond the window's length: failed attempts and parallel runs lie in between.
_SLACK = 100


@dataclass(eq=False)
class Recorded:
    """One message. Attachments and tools' results in it are events of their own, beside `main`."""

    main: Event
    events: list[Event]

    @property
    def text(self) -> str:
        """Its author's words."""
        own = (one for one in self.events if one.role == self.main.role)
        return "\n".join(filter(None, (one.data.get("content", one.text) for one in own)))

    @property
    def calls(self) -> list[str]:
        """The tool calls that it makes, written out."""
        made = (call for one in self.events for call in one.data.get("tool_calls", ()))
        return [f"{call['name']} {call['arguments']}" for call in made]


class Transcript:
    """The newest recorded messages of a thread, beside the messages that the agent holds."""

    def __init__(self, memory: Memory, session: str | None, window: Sequence[BaseMessage]) -> None:
        self._recorded: dict[str, Recorded] = {}  # By key, or by id if there is none.
        self._window_ids = {message.id for message in window if message.id}
        self._redact = cache(memory.redact)
        recent = memory.events(
            kind="message", session=session, current=True, last=len(window) + _SLACK
        )
        self.extend([event for event in recent if event.session == session])

    def extend(self, events: Sequence[Event]) -> None:
        """Take in events of the thread."""
        new = {event.key or event.id: Recorded(event, [event]) for event in events}
        for key, part in list(new.items()):
            # The further parts of a message have its key with a number, and are written with it.
            base, _, number = key.rpartition(":")
            whole = new.get(base) if number.isdigit() else None
            if whole and whole.main.recorded_at == part.main.recorded_at:
                whole.events = sorted([*whole.events, new.pop(key).main], key=lambda one: one.seq)
        self._recorded |= new

    def keyed(self, message: BaseMessage) -> Recorded | None:
        """What was recorded under this message's id."""
        return self._recorded.get(message.id or "")

    def questions(self) -> list[Recorded]:
        """What the user said, oldest first."""
        return [one for one in self._recorded.values() if one.main.role == "user"]

    def unclaimed(self, recorded: Iterable[Recorded]) -> list[Recorded]:
        """Those that no message of the window stands for by its id."""
        return [one for one in recorded if one.main.key not in self._window_ids]

    def replies_to(self, question: Recorded) -> list[Recorded]:
        """What followed a question, up to the user's next message, less the work of sub-agents."""
        later = (one for one in self._recorded.values() if one.main.seq > question.main.seq)
        replies = takewhile(lambda one: one.main.role != "user", later)
        return [one for one in replies if DELEGATED not in one.main.metadata]

    def answered(self, question: Recorded) -> bool:
        """Whether the question's run came to its end, rather than failing on the way."""
        return any(
            last.metadata.get(ENDS_TURN)
            or (last.role == "assistant" and not last.data.get("tool_calls"))
            for last in (one.events[-1] for one in self.replies_to(question))
        )

    def event_ids(self, messages: Sequence[BaseMessage]) -> set[str]:
        """The ids of the events that these messages stand for, by id or by what they say."""
        shown = {one for message in messages if (one := self.keyed(message))}
        others: dict[tuple[str | None, str], list[Recorded]] = {}
        for one in self._recorded.values():
            if one not in shown:
                for text in [one.text] if one.text else one.calls:
                    others.setdefault((one.main.role, text), []).append(one)
        resent = recordable([one for one in messages if not self.keyed(one)]) if others else []
        said = {(role_of(message), text) for message in resent for text in _marks(message)}
        unmatched = said - others.keys()
        if others.keys() - said:  # Redaction is slow, so it is the last thing to try.
            said |= {(role, self._redact(text).strip()) for role, text in unmatched}
        shown.update(one for key in said & others.keys() for one in others[key])
        return {event.id for one in shown for event in one.events}

    def same(self, recorded: Recorded, message: BaseMessage) -> bool:
        """Whether recording `message` would give what was recorded."""
        role, calls = role_of(message), _calls(message)
        if recorded.main.role != role:
            return False
        if role == "tool" and not isinstance(message.content, str):
            return recorded.main.data.get("tool_call_id") in answered_calls(message)
        if not self._is_among(text_of(message), [recorded.text]):
            return False
        # A provider's own tools are called within the content, so more may have been recorded.
        if isinstance(message.content, str) and len(calls) != len(recorded.calls):
            return False
        return all(self._is_among(call, recorded.calls) for call in calls)

    def _is_among(self, text: str, stored: Sequence[str]) -> bool:
        return text in stored or self._redact(text).strip() in stored


def _marks(message: BaseMessage) -> list[str]:
    return [text] if (text := text_of(message)) else _calls(message)


def _calls(message: BaseMessage) -> list[str]:
    return [
        f"{call['name']} {json.dumps(call['args'], ensure_ascii=False, default=str)}"
        for call in calls_of(message)
    ]
