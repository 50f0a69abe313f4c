"""Check and normalise OpenAI-style messages into payloads."""

import json
from collections.abc import Mapping, Sequence
from typing import Any
from uuid import UUID

from everwhen.ingest.cleaning import Cleaner, valid_unicode
from everwhen.log.chain import Payload
from everwhen.model import checks, limits
from everwhen.model.errors import InvalidArgumentError
from everwhen.model.times import iso_time, parse_time

_ROLES = {
    **{role: role for role in ("user", "assistant", "system", "tool")},
    "human": "user",
    "ai": "assistant",
    "developer": "system",
    "function": "tool",
}
_TEXT_BLOCKS = ("text", "input_text", "output_text")


def message_payload(message: object, cleaner: Cleaner, session: str | None, at: int) -> Payload:
    """The payload of one message. `at` serves if it has no time of its own."""
    if not isinstance(message, Mapping):
        raise InvalidArgumentError(
            f'a message must be a dict with "role" and "content", not {type(message).__name__}.'
        )
    if "content" not in message and not message.get("tool_calls"):
        keys = ", ".join(map(str, message)) or "none"
        raise InvalidArgumentError(f'"content" is missing. The keys are: {keys:.200}.')
    content = message.get("content")
    texts, calls = _read_content(content, 0)
    calls = _listed(message.get("tool_calls"), "tool_calls") or calls
    if message.get("at") is not None:
        at = parse_time(message["at"], "at")
    optional = {
        "speaker": cleaner.name(message.get("name") or None, "speaker"),
        "session": session,
        "key": _id(message.get("id"), "key"),
        "metadata": cleaner.metadata(message.get("metadata")),
        "tool_calls": [_tool_call(call, cleaner) for call in calls],
        "tool_call_id": _id(message.get("tool_call_id") or None, "tool_call_id"),
    }
    text = cleaner.text(checks.string("\n".join(texts), "text")).strip()
    payload = {"at": iso_time(at), "role": _role(message.get("role")), "text": text}
    return payload | {name: value for name, value in optional.items() if value}


def is_blank(payload: Payload) -> bool:
    """Whether a message has nothing to remember."""
    return not payload["text"] and "tool_calls" not in payload


def _role(role: object) -> str:
    if not isinstance(role, str) or role.lower() not in _ROLES:
        raise InvalidArgumentError(
            f"role must be user, assistant, system or tool, not {role!r:.80}. "
            "A person's name goes in speaker (in a message dict: name)."
        )
    return _ROLES[role.lower()]


def _id(value: object, label: str) -> str | None:
    return checks.optional_name(str(value) if isinstance(value, int | UUID) else value, label)


def _listed(value: object, label: str) -> list[Any]:
    if value is not None and (isinstance(value, str | bytes) or not isinstance(value, Sequence)):
        raise InvalidArgumentError(f"{label} must be a list, not {type(value).__name__}.")
    return list(value or ())


def _read_content(content: object, depth: int) -> tuple[list[str], list[Any]]:
    """The text and the tool calls in content. Images, audio, files and reasoning are left out."""
    if isinstance(content, str):
        return [content], []
    if content is not None and not isinstance(content, list | tuple):
        raise InvalidArgumentError(
            f"content must be text, a list of blocks or None, not {type(content).__name__}."
        )
    texts: list[str] = []
    calls: list[Any] = []
    for block in content or ():
        if isinstance(block, str):
            texts.append(block)
        elif not isinstance(block, Mapping):
            raise InvalidArgumentError(f"content holds a block of type {type(block).__name__}.")
        elif (kind := block.get("type", "text")) in _TEXT_BLOCKS:
            texts.append(checks.string(block.get("text") or "", "a text block's text"))
        elif kind in ("tool_use", "tool_call"):
            calls.append(block)
        elif kind == "tool_result" and not depth:
            texts += _read_content(block.get("content"), depth + 1)[0]
    return texts, calls


def _tool_call(call: object, cleaner: Cleaner) -> dict[str, str | None]:
    """OpenAI's, LangChain's and Anthropic's shapes all become id, name and JSON arguments."""
    function = call.get("function", call) if isinstance(call, Mapping) else None
    if not isinstance(call, Mapping) or not isinstance(function, Mapping):
        raise InvalidArgumentError("a tool call must be a dict with a name and arguments.")
    arguments: object = next(
        (function[key] for key in ("arguments", "args", "input") if key in function), {}
    )
    if isinstance(arguments, str):
        text = checks.string(arguments, "a tool call's arguments")
        try:  # Decoded, so that escaped words can be recalled and named secrets found.
            arguments = checks.json_object(json.loads(text), "", limits.TEXT_CHARACTERS)
        except (ValueError, RecursionError):
            arguments = cleaner.text(text)
    if not isinstance(arguments, str):
        value = cleaner.json(arguments or {}, "a tool call's arguments", limits.TEXT_CHARACTERS)
        arguments = valid_unicode(json.dumps(value, ensure_ascii=False))
    return {
        "id": _id(call.get("id") or None, "a tool call's id"),
        "name": cleaner.name(function.get("name") or "", "a tool call's name"),
        "arguments": arguments,
    }
