"""Read a thread of a Messenger or Instagram export, such as message_1.json."""

import unicodedata
from collections.abc import Iterator
from typing import Any

from everwhen.ingest.files.turns import LeftOut, Read, Turn, as_object, objects

_ATTACHED = {
    "photos": "photo",
    "videos": "video",
    "audio_files": "audio",
    "gifs": "gif",
    "files": "file",
    "sticker": "sticker",
    "media": "media",
}
_NOTICES = ("Subscribe", "Unsubscribe", "Call")


def is_thread(record: dict[str, Any]) -> bool:
    """Whether Meta wrote this object. An encrypted thread's export has names in camel case."""
    messages = record.get("messages")
    if "participants" not in record or not isinstance(messages, list):
        return False
    is_named = "thread_path" in record or "threadName" in record
    return is_named or any({"sender_name", "timestamp_ms"} <= set(m) for m in objects(messages[:5]))


def read_thread(record: dict[str, Any], place: str, number: int) -> Iterator[Read]:
    """Its messages. One that is only an attachment says what kind."""
    # The first part of the path is a folder, such as inbox or archived_threads, and may change.
    name = _mended(record.get("thread_path") or record.get("threadName")).rpartition("/")[2]
    for count, message in enumerate(record["messages"], 1):
        message = as_object(message)
        if message.get("type") in _NOTICES or "call_duration" in message:
            yield LeftOut("notice")
        elif not (text := _text(message)) or message.get("is_unsent") or message.get("isUnsent"):
            yield LeftOut("message with no text")
        else:
            sender = _mended(message.get("sender_name") or message.get("senderName"))
            said = {"role": "user", "name": sender or "unknown", "content": text}
            when = message.get("timestamp_ms") or message.get("timestamp")
            yield Turn(f"{place}, message {count}", said, name or number, None, when)


def _text(message: dict[str, Any]) -> str:
    text = _mended(message.get("content") or message.get("text"))
    link = _mended(as_object(message.get("share")).get("link"))
    attached = " ".join(f"[{kind}]" for name, kind in _ATTACHED.items() if message.get(name))
    return (text if link in text else f"{text} {link}").strip() or attached


def _mended(value: object) -> str:
    """Meta writes each byte of UTF-8 as if it were a character."""
    text = "" if value is None else str(value)
    try:
        return unicodedata.normalize("NFC", text).encode("latin-1").decode("utf-8")
    except UnicodeError:
        return text
