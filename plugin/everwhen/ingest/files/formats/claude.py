"""Read a conversation of a Claude export."""

from collections.abc import Iterator
from typing import Any

from everwhen.ingest.files.turns import LeftOut, Read, Turn, as_object, objects

_Numbered = tuple[int, dict[str, Any]]


def is_conversation(record: dict[str, Any]) -> bool:
    """Whether Claude wrote this object."""
    return isinstance(record.get("chat_messages"), list) and "uuid" in record


def read_conversation(record: dict[str, Any], place: str, number: int) -> Iterator[Read]:
    """Each message, and after it the attachments and tool results that it holds."""
    chat = str(record["uuid"]) if record["uuid"] else number
    listed = list(enumerate(map(as_object, record["chat_messages"]), 1))
    messages = [(count, one) for count, one in listed if one]
    branch = _branch(messages, record.get("current_leaf_message_uuid"))
    yield from [LeftOut("unreadable message")] * (len(listed) - len(messages))
    yield from [LeftOut("abandoned branch")] * (len(messages) - len(branch))
    for count, message in branch:
        if "text" not in message and "content" not in message:
            yield LeftOut("unreadable message")
        kinds = [block.get("type") for block in objects(message.get("content"))]
        yield from [LeftOut("reasoning")] * kinds.count("thinking")
        own_id, when = message.get("uuid"), message.get("created_at") or record.get("created_at")
        for index, turn in enumerate(_messages(message)):
            key = f"{own_id}:{index}" if index else str(own_id)
            if turn["content"] or turn.get("tool_calls"):
                yield Turn(f"{place}, message {count}", turn, chat, key if own_id else None, when)


def _branch(messages: list[_Numbered], leaf: object) -> list[_Numbered]:
    """The branch that ends in the named leaf, or else in the newest message."""
    places = {str(message.get("uuid")): index for index, (_, message) in enumerate(messages)}
    parents = [str(message.get("parent_message_uuid")) for _, message in messages]
    if places.keys().isdisjoint(parents):
        return messages
    leaves = sorted(set(places.values()) - {places.get(parent) for parent in parents}) or [0]
    newest = max(reversed(leaves), key=lambda index: str(messages[index][1].get("created_at")))
    index, branch = places.get(str(leaf), newest), {}
    while index >= 0 and index not in branch:
        branch[index] = messages[index]
        # A parent that is neither here nor the root was unreadable: go on from the one before.
        index = places.get(parents[index], -1 if parents[index] == parents[0] else index - 1)
    return list(reversed(branch.values()))


def _messages(message: dict[str, Any]) -> Iterator[dict[str, Any]]:
    blocks = objects(message.get("content"))
    # Beside blocks, "text" has the reasoning mixed in and a placeholder for each tool call.
    text = _text(blocks) if blocks else message.get("text") or _text(message.get("content"))
    calls = [
        {"id": block.get("id"), "name": block.get("name"), "args": block.get("input") or {}}
        for block in blocks
        if block.get("type") == "tool_use"
    ]
    yield {"role": message.get("sender"), "content": text} | (
        {"tool_calls": calls} if calls else {}
    )
    for block in blocks:
        if block.get("type") == "tool_result":
            yield {
                "role": "tool",
                "name": block.get("name") or None,
                "content": _text(block.get("content")),
            }
    # A pasted letter is not the user's own words, so no facts about the user may come from it.
    for attachment in objects(message.get("attachments")):
        name = attachment.get("file_name") or "attachment"
        yield {"role": "tool", "name": name, "content": attachment.get("extracted_content")}


def _text(content: Any) -> str:
    if isinstance(content, str):
        return content.strip()
    texts = (block.get("text") for block in objects(content) if block.get("type") != "thinking")
    return "\n".join(text for text in texts if isinstance(text, str) and text).strip()
