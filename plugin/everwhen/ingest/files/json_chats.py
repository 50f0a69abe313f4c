"""Find the conversations in JSON, whichever program wrote it."""

import itertools
from collections.abc import Iterator
from typing import Any

from everwhen.ingest.files import chatgpt, claude, langchain
from everwhen.ingest.files.fields import Fields, read_record
from everwhen.ingest.files.json_values import json_values
from everwhen.ingest.files.names import ROLE, SESSION, TIME, plain, text_names
from everwhen.ingest.files.turns import BadFileError, Turn, shown

_LISTS = (
    "messages chatmessages conversations conversation turns history chathistory chat chats "
    "sessions threads dialog dialogue transcript contents data items records rows results"
).split()
_DEEPEST = 8


def read_json(text: str) -> Iterator[Turn]:
    """The turns of a JSON or JSON Lines file."""
    walk = _Walk()
    for place, array, value in json_values(text):
        yield from walk.turns(value, place, -array, None, 0)


class _Walk:
    """Goes down through lists and wrappers, and numbers the conversations that have no name."""

    def __init__(self) -> None:
        self._numbers = itertools.count(1)

    def turns(
        self, value: Any, place: str, chat: str | int, when: object, depth: int
    ) -> Iterator[Turn]:
        if isinstance(value, list) and depth < _DEEPEST:
            chat = chat if isinstance(chat, str) else next(self._numbers)
            for number, item in enumerate(value, 1):
                yield from self.turns(item, f"{place}, item {number}", chat, when, depth + 1)
        elif not isinstance(value, dict) or depth >= _DEEPEST:
            raise BadFileError(
                f'{shown(value)} is not a chat message like {{"role": "user", "content": "Hi"}}.',
                place,
            )
        elif chatgpt.is_conversation(value):
            yield from chatgpt.read_conversation(value, place, next(self._numbers))
        elif claude.is_conversation(value):
            yield from claude.read_conversation(value, place, next(self._numbers))
        elif value:
            yield from self._object(_flattened(value), place, chat, when, depth)

    def _object(
        self, record: dict[str, Any], place: str, chat: str | int, when: object, depth: int
    ) -> Iterator[Turn]:
        fields = Fields(record, place)
        has_text = bool(text_names(fields.left))
        held = None if has_text and fields.has(ROLE) else _held(fields, has_text)
        if held is not None:
            chat = fields.label([*SESSION, "id", "uuid"]) or chat
            yield from self.turns(held, place, chat, fields.label(TIME) or when, depth + 1)
        elif not has_text and all(map(_is_list_of_objects, record.values())):
            for name, messages in record.items():
                yield from self.turns(messages, f"{place}, {shown(name)}", name, when, depth + 1)
        else:
            yield from read_record(fields, chat, when)


def _held(fields: Fields, has_text: bool) -> Any:
    """What a wrapper such as {"id": ..., "messages": [...]} holds."""
    for name in _LISTS:
        value = fields.left.get(name, ("", None))[1]
        if (value and _is_list_of_objects(value)) if has_text else isinstance(value, list | dict):
            return fields.left.pop(name)[1]
    return None


def _is_list_of_objects(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict) for item in value)


def _flattened(record: dict[str, Any]) -> dict[str, Any]:
    """Logs often wrap a message: {"timestamp": ..., "message": {"role": ..., "content": ...}}."""
    for name, inner in record.items():
        if isinstance(inner, dict) and plain(name) == "message":
            outer = {key: value for key, value in record.items() if key != name}
            return outer | langchain.unwrapped(inner)
    return langchain.unwrapped(record)
