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

from everwhen.model.events import Event

# A UUID or a long random run is one message's alone. "1" or "msg-7" is in many files.
_UNIQUE_ID = re.compile(r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-|(?=\d{0,19}[A-Za-z])[^\W_]{20}")
_LONGEST_ID = 200
_OPENINGS_TRIED = 8

_Stored = Callable[[str], list[Event]]


class Said(NamedTuple):
    """A turn as it would be stored. It is redacted, so its digest can't give a password away."""

    id: str | None
    at: datetime | None
    role: str
    speaker: str | None
    text: str
    calls: str


def identify(session: str | None, turns: Sequence[Said], stored: _Stored) -> tuple[str, list[str]]:
    """The session, and a key for each turn. `stored` lists the messages that a session has."""
    keys = _numbered(_key(turn) for turn in turns)
    if session is None:
        return _session(turns, keys, stored), keys
    own = _numbered(_own_id(turn) or key for turn, key in zip(turns, keys, strict=True))
    if own == keys:
        return session, keys
    return session, _own_ids_if_free(turns, own, keys, stored(session))


def content_key(turn: Said) -> str:
    """The key of a turn that has no id of its own."""
    return _digest("\0".join(map(str, turn)))


def _own_id(turn: Said) -> str | None:
    return turn.id if turn.id and len(turn.id) <= _LONGEST_ID else None


def _key(turn: Said) -> str:
    own = _own_id(turn)
    return own if own and _UNIQUE_ID.search(own) else content_key(turn)


def _numbered(keys: Iterable[str]) -> list[str]:
    """The same words twice are two turns."""
    seen: Counter[str] = Counter()
    numbered = []
    for key in keys:
        seen[key] += 1
        numbered.append(key if seen[key] == 1 else f"{key}#{seen[key]}")
    return numbered


def _own_ids_if_free(
    turns: Sequence[Said], own: list[str], by_content: list[str], events: list[Event]
) -> list[str]:
    """Short ids are keys unless the session holds another conversation under them.

    A few turns that differ are edits, and become revisions.
    """
    held = {event.key: event.data.get("content", event.text) for event in events}
    agrees = {
        key: held[key] == turn.text for turn, key in zip(turns, own, strict=True) if key in held
    }
    pairs = list(zip(own, by_content, strict=True))
    gave_way_before = any(key != other and other in held for key, other in pairs)
    if not gave_way_before and (not agrees or sum(agrees.values()) * 2 > len(agrees)):
        return own
    return [key if agrees.get(key) and other not in held else other for key, other in pairs]


def _session(turns: Sequence[Said], keys: list[str], stored: _Stored) -> str:
    """Name a conversation after its opening, taking in more turns if another opens the same way."""
    # Many conversations share one system prompt.
    spoken = [key for turn, key in zip(turns, keys, strict=True) if turn.role != "system"]
    opening, mine = spoken or keys, set(spoken or keys)
    name, free, best, most = "", None, None, 0
    for count, key in enumerate(itertools.chain(opening, itertools.repeat("")), 1):
        name = f"chat-{_digest(name + key)[:12]}"
        held = {event.key for event in stored(name) if event.role != "system" or not spoken}
        shared = len(held & mine)
        if shared == len(mine):
            return name
        if shared > most and shared * 2 > min(len(held), len(mine)):
            best, most = name, shared
        free = free or (None if held else name)
        # The search goes past a free name, since its session may have been forgotten.
        if free and count >= min(_OPENINGS_TRIED, len(opening)):
            break
    return best or free or name


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()[:20]
