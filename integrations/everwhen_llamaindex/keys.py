"""Give a session's messages their keys, since a ChatMessage has no id.

A key is a digest of the content and a count, as in "9f2c…41d0-2" for the second "yes". So resent
history has the keys it had before, also the forgotten ones.
"""

import hashlib
import itertools
import json
import re
from collections.abc import Iterator
from typing import Any

from everwhen import Event, Memory

_WIDTH, _FIRST_WIDTH = 32, 8  # In hex digits. Stores hold keys of both.
_KEY = re.compile(r"([0-9a-f]{32}|[0-9a-f]{8})-(\d+)(:\d+)?")


def is_attachment(event: Event) -> bool:
    """Whether this is a source that `add_messages` parted from a user's message."""
    key = _KEY.fullmatch(event.key or "")
    return bool(key and key[3])


class Keys:
    """The keys of one session, whose newest messages are `recent`."""

    def __init__(self, memory: Memory, session: str, recent: list[Event]) -> None:
        self._memory, self._session = memory, session
        self._recent = [key for event in recent if (key := _KEY.fullmatch(event.key or ""))]
        # A session keeps the width that it has, so that its forgotten messages stay forgotten.
        self._width = len(self._recent[-1][1]) if self._recent else _WIDTH

    def digest(self, record: dict[str, Any]) -> str:
        """Names a message's content. It is redacted first, so that it says nothing of a secret."""
        text = self._memory.redact(record["content"]).strip()
        calls = [(call["id"], call["name"]) for call in record.get("tool_calls", ())]
        identity = json.dumps([record["role"], text, calls, record.get("tool_call_id")])
        return hashlib.sha256(identity.encode()).hexdigest()[:_WIDTH]

    def in_order(self, digest: str) -> Iterator[str]:
        """The keys that messages with this content have had or will have."""
        if self._width != _FIRST_WIDTH:
            yield from itertools.takewhile(self._was_forgotten, _counted(digest[:_FIRST_WIDTH]))
        yield from _counted(digest[: self._width])

    def unused(self, digest: str) -> Iterator[str]:
        """Keys that no message has, after those that do. Any of them may have been forgotten."""
        stem = digest[: self._width]
        used = max((int(key[2]) for key in self._recent if key[1] == stem), default=0)
        while True:
            # Doubling and then halving, so that the thousandth "continue" takes few look-ups.
            step = 1
            while self._is_held(f"{stem}-{used + step}"):
                used, step = used + step, step * 2
            while step := step // 2:
                used += step * self._is_held(f"{stem}-{used + step}")
            used += 1
            yield f"{stem}-{used}"

    def _is_held(self, key: str) -> bool:
        return bool(self._memory.events(kind="message", session=self._session, key=key, last=1))

    def _was_forgotten(self, key: str) -> bool:
        return bool(self._memory.events(kind="tombstone", session=self._session, key=key, last=1))


def _counted(stem: str) -> Iterator[str]:
    return (f"{stem}-{count}" for count in itertools.count(1))
