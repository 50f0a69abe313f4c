"""Convert between LlamaIndex's chat messages and the log's."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from llama_index.core.base.llms.types import (
    ChatMessage,
    CitableBlock,
    CitationBlock,
    ContentBlock,
    MessageRole,
    TextBlock,
    ToolCallBlock,
)

from everwhen import Event

_ROLES = {"chatbot": "assistant", "model": "assistant", "function": "tool", "developer": "system"}
_MEDIA = ("image", "audio", "video", "document")


class Call(NamedTuple):
    """A tool call, wherever the provider put it. Some providers give no id."""

    id: str | None
    name: str
    arguments: dict[str, Any] | str


def role_of(message: ChatMessage) -> str:
    """One of system, user, assistant and tool."""
    return _ROLES.get(message.role.value, message.role.value)


def text_of(message: ChatMessage) -> str:
    """What a message says, without reasoning or media."""
    return _text(message.blocks)


def answered_call(message: ChatMessage) -> str | None:
    """The id of the call that a tool's result answers."""
    return message.additional_kwargs.get("tool_call_id") if role_of(message) == "tool" else None


def calls_of(message: ChatMessage) -> list[Call]:
    """The message's tool calls: its blocks, or else the older `additional_kwargs` form."""
    blocks = [block for block in message.blocks if isinstance(block, ToolCallBlock)]
    return list(map(as_call, blocks or message.additional_kwargs.get("tool_calls") or []))


def as_call(call: Any) -> Call:
    """Read a ToolCallBlock, a ToolSelection, or a provider's own object or dict."""
    fields = call if isinstance(call, dict) else vars(call)
    function = fields.get("function") or fields
    function = function if isinstance(function, dict) else vars(function)
    return Call(
        _first(fields, "tool_call_id", "tool_id", "id"),
        _first(function, "tool_name", "name") or "tool",
        _parsed(_first(function, "tool_kwargs", "arguments", "input", "args") or {}),
    )


def attachments_of(message: ChatMessage) -> list[ContentBlock]:
    """The sources that a user attached. They are not the user's words."""
    attached = (block for block in message.blocks if isinstance(block, CitableBlock))
    return [block for block in attached if role_of(message) == "user" and _text([block])]


def to_record(message: ChatMessage) -> dict[str, Any] | None:
    """What its author said, by which a message is known again, or None if it is blank."""
    role, calls, attached = role_of(message), calls_of(message), attachments_of(message)
    own = [block for block in message.blocks if block not in attached]
    # The log skips blank messages, which would part a call from its result, or lose a turn.
    media = " ".join(f"[{b.block_type}]" for b in message.blocks if b.block_type in _MEDIA)
    filler = "[no output]" if role == "tool" else "[document]" if attached else ""
    content = _text(own) or media or filler
    if not content and not calls:
        return None
    record: dict[str, Any] = {"role": role, "content": content}
    if calls:
        record["tool_calls"] = [c._replace(arguments=_json(c.arguments))._asdict() for c in calls]
    if answered := answered_call(message):
        record["tool_call_id"] = answered
    return record


def from_event(event: Event) -> ChatMessage:
    """The message as the log has it: redacted, and without media or reasoning."""
    calls = event.data.get("tool_calls") or []
    text = event.data.get("content") if calls else event.text
    blocks: list[ContentBlock] = [TextBlock(text=text)] if text else []
    blocks += [
        ToolCallBlock(tool_call_id=call.id, tool_name=call.name, tool_kwargs=call.arguments)
        for call in map(as_call, calls)
    ]
    answered = event.data.get("tool_call_id")
    return ChatMessage(
        role=event.role if event.role in list(MessageRole) else MessageRole.USER,
        blocks=blocks,
        additional_kwargs={"tool_call_id": answered} if answered else {},
    )


def copied(message: ChatMessage) -> ChatMessage:
    """A copy whose blocks may be edited, as agents do to put their state in a prompt."""
    blocks = [block.model_copy() for block in message.blocks]
    extras = dict(message.additional_kwargs)
    return message.model_copy(update={"blocks": blocks, "additional_kwargs": extras})


def _text(blocks: list[ContentBlock]) -> str:
    return "\n".join(filter(None, map(_block_text, blocks))).strip()


def _block_text(block: object) -> str:
    if isinstance(block, CitableBlock):
        return "\n".join(filter(None, map(_block_text, block.content)))
    if isinstance(block, CitationBlock):
        return _block_text(block.cited_content)
    return block.text if isinstance(block, TextBlock) else ""


def _first(fields: Mapping[str, Any], *names: str) -> Any:
    return next((fields[name] for name in names if fields.get(name)), None)


def _parsed(arguments: dict[str, Any] | str) -> dict[str, Any] | str:
    try:
        parsed = json.loads(arguments) if isinstance(arguments, str) else arguments
    except ValueError:
        return arguments
    return parsed if isinstance(parsed, dict) else arguments


def _json(arguments: dict[str, Any] | str) -> str:
    if isinstance(arguments, str):
        return arguments
    return json.dumps(arguments, ensure_ascii=False, default=str)
