"""Choose a conversation's session and keys, from its own ids and words and never its file's name.

So a renamed file writes nothing, an appended turn writes one event, and two conversations that
both open with "Hi", or both number their turns from 1, don't overwrite each other.
"""

import hashlib
import itertools
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from typing import NamedTuple

from everwhen.ingest.writer import Writer
from everwhen.model.events import Event

# A UUID or a long random run is one message's alone. "1" or "msg-7" is in many files.
_UNIQUE_ID = re.compile(r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-|(?=\d{0,19}[A-Za-z])[^\W_]{20}")
_LONGEST_ID = 200
_OPENINGS_TRIED = 8


class Said(NamedTuple):
    """A turn as it would be stored. It is redacted, so its digest can't give a password away."""

    id: str | None
    at: datetime | None
    role: str
    speaker: str | None
    text: str
    calls: str


def identify(
    session: str | None, turns: Sequence[Said], former: Sequence[Said | None], stored: Writer
) -> tuple[str, list[str]]:
    """The session, and a key for each turn.

    `former` is each turn as the first releases read it. One that they stored keeps its key.
    """
    keys = _numbered(_key(turn) for turn in turns)
    former_keys = keys if former == turns else _former_keys(former)
    name = session or _unnamed_session(turns, keys, former_keys, stored)
    keys = _numbered(
        old if old and old != key and stored.has_key(name, old) else key
        for key, old in zip(keys, former_keys, strict=True)
    )
    own = _numbered(_own_id(turn) or key for turn, key in zip(turns, keys, strict=True))
    if session is None or own == keys:
        return name, keys
    texts = [{turn.text, (old or turn).text} for turn, old in zip(turns, former, strict=True)]
    return name, _own_ids_if_free(texts, own, keys, stored.messages(name))


def content_key(turn: Said) -> str:
    """The key of a turn that has no id of its own."""
    return _digest("\0".join(map(str, turn)))


def _own_id(turn: Said) -> str | None:
    return turn.id if turn.id and len(turn.id) <= _LONGEST_ID else None


def _key(turn: Said) -> str:
    own = _own_id(turn)
    return own if own and _UNIQUE_ID.search(own) else content_key(turn)


def _former_keys(former: Sequence[Said | None]) -> list[str | None]:
    keys = iter(_numbered(_key(turn) for turn in former if turn))
    return [next(keys) if turn else None for turn in former]


def _numbered(keys: Iterable[str]) -> list[str]:
    """The same words twice are two turns."""
    seen: Counter[str] = Counter()
    numbered = []
    for key in keys:
        seen[key] += 1
        numbered.append(key if seen[key] == 1 else f"{key}#{seen[key]}")
    return numbered


def _own_ids_if_free(
    texts: Sequence[set[str]], own: list[str], by_content: list[str], events: list[Event]
) -> list[str]:
    """Short ids are keys unless the session holds another conversation under them.

    A few turns that differ are edits, and become revisions. `texts` has each turn's readings.
    """
    held = {event.key: event.data.get("content", event.text) for event in events}
    agrees = {key: held[key] in text for text, key in zip(texts, own, strict=True) if key in held}
    pairs = list(zip(own, by_content, strict=True))
    gave_way_before = any(key != other and other in held for key, other in pairs)
    if not gave_way_before and (not agrees or sum(agrees.values()) * 2 > len(agrees)):
        return own
    return [key if agrees.get(key) and other not in held else other for key, other in pairs]


def _unnamed_session(
    turns: Sequence[Said], keys: list[str], former_keys: Sequence[str | None], stored: Writer
) -> str:
    """The session that an earlier release gave the conversation, or else the one that it gets."""
    # Many conversations share one system prompt.
    has_spoken = any(turn.role != "system" for turn in turns)
    pairs = [
        (key, old)
        for turn, key, old in zip(turns, keys, former_keys, strict=True)
        if turn.role != "system" or not has_spoken
    ]

    def held(name: str) -> set[str | None]:
        return {one.key for one in stored.messages(name) if one.role != "system" or not has_spoken}

    opening, former_opening = [key for key, _ in pairs], [old for _, old in pairs if old]
    if former_opening and former_opening != opening:
        name = _session(former_opening, pairs, held)
        if held(name) or stored.has_key(name, former_opening[0]):
            return name
    return _session(opening, pairs, held)


def _session(
    opening: list[str],
    turns: Sequence[tuple[str, str | None]],
    keys_in: Callable[[str], set[str | None]],
) -> str:
    """Name a conversation after its opening, taking in more turns if another opens the same way.

    `turns` has each turn's key, and its former one.
    """
    name, free, best, most = "", None, None, 0
    for count, key in enumerate(itertools.chain(opening, itertools.repeat("")), 1):
        name = f"chat-{_digest(name + key)[:12]}"
        held = keys_in(name)
        shared = sum(new in held or (old or new) in held for new, old in turns) if held else 0
        if shared == len(turns):
            return name
        if shared > most and shared * 2 > min(len(held), len(turns)):
            best, most = name, shared
        free = free or (None if held else name)
        # The search goes past a free name, since its session may have been forgotten.
        if free and count >= min(_OPENINGS_TRIED, len(opening)):
            break
    return best or free or name


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()[:20]
