"""Read a message of a Slack export, which has a folder for each channel and a file for each day."""

import re
from typing import Any

from everwhen.ingest.files.turns import LeftOut, Origin, Read, Turn, as_object, objects

DAY_FILE = re.compile(r"\d{4}-\d\d-\d\d\.json")

_TS = re.compile(r"\d{9,10}\.\d{6}")
_MARKUP = re.compile(r"<((?:[@#!]|[a-z]++:)[^<>|\s]++)(?:\|([^<>]*+))?>")
_SENDERS = ("user", "bot_id", "subtype")
_SPOKEN = (None, "bot_message", "me_message", "file_share", "thread_broadcast", "file_comment")


def is_message(record: dict[str, Any]) -> bool:
    """Whether Slack wrote this object."""
    has_sender = "role" not in record and any(name in record for name in _SENDERS)
    return has_sender and isinstance(ts := record.get("ts"), str) and bool(_TS.fullmatch(ts))


def read_message(record: dict[str, Any], place: str, chat: str | int, origin: Origin) -> Read:
    """The message, with people's names in place of their ids."""
    if record.get("subtype") not in _SPOKEN:
        return LeftOut("notice")
    people = origin.above("users.json") or origin.above("org_users.json")
    text = _plain(str(record.get("text") or _attached(record)), people)
    if not text.strip():
        return LeftOut("message with no text")
    user = str(record.get("user") or "")
    profile = as_object(record.get("user_profile") or record.get("bot_profile"))
    name = _name(people.get(user)) or _name(profile) or record.get("username") or user or "unknown"
    is_bot = record.get("subtype") == "bot_message" or "bot_profile" in record
    said: dict[str, Any] = {"role": "assistant" if is_bot else "user", "name": str(name)}
    if thread := record.get("thread_ts"):
        said["metadata"] = {"thread_ts": thread}
    if DAY_FILE.fullmatch(origin.name) and origin.folder:
        chat = f"#{origin.folder}"
    own_id = str(record.get("client_msg_id") or "") or None
    return Turn(place, said | {"content": text}, chat, own_id, record["ts"])


def _name(person: object) -> str:
    profile = as_object(as_object(person).get("profile")) | as_object(person)
    return str(profile.get("real_name") or profile.get("display_name") or profile.get("name") or "")


def _attached(record: dict[str, Any]) -> str:
    files = [f"[file: {one.get('name') or 'unnamed'}]" for one in objects(record.get("files"))]
    cards = [one.get("text") or one.get("fallback") for one in objects(record.get("attachments"))]
    return "\n".join(map(str, filter(None, [*files, *cards])))


def _plain(text: str, people: dict[str, Any]) -> str:
    def spelled(match: re.Match[str]) -> str:
        target, label = match[1], match[2]
        if target[0] in "@#":
            return target[0] + (_name(people.get(target[1:])) or label or target[1:])
        if target[0] == "!":
            return label or f"@{target[1:]}"
        return f"{label} ({target})" if label and not target.endswith(label) else label or target

    # Slack escapes these three and no others, so "&copy;" is what somebody typed.
    text = _MARKUP.sub(spelled, text)
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
