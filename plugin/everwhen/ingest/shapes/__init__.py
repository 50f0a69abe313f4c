"""Read a message of any provider or framework as plain messages, each with one author."""

from everwhen.ingest.shapes.envelopes import is_item, plain_messages, written_messages
from everwhen.ingest.shapes.inline import without_inline
from everwhen.ingest.shapes.values import UNKNOWN, Message, as_json

__all__ = [
    "UNKNOWN",
    "Message",
    "as_json",
    "is_item",
    "plain_messages",
    "without_inline",
    "written_messages",
]
