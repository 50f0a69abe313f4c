"""Read a table's row or a JSON object as turns, by the usual names of its fields."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any

from everwhen.ingest.files.names import (
    ID,
    ROLE,
    SESSION,
    SPEAKER,
    TIME,
    pair_names,
    plain,
    role_of,
    text_names,
)
from everwhen.ingest.files.timestamps import looks_like_date
from everwhen.ingest.files.turns import BadFileError, Turn, shown

_NOTHING = {"", "null", "none", "nan", "nat", "n/a", "#n/a", "\\n"}
_NOT_KEPT = {"reasoning", "reasoningcontent", "thinking"}
# A spreadsheet or pandas writes the id 12 as 12.0 when its column has a gap.
_WHOLE_NUMBER = re.compile(r"\d++\.0")


class Fields:
    """An object's fields by plain name. Taking one removes it, so the rest can be kept."""

    def __init__(self, record: Mapping[str, Any], place: str) -> None:
        self.place = place
        self.left: dict[str, tuple[str, Any]] = {}
        for name, value in record.items():
            if self.left.setdefault(plain(name) or name, (name, value))[1] != value:
                self.left[f"{name} "] = (name, value)

    def has(self, names: Iterable[str]) -> bool:
        """Whether any of the names is there, even with a blank value."""
        return not self.left.keys().isdisjoint(names)

    def labels(self) -> dict[str, tuple[str, Any]]:
        """The fields, and those of their metadata, that might say whose the record is."""
        inner = _parsed(self.left.get("metadata", ("", None))[1])
        every = (Fields(inner, self.place).left if isinstance(inner, dict) else {}) | self.left
        return {key: pair for key, pair in every.items() if isinstance(pair[1], str | int | float)}

    def take(self, names: Iterable[str]) -> Any:
        """The first value that isn't blank."""
        for name in names:
            if name in self.left and (value := self.left.pop(name)[1]) not in (None, "", []):
                return value
        return None

    def label(self, names: Iterable[str]) -> str | None:
        """As `take`, for a name, an id or a time, where NULL and its kin mean nothing."""
        for name in names:
            if name not in self.left:
                continue
            value = self.left.pop(name)[1]
            if isinstance(value, dict):
                value = Fields(value, self.place).label(["name", "username", "role", "id", "date"])
                if value is None:
                    raise BadFileError(f"{shown(name)} must be text or a number.", self.place)
            if isinstance(value, list) and value:
                raise BadFileError(f"{shown(name)} must be one value, not a list.", self.place)
            if value != [] and (text := str(value).strip()).lower() not in _NOTHING:
                return text[:-2] if _WHOLE_NUMBER.fullmatch(text) else text
        return None


def read_record(fields: Fields, chat: str | int, when: object = None) -> list[Turn]:
    """One turn, or two for a prompt and its response. `chat` and `when` are the defaults."""
    labels, pair = fields.labels(), pair_names(fields.left)
    if pair:
        messages = [
            {"role": role, "content": _content(fields.take([name]), fields.place)}
            for role, name in zip(("user", "assistant"), pair, strict=True)
        ]
    else:
        messages = [_message(fields)]
    if not any(message["content"] or "tool_calls" in message for message in messages):
        return []
    chat, own_id, when = fields.label(SESSION) or chat, fields.label(ID), _when(fields) or when
    metadata = _metadata(fields)
    if metadata:
        messages = [{**message, "metadata": metadata} for message in messages]
    return [
        Turn(fields.place, message, chat, own_id and own_id + suffix, when, labels)
        for message, suffix in zip(messages, ("", ":reply"), strict=False)
    ]


