"""Read LangChain messages: who really said what, and which of them make the newest turn."""

import json
import re
from collections.abc import Collection, Sequence
from typing import Any

from langchain_core.messages import (
    AIMessage,
    BaseMessage,
    ChatMessage,
    HumanMessage,
    ToolCall,
    ToolMessage,
)

_RECALLED = re.compile(r"<memory>\n(?:(?!</?memory>).)*+</memory>", re.DOTALL)


def role_of(message: BaseMessage) -> str | None:
    """The role to record, or None for what nobody said: instructions, summaries and notices."""
    if isinstance(message, HumanMessage):
        return None if message.additional_kwargs.get("lc_source") else "user"
    if isinstance(message, ChatMessage) and message.role in ("user", "assistant"):
        return message.role
    if isinstance(message, AIMessage):
        return "assistant"
    return "tool" if isinstance(message, ToolMessage) else None


def text_of(message: BaseMessage) -> str:
    """The text blocks, without images or reasoning. `message.text` would run them together."""
    blocks = [message.content] if isinstance(message.content, str) else message.content
    texts = (block if isinstance(block, str) else _block_text(block) for block in blocks)
    return "\n".join(filter(None, texts)).strip()


def calls_of(message: BaseMessage) -> list[ToolCall]:
    """The tool calls that a message makes."""
    return message.tool_calls if isinstance(message, AIMessage) else []


def from_user(messages: Sequence[BaseMessage]) -> list[BaseMessage]:
    """The messages that the user wrote."""
    return [message for message in messages if role_of(message) == "user"]


def turn_start(messages: Sequence[BaseMessage]) -> int:
    """The index of the newest turn: the user's latest messages, and all that followed them."""
    start = next((i for i in reversed(range(len(messages))) if _opens_turn(messages, i)), 0)
    while start and role_of(messages[start - 1]) in ("user", None):
        start -= 1
    return start


def as_records(messages: Sequence[BaseMessage], ignored: Collection[str]) -> list[dict[str, Any]]:
    """What `Memory.add_messages` takes, without the calls and results of the `ignored` tools."""
    records = []
    called: dict[str | None, str] = {}
    for message in messages:
        called |= {call["id"]: call["name"] for call in calls_of(message)}
        record: dict[str, Any] = {
            "id": message.id,
            "role": role_of(message),
            "name": message.name,
            "content": _own_words(message),
            "tool_calls": [_call(c) for c in calls_of(message) if c["name"] not in ignored],
        }
        if isinstance(message, ToolMessage):
            record["tool_call_id"] = message.tool_call_id
            record["name"] = called.get(message.tool_call_id, message.name)
            if record["name"] in ignored:
                continue
        if record["role"] and (record["content"] or record["tool_calls"]):
            records.append({field: value for field, value in record.items() if value})
    return records


def _opens_turn(messages: Sequence[BaseMessage], index: int) -> bool:
    if role_of(messages[index]) == "user":
        return True
    # A notice, such as "the background task finished", opens a turn only after an answer.
    if index == 0 or not isinstance(messages[index], HumanMessage):
        return False
    return role_of(messages[index - 1]) == "assistant" and not calls_of(messages[index - 1])


def _own_words(message: BaseMessage) -> str:
    # A model or a tool may repeat recalled text, and that copy would outlive a `forget`.
    text = text_of(message)
    return text if role_of(message) == "user" else _RECALLED.sub("", text).strip()


def _block_text(block: dict[Any, Any]) -> str:
    text = block.get("text")
    is_text = block.get("type") in ("text", "input_text", "output_text")
    return text if is_text and isinstance(text, str) else ""


def _call(call: ToolCall) -> dict[str, Any]:
    arguments = json.dumps(call["args"], ensure_ascii=False, default=str)
    return {"id": call["id"], "name": call["name"], "arguments": arguments}
