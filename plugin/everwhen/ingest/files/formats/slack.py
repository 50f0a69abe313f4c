"""Read a message of a Slack export, which has a folder for each channel and a file for each day."""

import itertools
import re
from typing import Any

from everwhen.ingest.files.turns import LeftOut, Origin, Read, Turn, as_object, objects

DAY_FILE = re.compile(r"\d{4}-\d\d-\d\d\.json")

_TS = re.compile(r"\d{9,10}\.\d{6}")
_MARKUP = re.compile(r"<((?:[@#!]|[a-z]++:)[^<>|\s]++)(?:\|([^<>]*+))?>")
_SLACKBOT = "USLACKBOT"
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
    written = str(record.get("text") or _attached(record))
    text = _plain(written or _laid_out(record), people)
    if not text.strip():
        return LeftOut("message with no text")
    user = str(record.get("user") or "")
    profile = as_object(record.get("user_profile") or record.get("bot_profile"))
    name = _name(people.get(user)) or _name(profile) or record.get("username") or user
    is_stated_bot = record.get("subtype") == "bot_message" or "bot_profile" in record
    # The first releases looked no further.
    former = {"role": "assistant" if is_stated_bot else "user", "name": str(name or "unknown")}
    said: dict[str, Any] = dict(former)
    if is_stated_bot or _is_bot(record, people):
        is_named = name and name != user
        said = {"role": "assistant", "name": str(name) if is_named else _bot_name(record, people)}
    if thread := record.get("thread_ts"):
        said["metadata"] = {"thread_ts": thread}
    if DAY_FILE.fullmatch(origin.name) and origin.folder:
        chat = f"#{origin.folder}"
    own_id = str(record.get("client_msg_id") or "") or None
    said["content"] = text
    return Turn(place, said, chat, own_id, record["ts"], former=former if written else None)


def _is_bot(record: dict[str, Any], people: dict[str, Any]) -> bool:
    if not (user := record.get("user")):
        return bool(record.get("bot_id"))
    account = as_object(people.get(str(user)))
    return user == _SLACKBOT or bool(account.get("is_bot") if account else record.get("bot_id"))


def _bot_name(record: dict[str, Any], people: dict[str, Any]) -> str:
    """The name of the account that has the bot's id, or of its service. Failing those, its id."""
    if record.get("user") == _SLACKBOT:
        return "Slackbot"
    bot_id = record.get("bot_id")
    accounts = (
        _name(person)
        for person in people.values()
        if bot_id and as_object(person.get("profile")).get("bot_id") == bot_id
    )
    services = (card.get("service_name") for card in objects(record.get("attachments")))
    name = next(filter(None, itertools.chain(accounts, services)), None)
    return str(name or bot_id or record.get("user") or "bot")


def _name(person: object) -> str:
    profile = as_object(as_object(person).get("profile")) | as_object(person)
    return str(profile.get("real_name") or profile.get("display_name") or profile.get("name") or "")


def _attached(record: dict[str, Any]) -> str:
    files = [f"[file: {one.get('name') or 'unnamed'}]" for one in objects(record.get("files"))]
    cards = [one.get("text") or one.get("fallback") for one in objects(record.get("attachments"))]
    return "\n".join(map(str, filter(None, [*files, *cards])))


def _laid_out(record: dict[str, Any]) -> str:
    """A bot may put all its words in layout blocks, or in a card's title."""
    cards = objects(record.get("attachments"))
    blocks = [block for holder in (record, *cards) for block in objects(holder.get("blocks"))]
    texts = [card.get(name) for card in cards for name in ("pretext", "title")]
    for block in blocks:
        parts = [block.get("text"), *objects(block.get("fields")), *objects(block.get("elements"))]
        texts += [as_object(part).get("text") for part in parts]
    return "\n".join(text for text in texts if isinstance(text, str) and text)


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