def _message(fields: Fields) -> dict[str, Any]:
    texts = text_names(fields.left)
    is_sharegpt = texts == ["value"] and not fields.has(ROLE)
    sender = fields.left.get("from", ("", None))[1]
    if not fields.has([*texts, "toolcalls", "functioncall"]):
        names = ", ".join(shown(name) for name, _ in list(fields.left.values())[:8]) or "none"
        raise BadFileError(
            f'this is not a chat message: it has no "content" or "text". Its fields: {names}.',
            fields.place,
        )
    message: dict[str, Any] = {"content": _content(fields.take(texts), fields.place)}
    if call := fields.take(["functioncall"]):
        message["tool_calls"] = [{"function": _parsed(call)}]
    if calls := _parsed(fields.take(["toolcalls"])):
        message["tool_calls"] = calls
    if not message["content"] and "tool_calls" not in message:
        return message
    if answered := fields.label(["toolcallid"]):
        message["tool_call_id"] = answered
    message["role"], speaker = _role_and_speaker(fields)
    if is_sharegpt and speaker and message["role"] == "user" and sender == speaker:
        message["role"] = "assistant"  # ShareGPT's "from" is a role, here one that is not known.
    return {**message, "name": speaker} if speaker else message


def _content(value: Any, place: str) -> Any:
    if isinstance(value, dict):
        if "text" not in value and "parts" not in value and "type" not in value:
            raise BadFileError("the content must be text or a list of blocks.", place)
        value = value.get("parts", [value])
    return value if value is None or isinstance(value, list) else str(value).strip()


def _role_and_speaker(fields: Fields) -> tuple[str, str | None]:
    is_expected = fields.has(ROLE) or fields.has(SPEAKER)
    word = fields.label(ROLE)
    if word and not role_of(word):
        raise BadFileError(
            f"the role {shown(word)} is unknown. Use user, assistant, system or tool, and put "
            'people\'s names under "speaker".',
            fields.place,
        )
    role = role_of(word) or _role_elsewhere(fields, is_expected)
    # On a reply, "user" names whom it is for.
    speaker = fields.label(SPEAKER if role in (None, "user") else SPEAKER[: SPEAKER.index("user")])
    if not role and not speaker and (is_expected or _has_unknown_text(fields)):
        raise BadFileError(
            'the message has no role or speaker. Give it one, under "role" or "speaker".',
            fields.place,
        )
    return role or "user", speaker


def _role_elsewhere(fields: Fields, is_expected: bool) -> str | None:
    """A role under another name, such as "sender" or "type"."""
    for name, (_, value) in fields.left.items():
        if name in ("isbot", "isassistant", "isuser", "ishuman"):
            is_set = str(value).lower() in ("true", "1", "yes")
            return "assistant" if is_set == (name in ("isbot", "isassistant")) else "user"
        role = role_of(value.get("role") if isinstance(value, dict) else value)
        # Beside a speaker, "AI" under "topic" is no role.
        is_about_who = name in SPEAKER or name.endswith(("type", "role", "source"))
        if role and (is_about_who or (not is_expected and name not in SESSION)):
            del fields.left[name]
            return role
    return None


def _has_unknown_text(fields: Fields) -> bool:
    """Whether some field that isn't understood might name the speaker."""
    known = {*TIME, *SESSION, *ID, "metadata"}
    return any(
        value and isinstance(value, str) and name not in known
        for name, (_, value) in fields.left.items()
    )


def _when(fields: Fields) -> str | None:
    if not fields.has(TIME):
        for name, value in fields.left.values():
            if looks_like_date(value):
                raise BadFileError(
                    f'{shown(name)} holds a date. If it is the message\'s time, name it "timestamp"'
                    '; if not, add an empty "timestamp" beside it.',
                    fields.place,
                )
    if fields.has(["date"]) and fields.has(["time"]):
        date, time = fields.label(["date"]), fields.label(["time"])
        both = f"{date} {time}" if date and time and len(time) < 16 and ":" in time else None
        return fields.label(TIME[: TIME.index("date")]) or both or time or date
    return fields.label(TIME)


def _metadata(fields: Fields) -> dict[str, Any]:
    given = _parsed(fields.take(["metadata"]))
    rest = {
        name: value
        for key, (name, value) in fields.left.items()
        if isinstance(value, str | int | float) and value != "" and key not in _NOT_KEPT
    }
    if given is None:
        return rest
    return rest | (given if isinstance(given, dict) else {"metadata": given})


def _parsed(value: Any) -> Any:
    """A table's cell holds JSON as text."""
    if isinstance(value, str) and value.startswith(("{", "[")):
        try:
            return json.loads(value)
        except (ValueError, RecursionError):
            pass
    return value
