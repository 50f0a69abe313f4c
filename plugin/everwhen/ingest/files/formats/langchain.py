"""Unwrap the messages that LangChain's `messages_to_dict`, `dumpd` and `model_dump` write."""

from typing import Any

from everwhen.ingest.files.names import role_of

_KINDS = ("human", "ai", "system", "tool", "function", "chat", "remove")
_KEPT = ("content", "name", "id", "tool_calls", "tool_call_id")


def unwrapped(record: dict[str, Any]) -> dict[str, Any]:
    """A LangChain message as a plain one, and any other object as it is. Nothing is loaded."""
    kind, body = record.get("type"), record.get("data")
    if "lc" in record and isinstance(path := record.get("id"), list) and path:
        kind, body = path[-1], record.get("kwargs")
    elif "additional_kwargs" in record:
        body = record
    kind = str(kind).lower().removesuffix("chunk").removesuffix("message")
    if kind not in _KINDS or not isinstance(body, dict):
        return record
    if kind == "remove":
        return {"content": None}
    extra = body.get("additional_kwargs")
    extra = extra if isinstance(extra, dict) else {}
    message = {"role": kind} | {name: body[name] for name in _KEPT if name in body}
    for name in ("tool_calls", "function_call", "timestamp", "created_at"):
        if not message.get(name) and (value := extra.get(name) or record.get(name)):
            message[name] = value
    for name in ("session", "session_id", "thread_id"):
        if name in record:
            message[name] = record[name]
    if kind == "chat":
        role = str(body.get("role"))
        message |= {"role": role} if role_of(role) else {"role": "assistant", "name": role}
    if extra.get("lc_source"):
        message["role"] = "system"  # Middleware wrote it, such as a summary.
    return message
