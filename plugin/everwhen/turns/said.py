"""Read a list of messages as what each author said, and find its newest turn."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from everwhen.ingest.shapes import Message, plain_messages
from everwhen.model.errors import InvalidArgumentError
from everwhen.turns.content import own_fields
from everwhen.turns.echoes import without_additions, without_memories


@dataclass(frozen=True, eq=False)
class Said:
    """One author's part of a message. The log keeps it as one event."""

    plain: Message
    place: int  # Of its message, in the list that was given.
    is_notice: bool = False
    left_out: Counter[str] = field(default_factory=Counter)

    @property
    def role(self) -> str:
        """One of user, assistant and tool."""
        return str(self.plain["role"])

    @property
    def text(self) -> str:
        """Its words."""
        return str(self.plain["content"])

    @property
    def key(self) -> str | None:
        """Its id, if the caller gave it one."""
        return None if self.plain.get("id") is None else str(self.plain["id"])

    @property
    def calls(self) -> list[dict[str, Any]]:
        """The tool calls that it makes."""
        return list(self.plain.get("tool_calls", ()))

    @property
    def is_question(self) -> bool:
        """Whether the user said it."""
        return self.role == "user" and not self.is_notice

    @property
    def is_answer(self) -> bool:
        """Whether it is the assistant's, and waits for no tool."""
        return self.role == "assistant" and not self.calls

    def moved_to(self, place: int) -> "Said":
        """The same, at another place."""
        return Said(self.plain, place, self.is_notice, self.left_out)


class Reader:
    """Reads lists of messages. A turn shows the same history several times, and it is read once."""

    def __init__(self) -> None:
        # By the identity of a message: its fields at the time, and what they said.
        self._known: dict[int, tuple[Mapping[str, Any], list[Said]]] = {}

    def read(self, messages: Iterable[object]) -> list[Said]:
        """What the messages say, less instructions and any remembered text that has come back."""
        window: list[Said] = []
        known: dict[int, tuple[Mapping[str, Any], list[Said]]] = {}
        for place, message in enumerate(messages):
            fields = own_fields(message)
            before, parts = self._known.get(id(message), (None, []))
            if before != fields:
                parts = _parts(message, place)
            # A list may be changed in place, which a shallow copy would not show.
            if isinstance(fields.get("content"), str) and not fields.get("tool_calls"):
                known[id(message)] = (dict(fields), parts)
            window += [one if one.place == place else one.moved_to(place) for one in parts]
        self._known = known
        return window


def listed(messages: object, label: str = "messages") -> list[Any]:
    """The argument as a list. A string is one message of the user's."""
    if isinstance(messages, str):
        return [{"role": "user", "content": messages}]
    if not isinstance(messages, Sequence):
        raise InvalidArgumentError(
            f"{label} must be a list of messages, not {type(messages).__name__}."
        )
    return [
        dict(one) if isinstance(one, Mapping) and not isinstance(one, dict) else one
        for one in messages
    ]


def questions(window: Iterable[Said]) -> list[Said]:
    """What the user said."""
    return [said for said in window if said.is_question]


def turn_start(window: Sequence[Said]) -> int:
    """Where the newest turn starts: the user's latest messages, and all that followed them."""
    start = next((i for i in reversed(range(len(window))) if _opens_turn(window, i)), 0)
    while start and _leads_up(window[start - 1], window[start]):
        start -= 1
    return start


def arguments_of(call: Mapping[str, Any]) -> object:
    """A call's arguments, decoded if they came as JSON text."""
    arguments = call["arguments"] or {}
    try:
        return json.loads(arguments) if isinstance(arguments, str) else arguments
    except (ValueError, RecursionError):
        return arguments


def _parts(message: object, place: int) -> list[Said]:
    left_out: Counter[str] = Counter()
    is_notice = bool(own_fields(message).get("notice"))
    parts = []
    for plain in plain_messages(message, left_out):
        clean = without_additions if plain["role"] == "user" else without_memories
        said = Said(
            plain | {"content": clean(plain["content"]).strip()}, place, is_notice, left_out
        )
        is_blank_reply = said.role == "assistant" and not (said.text or said.calls)
        if said.role != "system" and not is_blank_reply:
            parts.append(said)
    return parts


def _opens_turn(window: Sequence[Said], index: int) -> bool:
    said = window[index]
    # A notice, such as "the background task finished", opens a turn only after an answer.
    return said.is_question or (said.role == "user" and index > 0 and window[index - 1].is_answer)


def _leads_up(said: Said, following: Said) -> bool:
    # An attachment is read as a tool's part of the user's own message.
    return said.role == "user" or said.place == following.place
