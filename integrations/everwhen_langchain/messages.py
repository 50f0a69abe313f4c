"""Choose among LangChain messages: who really said each, and which make the newest turn."""

import re
from collections.abc import Collection, Sequence
from typing import Any

from langchain_core.messages import BaseMessage, ToolCall

_RECALLED = re.compile(r"<memory>\n(?:(?!</?memory>).)*+</memory>", re.DOTALL)
_TEXT = ("text", "input_text", "output_text")
_ROLES = {
    "human": "user",
    "user": "user",
    "ai": "assistant",
    "assistant": "assistant",
    "tool": "tool",
    "function": "tool",
}


def role_of(message: BaseMessage) -> str | None:
    """Whose message it is, or None for what nobody said: instructions, summaries and notices."""
    kind = message.type.lower().removesuffix("messagechunk")
    role = _ROLES.get(getattr(message, "role", "") if kind == "chat" else kind)
    if role != "user":
        return role
    if message.additional_kwargs.get("lc_source"):
        return None
    # Anthropic sends a tool's result under the user's role.
    return "tool" if answered_calls(message) and not text_of(message) else "user"


def text_of(message: BaseMessage) -> str:
    """The text blocks, by which a message is recalled for and recognised. It is never stored."""
    if isinstance(message.content, str):
        return message.content.strip()
    texts = (block if isinstance(block, str) else _block_text(block) for block in message.content)
    return "\n".join(filter(None, texts)).strip()


def calls_of(message: BaseMessage) -> list[ToolCall]:
    """The tool calls that a message makes."""
    calls: list[ToolCall] = vars(message).get("tool_calls", [])
    return calls


def answered_calls(message: BaseMessage) -> list[str]:
    """The ids of the calls whose results a message holds."""
    if own := vars(message).get("tool_call_id"):
        return [own]
    blocks = () if isinstance(message.content, str) else message.content
    return [b["tool_use_id"] for b in blocks if isinstance(b, dict) and "tool_use_id" in b]


def from_user(messages: Sequence[BaseMessage]) -> list[BaseMessage]:
    """The messages that the user wrote."""
    return [message for message in messages if role_of(message) == "user"]


def turn_start(messages: Sequence[BaseMessage]) -> int:
    """The index of the newest turn: the user's latest messages, and all that followed them."""
    start = next((i for i in reversed(range(len(messages))) if _opens_turn(messages, i)), 0)
    while start and role_of(messages[start - 1]) in ("user", None):
        start -= 1
    return start


def recordable(messages: Sequence[BaseMessage], ignored: Collection[str] = ()) -> list[BaseMessage]:
    """What was said, less recalled text and the calls and results of the `ignored` tools."""
    kept = []
    called: dict[str | None, str] = {}
    for given in messages:
        called |= {call["id"]: call["name"] for call in calls_of(given)}
        if (role := role_of(given)) is None:
            continue
        message = given
        if given.type in ("tool", "function"):
            name = called.get(vars(given).get("tool_call_id"), given.name)
            if name in ignored:
                continue
            message = given if name == given.name else given.model_copy(update={"name": name})
        elif ignored:
            message = _without_tools(given, ignored, called)
        if role != "user" and "</memory>" in str(message.content):
            # A model or a tool may repeat recalled text, and that copy would outlive a `forget`.
            message = message.model_copy(update={"content": _without_recalled(message.content)})
        kept.append(message)
    return kept


def _opens_turn(messages: Sequence[BaseMessage], index: int) -> bool:
    role = role_of(messages[index])
    if role == "user":
        return True
    # A notice, such as "the background task finished", opens a turn only after an answer.
    if index == 0 or role or messages[index].type != "human":
        return False
    return role_of(messages[index - 1]) == "assistant" and not calls_of(messages[index - 1])


def _without_tools(
    message: BaseMessage, ignored: Collection[str], called: dict[str | None, str]
) -> BaseMessage:
    def is_kept(part: Any) -> bool:
        if not isinstance(part, dict):
            return True
        return (part.get("name") or called.get(part.get("tool_use_id", ""))) not in ignored

    fields = vars(message)
    lists = (name for name in ("content", "tool_calls", "invalid_tool_calls") if name in fields)
    changed: dict[str, Any] = {
        name: list(filter(is_kept, fields[name]))
        for name in lists
        if isinstance(fields[name], list) and not all(map(is_kept, fields[name]))
    }
    # A provider's own copy of the calls is in additional_kwargs.
    return message.model_copy(update={**changed, "additional_kwargs": {}}) if changed else message


def _without_recalled(content: Any) -> Any:
    if isinstance(content, str):
        return _RECALLED.sub("", content)
    if isinstance(content, list):
        return list(map(_without_recalled, content))
    if isinstance(content, dict):
        return {name: _without_recalled(value) for name, value in content.items()}
    return content


def _block_text(block: dict[Any, Any]) -> str:
    text = block.get("text")
    return text if block.get("type") in _TEXT and isinstance(text, str) else ""
