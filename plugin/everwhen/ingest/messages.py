"""Check and clean messages into payloads."""

import json
import logging
from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any
from uuid import UUID

from everwhen.ingest.cleaning import Cleaner, valid_unicode
from everwhen.ingest.shapes import UNKNOWN, Message, plain_messages, written_messages
from everwhen.log.chain import Payload
from everwhen.model import checks, limits

Stamp = Callable[[object], str]

_logger = logging.getLogger("everwhen")


def message_payloads(
    message: object, cleaner: Cleaner, session: str | None, at: Stamp
) -> list[Payload]:
    """The payloads of a message in any shape. `at` gives the stored form of its time."""
    left_out: Counter[str] = Counter()
    payloads = [_payload(one, cleaner, session, at) for one in plain_messages(message, left_out)]
    for kind in left_out:
        if kind.startswith(UNKNOWN):
            _logger.warning("Part of a message was not stored: %s.", cleaner.text(kind))
    return payloads


def message_payload(message: object, cleaner: Cleaner, session: str | None, at: Stamp) -> Payload:
    """The payload of a message that has one author, with its text as it was written."""
    return _payload(written_messages(message, Counter())[0], cleaner, session, at)


def _payload(message: Message, cleaner: Cleaner, session: str | None, at: Stamp) -> Payload:
    failed = {"error": True} if message.get("is_error") and message["role"] == "tool" else {}
    optional = {
        "speaker": cleaner.name(message.get("name") or None, "speaker"),
        "session": session,
        "key": _id(message.get("id"), "key"),
        "metadata": failed | cleaner.metadata(message.get("metadata")),
        "tool_calls": [_tool_call(call, cleaner) for call in message.get("tool_calls", ())],
        "tool_call_id": _id(message.get("tool_call_id") or None, "tool_call_id"),
    }
    text = cleaner.text(checks.string(message["content"], "text")).strip()
    payload = {"at": at(message.get("at")), "role": message["role"], "text": text}
    return payload | {name: value for name, value in optional.items() if value}


def is_blank(payload: Payload) -> bool:
    """Whether a message has nothing to remember."""
    return not payload["text"] and "tool_calls" not in payload


def _id(value: object, label: str) -> str | None:
    return checks.optional_name(str(value) if isinstance(value, int | UUID) else value, label)


def _tool_call(call: Mapping[str, Any], cleaner: Cleaner) -> dict[str, str | None]:
    arguments: object = call["arguments"]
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
        "name": cleaner.name(call["name"] or "", "a tool call's name"),
        "arguments": arguments,
    }
