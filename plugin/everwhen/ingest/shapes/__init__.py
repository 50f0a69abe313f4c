"""Read a message of any provider or framework as plain messages, each with one author."""

from everwhen.ingest.shapes.envelopes import is_item, plain_messages
from everwhen.ingest.shapes.values import UNKNOWN, Message

__all__ = ["UNKNOWN", "Message", "is_item", "plain_messages"]
