"""Read a conversation of a Claude export."""

from collections.abc import Iterator
from typing import Any

from everwhen.ingest.files.turns import BadFileError, Turn


def is_conversation(record: dict[str, Any]) -> bool:
    """Whether Claude wrote this object."""
    return isinstance(record.get("chat_messages"), list) and "uuid" in record


def read_conversation(record: dict[str, Any], place: str, number: int) -> Iterator[Turn]:
    """Each message, and after it the attachments and tool results that it holds."""
    chat = str(record["uuid"]) if record["uuid"] else number
    for count, message in _branch(record, place):
        own_id, when = message.get("uuid"), message.get("created_at") or record.get("created_at")
        for index, turn in enumerate(_messages(message)):
            key = f"{own_id}:{index}" if index else str(own_id)
            if turn["content"] or turn.get("tool_calls"):
                yield Turn(f"{place}, message {count}", turn, chat, key if own_id else None, when)


def _branch(record: dict[str, Any], place: str) -> list[tuple[int, dict[str, Any]]]:
    """The current branch where the export marks one, and otherwise every message."""
    messages = list(enumerate(record["chat_messages"], 1))
    for count, message in messages:
        if not isinstance(message, dict) or not ("text" in message or "content" in message):
            raise BadFileError('the message has no "text".', f"{place}, message {count}")
    by_id = {str(message.get("uuid")): (count, message) for count, message in messages}
    name, branch = record.get("current_leaf_message_uuid"), []
    while isinstance(name, str) and name in by_id:
        branch.append(by_id.pop(name))
        name = branch[-1][1].get("parent_message_uuid")
    return branch[::-1] if branch and "parent_message_uuid" in branch[0][1] else messages


def _messages(message: dict[str, Any]) -> Iterator[dict[str, Any]]:
    blocks = _objects(message.get("content"))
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
    for attachment in _objects(message.get("attachments")):
        name = attachment.get("file_name") or "attachment"
        yield {"role": "tool", "name": name, "content": attachment.get("extracted_content")}


def _text(content: Any) -> str:
    if isinstance(content, str):
        return content.strip()
    texts = (block.get("text") for block in _objects(content) if block.get("type") != "thinking")
    return "\n".join(text for text in texts if isinstance(text, str) and text).strip()


def _objects(value: Any) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []
