"""Read a conversation of a ChatGPT export: the branch of its tree that was last on screen."""

import json
import re
from collections.abc import Iterator
from typing import Any

from everwhen.ingest.files.turns import BadFileError, LeftOut, Read, Turn, as_object

_Nodes = dict[str, dict[str, Any]]

_REASONING = ("thoughts", "reasoning_recap")
# Private-use characters wrap what the page draws as a citation, a link or a card.
_MARKER = re.compile(
    "\ue200([^\ue200\ue201]*+)\ue201|【\\d[^【】†\n]*+†[^【】\n]*+】|[\ue200-\ue206]"
)


def is_conversation(record: dict[str, Any]) -> bool:
    """Whether ChatGPT wrote this object."""
    return isinstance(record.get("mapping"), dict) and "content" not in record


def read_conversation(record: dict[str, Any], place: str, number: int) -> Iterator[Read]:
    """The turns that the user saw, and the tool calls between them."""
    chat = record.get("conversation_id") or record.get("id")
    when = record.get("create_time") or None
    nodes = {name: as_object(node) for name, node in record["mapping"].items()}
    stated = {name: node.get("parent") for name, node in nodes.items()}
    # The first releases went by each node's own link alone.
    formerly = _branch(nodes, stated, record.get("current_node"), place)
    parents = _parents(nodes)
    if any(parents.values()):
        branch = _branch(nodes, parents, record.get("current_node"), place)
    else:
        branch = _in_time_order(nodes)
    for node_id, node in nodes.items():
        if node_id not in branch and node.get("message"):
            yield LeftOut("abandoned branch")
    for node_id, node in branch.items():
        message = as_object(node.get("message"))
        when = message.get("create_time") or when
        content, author = as_object(message.get("content")), as_object(message.get("author"))
        text = _text(content)
        if author.get("role") != "user":
            text = _MARKER.sub(_unmarked, text)
        if reason := _reason_to_leave_out(message, content, text):
            yield from [LeftOut(reason)] if message else []
            continue
        turn: dict[str, Any] = {"role": author.get("role"), "content": text}
        if author.get("name") and turn["role"] == "tool":
            turn["name"] = author["name"]
        if turn["role"] == "assistant" and (tool := message.get("recipient") or "all") != "all":
            call = {"id": node_id, "function": {"name": tool, "arguments": text}}
            turn |= {"content": None, "tool_calls": [call]}
        where = f"{place}, message {node_id!r:.60}"
        yield Turn(
            where,
            turn,
            str(chat) if chat else number,
            node_id,
            when,
            former={} if node_id in formerly else None,
        )


def _reason_to_leave_out(message: dict[str, Any], content: dict[str, Any], text: str) -> str | None:
    about = as_object(message.get("metadata"))
    is_thinking = (
        message.get("channel") == "analysis"
        or about.get("reasoning_status") == "is_reasoning"
        or about.get("is_thinking_preamble_message")
    )
    # The model calls tools while it reasons, and those calls and their results are kept.
    is_spoken = as_object(message.get("author")).get("role") == "assistant" and (
        message.get("recipient") in (None, "all")
    )
    if content.get("content_type") in _REASONING or (is_thinking and is_spoken):
        return "reasoning"
    if about.get("is_visually_hidden_from_conversation"):
        return "hidden message"
    return None if text else "message with no text"


def _unmarked(marker: re.Match[str]) -> str:
    """A marker for a name or a link stands in place of its words, so those stay."""
    kind, _, rest = (marker[1] or "").partition("\ue202")
    words = rest.partition("\ue202")[0]
    if kind not in ("entity", "product_entity"):
        return words if kind in ("url", "link_title", "video") else ""
    try:
        return str(json.loads(words)[1])
    except (ValueError, LookupError, TypeError, RecursionError):
        return words


def _parents(nodes: _Nodes) -> dict[str, object]:
    """Each node's parent. Some tools that rewrite an export keep only the links to children."""
    listing = {
        str(child): name
        for name, node in nodes.items()
        if isinstance(children := node.get("children"), list)
        for child in children
    }
    return {name: node.get("parent") or listing.get(name) for name, node in nodes.items()}


def _branch(nodes: _Nodes, parents: dict[str, object], leaf: object, place: str) -> _Nodes:
    name = leaf or _newest_leaf(nodes, parents)
    branch: _Nodes = {}
    while name is not None:
        if not isinstance(name, str) or name in branch or (name not in nodes and not branch):
            raise BadFileError("the conversation's tree is broken. Export it again.", place)
        if name not in nodes:
            # Some exports leave out the empty root.
            break
        branch[name] = nodes[name]
        name = parents[name]
    return dict(reversed(branch.items()))


def _newest_leaf(nodes: _Nodes, parents: dict[str, object]) -> str | None:
    inner = set(map(str, parents.values()))
    leaves = (name for name in reversed(nodes) if name not in inner)
    return max(leaves, key=lambda name: _created(nodes[name]), default=None)


def _in_time_order(nodes: _Nodes) -> _Nodes:
    """With no links there are no branches. An undated node stays behind the one before it."""
    times: dict[str, float] = {}
    when = 0.0
    for name, node in nodes.items():
        when = times[name] = _created(node) or when
    return {name: nodes[name] for name in sorted(nodes, key=times.__getitem__)}


def _created(node: dict[str, Any]) -> float:
    when = as_object(node.get("message")).get("create_time")
    return when if isinstance(when, int | float) else 0


def _text(content: dict[str, Any]) -> str:
    parts = content.get("parts")
    if not isinstance(parts, list):
        parts = [parts or content.get("text") or content.get("result")]
    # A spoken turn is an object with text; an image is an object with none.
    texts = (part.get("text") if isinstance(part, dict) else part for part in parts)
    return "\n".join(text for text in texts if isinstance(text, str) and text).strip()
