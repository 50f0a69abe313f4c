"""Find the conversations in JSON, whichever program wrote it."""

import itertools
from collections.abc import Iterable, Iterator
from typing import Any

from everwhen.ingest.files.fields import Fields, read_record
from everwhen.ingest.files.formats import (
    chatgpt,
    claude,
    langchain,
    llamaindex,
    mem0,
    messenger,
    slack,
    telegram,
)
from everwhen.ingest.files.json_values import json_values
from everwhen.ingest.files.names import ROLE, SESSION, TIME, plain, text_names
from everwhen.ingest.files.turns import (
    BadFileError,
    LeftOut,
    Origin,
    Read,
    Turn,
    as_object,
    objects,
    shown,
)
from everwhen.ingest.shapes import is_item

_LISTS = (
    "messages chatmessages conversations conversation turns history chathistory chat chats "
    "sessions threads dialog dialogue transcript contents data items records rows results memories"
).split()
_DEEPEST = 8
_MOST_EMPTY = 20_000
_UNREADABLE = LeftOut("unreadable message")


def read_json(text: str, origin: Origin) -> Iterator[Read]:
    """The turns of a JSON or JSON Lines file."""
    walk = _Walk(origin)
    for place, array, value in json_values(text):
        yield from walk.turns(value, place, -array, None, 0)


class _Walk:
    """Goes down through lists and wrappers, and numbers the conversations that have no name."""

    def __init__(self, origin: Origin) -> None:
        self._origin = origin
        self._numbers = itertools.count(1)
        self._empty = 0

    def turns(
        self, value: Any, place: str, chat: str | int, when: object, depth: int
    ) -> Iterator[Read]:
        """What a value holds. A long run of values that hold nothing is refused."""
        self._empty += 1
        if self._empty > _MOST_EMPTY:
            raise BadFileError(
                f"{_MOST_EMPTY:,} values in a row hold no message. Take them out.", place
            )
        for read in self._turns(value, place, chat, when, depth):
            if read != _UNREADABLE:
                self._empty = 0
            yield read

    def _turns(
        self, value: Any, place: str, chat: str | int, when: object, depth: int
    ) -> Iterator[Read]:
        if isinstance(value, list) and depth < _DEEPEST:
            chat = chat if isinstance(chat, str) else next(self._numbers)
            for number, item in enumerate(value, 1):
                yield from self.turns(item, f"{place}, item {number}", chat, when, depth + 1)
        elif value is None:
            yield _UNREADABLE
        elif isinstance(value, str) and value.startswith('{"store"') and not depth:
            # Older releases of LlamaIndex encode their JSON twice.
            yield from read_json(value, self._origin)
        elif not isinstance(value, dict) or depth >= _DEEPEST:
            raise BadFileError(
                f'{shown(value)} is not a chat message like {{"role": "user", "content": "Hi"}}.',
                place,
            )
        elif (known := self._known(value, place, chat, when)) is not None:
            yield from _labelled(known, Fields(value, place))
        elif value:
            yield from self._object(_flattened(value), place, chat, when, depth)

    def _known(
        self, record: dict[str, Any], place: str, chat: str | int, when: object
    ) -> Iterable[Read] | None:
        """What the reader of the program that wrote this object makes of it."""
        if chatgpt.is_conversation(record):
            return chatgpt.read_conversation(record, place, next(self._numbers))
        if claude.is_conversation(record):
            return claude.read_conversation(record, place, next(self._numbers))
        if messenger.is_thread(record):
            return messenger.read_thread(record, place, next(self._numbers))
        if telegram.is_export(record):
            return telegram.read_export(record, place)
        if llamaindex.is_store(record):
            return llamaindex.read_store(record, place)
        if slack.is_message(record):
            return [slack.read_message(record, place, chat, self._origin)]
        if mem0.is_memory(record):
            return [mem0.read_memory(record, place)]
        if is_item(record):
            fields = Fields(record, place)
            chat, when = fields.label(SESSION) or chat, fields.label(TIME) or when
            return [Turn(place, record, chat, fields.label(["id"]), when)]
        if _is_bare_content(record):
            role = {"role": "user"}  # What the first releases took all such content for.
            return [Turn(place, {"parts": record["parts"]}, chat, None, when, former=role)]
        return None

    def _object(
        self, record: dict[str, Any], place: str, chat: str | int, when: object, depth: int
    ) -> Iterator[Read]:
        fields = Fields(record, place)
        has_text = bool(text_names(fields.left))
        held = [] if has_text and fields.has(ROLE) else _held(fields, has_text)
        if held:
            labels = Fields(record, place)
            chat, when = fields.label([*SESSION, "id", "uuid"]) or chat, fields.label(TIME) or when
            yield from _labelled(self.turns(held[0], place, chat, when, depth + 1), labels)
            for _, other in fields.left.values():
                if other and _is_list_of_objects(other):
                    yield LeftOut("list beside the messages")
        elif not has_text and all(map(_is_list_of_objects, record.values())):
            for name, messages in record.items():
                yield from self.turns(messages, f"{place}, {shown(name)}", name, when, depth + 1)
        elif "additional_kwargs" in record and fields.has(ROLE):
            # LlamaIndex keeps a call's id among these.
            extra = as_object(record["additional_kwargs"])
            kept = {name: extra[name] for name in ("tool_calls", "tool_call_id") if name in extra}
            yield from read_record(Fields(kept | record, place), chat, when)
        else:
            yield from read_record(fields, chat, when)


def _is_bare_content(record: dict[str, Any]) -> bool:
    """Gemini's content with no role, whose parts say whose it is."""
    has_no_role = record.keys() <= {"parts", "role"} and not record.get("role")
    return has_no_role and isinstance(record.get("parts"), list)


def _labelled(reads: Iterable[Read], fields: Fields) -> Iterator[Read]:
    """A wrapper's fields, such as its user's id, hold for all that is in it."""
    labels = fields.labels()
    for read in reads:
        if labels and isinstance(read, Turn):
            read.labels = {**labels, **read.labels}
        yield read


def _held(fields: Fields, has_text: bool) -> list[Any]:
    """What a wrapper such as {"id": ..., "messages": [...]} holds, if this is one."""
    steps = objects(fields.left.get("steps", ("", None))[1])
    if any(step.get("type") in ("user_input", "model_output") and is_item(step) for step in steps):
        return [fields.left.pop("steps")[1]]  # One of Gemini's interactions.
    for name in _LISTS:
        value = fields.left.get(name, ("", None))[1]
        if (value and _is_list_of_objects(value)) if has_text else isinstance(value, list | dict):
            return [fields.left.pop(name)[1]]
    return []


def _is_list_of_objects(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict) for item in value)


def _flattened(record: dict[str, Any]) -> dict[str, Any]:
    """Logs often wrap a message: {"timestamp": ..., "message": {"role": ..., "content": ...}}."""
    for name, inner in record.items():
        if isinstance(inner, dict) and plain(name) == "message":
            outer = {key: value for key, value in record.items() if key != name}
            return outer | langchain.unwrapped(inner)
    return langchain.unwrapped(record)
