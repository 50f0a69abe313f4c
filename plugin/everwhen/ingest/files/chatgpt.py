"""Read a conversation of a ChatGPT export: the branch of its tree that was last on screen."""

from collections.abc import Iterator
from typing import Any

from everwhen.ingest.files.turns import BadFileError, Turn

_REASONING = ("thoughts", "reasoning_recap")


def is_conversation(record: dict[str, Any]) -> bool:
    """Whether ChatGPT wrote this object."""
    return isinstance(record.get("mapping"), dict) and "content" not in record


def read_conversation(record: dict[str, Any], place: str, number: int) -> Iterator[Turn]:
    """The turns that the user saw, and the tool calls between them."""
    chat = record.get("conversation_id") or record.get("id")
    when = record.get("create_time") or None
    for node_id, node in _branch(record, place):
        message = _object(node.get("message"))
        when = message.get("create_time") or when
        content, author = _object(message.get("content")), _object(message.get("author"))
        is_hidden = _object(message.get("metadata")).get("is_visually_hidden_from_conversation")
        text = _text(content)
        if not text or is_hidden or content.get("content_type") in _REASONING:
            continue
        turn: dict[str, Any] = {"role": author.get("role"), "content": text}
        if author.get("name") and turn["role"] == "tool":
            turn["name"] = author["name"]
        if turn["role"] == "assistant" and (tool := message.get("recipient") or "all") != "all":
            call = {"id": node_id, "function": {"name": tool, "arguments": text}}
            turn |= {"content": None, "tool_calls": [call]}
        where = f"{place}, message {node_id!r:.60}"
        yield Turn(where, turn, str(chat) if chat else number, node_id, when)


def _branch(record: dict[str, Any], place: str) -> list[tuple[str, dict[str, Any]]]:
    nodes = {name: _object(node) for name, node in record["mapping"].items()}
    name = record.get("current_node") or _newest_leaf(nodes)
    branch: dict[str, dict[str, Any]] = {}
    while name is not None:
        if not isinstance(name, str) or name in branch or (name not in nodes and not branch):
            raise BadFileError("the conversation's tree is broken. Export it again.", place)
        if name not in nodes:
            # Some exports leave out the empty root.
            break
        branch[name] = nodes[name]
        name = nodes[name].get("parent")
    return list(reversed(branch.items()))


def _newest_leaf(nodes: dict[str, dict[str, Any]]) -> str | None:
    def created(name: str) -> float:
        when = _object(nodes[name].get("message")).get("create_time")
        return when if isinstance(when, int | float) else 0

    parents = {str(node.get("parent")) for node in nodes.values()}
    return max((name for name in reversed(nodes) if name not in parents), key=created, default=None)


def _text(content: dict[str, Any]) -> str:
    parts = content.get("parts")
    if not isinstance(parts, list):
        parts = [parts or content.get("text") or content.get("result")]
    # A spoken turn is an object with text; an image is an object with none.
    texts = (part.get("text") if isinstance(part, dict) else part for part in parts)
    return "\n".join(text for text in texts if isinstance(text, str) and text).strip()


def _object(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
