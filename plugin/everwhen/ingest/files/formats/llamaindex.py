"""Read the chat_store.json that LlamaIndex's `SimpleChatStore` persists."""

from collections.abc import Iterator
from typing import Any

from everwhen.ingest.files.turns import LeftOut, Read, Turn, shown


def is_store(record: dict[str, Any]) -> bool:
    """Whether LlamaIndex wrote this object."""
    store = record.get("store")
    return isinstance(store, dict) and all(isinstance(chat, list) for chat in store.values())


def read_store(record: dict[str, Any], place: str) -> Iterator[Read]:
    """Each key of the store is a conversation. No message has a time."""
    for key, messages in record["store"].items():
        for number, message in enumerate(messages, 1):
            where = f"{place}, {shown(key)}, message {number}"
            if isinstance(message, dict):
                yield Turn(where, message, key, labels={"key": ("key", key)})
            else:
                yield LeftOut("unreadable message")
