"""Read the result.json of Telegram Desktop's export, of one chat or of a whole account."""

from collections.abc import Iterator
from datetime import UTC, datetime, timezone
from typing import Any

from everwhen.ingest.files.turns import LeftOut, Read, Turn, as_object, objects

_LISTS = ("chats", "left_chats")
_ATTACHED = {
    "photo": "photo",
    "file": "file",
    "location_information": "location",
    "contact_information": "contact",
    "poll": "poll",
}


def is_export(record: dict[str, Any]) -> bool:
    """Whether Telegram wrote this object."""
    if any(isinstance(as_object(record.get(name)).get("list"), list) for name in _LISTS):
        return True
    messages = record.get("messages")
    return isinstance(messages, list) and any(
        "date_unixtime" in one or {"from_id", "date", "text", "type"} <= one.keys()
        for one in objects(messages[:20])
    )


def read_export(record: dict[str, Any], place: str) -> Iterator[Read]:
    """The messages of every chat."""
    listed = [chat for name in _LISTS for chat in objects(as_object(record.get(name)).get("list"))]
    for index, chat in enumerate(listed or [record], 1):
        name = chat.get("id") or chat.get("name")
        for message in objects(chat.get("messages")):
            if message.get("type") == "service":
                yield LeftOut("notice")
            elif text := _text(message):
                own_id, said = message.get("id"), _author(chat, message) | {"content": text}
                where = f"{place}, message {own_id!r:.60}"
                key = None if own_id is None else str(own_id)
                yield Turn(where, said, str(name) if name else index, key, _when(message))
            else:
                yield LeftOut("message with no text")


def _author(chat: dict[str, Any], message: dict[str, Any]) -> dict[str, Any]:
    name = str(message.get("from") or message.get("from_id") or "unknown")
    if "forwarded_from" in message:
        source = message["forwarded_from"] or "unknown"
        return {"role": "tool", "name": f"{source}, forwarded by {name}"}
    is_bot = chat.get("type") == "bot_chat" and name == chat.get("name")
    return {"role": "assistant" if is_bot else "user", "name": name}


def _text(message: dict[str, Any]) -> str:
    """Formatted text is a list of runs, which join with nothing between them."""
    runs = message.get("text")
    text = "".join(map(_run, runs if isinstance(runs, list) else [runs])).strip()
    kind = next((kind for name, kind in _ATTACHED.items() if name in message), None)
    if text or not kind:
        return text
    about = as_object(message.get("poll")).get("question") or message.get("sticker_emoji")
    about = about or message.get("file_name")
    kind = str(message.get("media_type") or kind).replace("_", " ")
    return f"[{kind}: {about}]" if about else f"[{kind}]"


def _run(run: object) -> str:
    if not isinstance(run, dict):
        return "" if run is None else str(run)
    text = str(run.get("text") or "")
    return f"{text} ({run['href']})" if run.get("href") else text


def _when(message: dict[str, Any]) -> object:
    """`date` is the exporter's local time, so its distance from the Unix time is their offset."""
    try:
        moment = datetime.fromtimestamp(int(message["date_unixtime"]), UTC)
        local = datetime.fromisoformat(message["date"]).replace(tzinfo=UTC)
        return moment.astimezone(timezone(local - moment)).isoformat()
    except (KeyError, TypeError, ValueError, OverflowError, OSError):
        return message.get("date_unixtime") or message.get("date")
