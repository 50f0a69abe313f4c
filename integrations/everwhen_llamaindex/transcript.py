"""Keep one session's chat history in the log, and read it back."""

import functools
import hashlib
import itertools
import json
import threading
from collections import defaultdict, deque
from collections.abc import Iterator
from typing import Any, NamedTuple

from llama_index.core.base.llms.types import ChatMessage

from everwhen import Event, Memory
from everwhen_llamaindex.messages import from_event, to_record

# The item that says where the history starts, once `replace` has made it differ from the session.
_START = "llamaindex-window"


class Entry(NamedTuple):
    """A message of the history, and the id of its event."""

    event_id: str
    message: ChatMessage


class Transcript:
    """A session's history. Every read asks the log, so what is forgotten is gone from it at once.

    A ChatMessage has no id. Its key is a digest of its content and a count, as in "9f2c41d0-2" for
    the second "yes". So resent history has the keys it had before, also the forgotten ones.
    """

    def __init__(self, memory: Memory, session: str) -> None:
        self._memory = memory
        self._session = session
        self._lock = threading.Lock()
        # The messages as they were given, with the media and reasoning that the log leaves out.
        self._originals: dict[str, ChatMessage] = {}

    def read(self, last: int | None = None) -> list[Entry]:
        """The history, oldest first, from the `last` so many messages of the session."""
        with self._lock:
            events = self._history(self._events(last))
            originals = self._originals
            self._originals = {e.id: originals[e.id] for e in events if e.id in originals}
        return [Entry(e.id, originals.get(e.id) or from_event(e)) for e in events]

    def append(self, messages: list[ChatMessage]) -> None:
        """Record messages as newly said, even if the same was said or forgotten before."""
        with self._lock:
            for message in messages:
                if record := to_record(message):
                    self._originals[self._add_anew(record).id] = message

    def replace(self, messages: list[ChatMessage]) -> None:
        """Make these the history, recording only those that the session has never held."""
        said = [(message, record) for message in messages if (record := to_record(message))]
        with self._lock:
            events = self._resolve([record for _, record in said])
            kept = {e.id: message for e, (message, _) in zip(events, said, strict=True) if e}
            stored = self._events()
            if list(kept) != [event.id for event in self._history(stored)]:
                start = {"keep": list(kept), "after": max((e.seq for e in stored), default=0)}
                self._memory.add_item(_START, start, session=self._session)
            self._originals = kept

    def _events(self, last: int | None = None) -> list[Event]:
        return self._memory.events(kind="message", session=self._session, current=True, last=last)

    def _history(self, events: list[Event]) -> list[Event]:
        starts = self._memory.events(kind="item", session=self._session, key=_START, last=1)
        if not starts:
            return events
        start = starts[0].data["value"]
        by_id = {event.id: event for event in events}
        kept = [by_id[event_id] for event_id in start["keep"] if event_id in by_id]
        return kept + [event for event in events if event.seq > start["after"]]

    def _add_anew(self, record: dict[str, Any]) -> Event:
        keys, added = _keys(self._digest(record)), list[Event]()
        while not added:
            key = next(keys)
            if not self._memory.events(kind="message", session=self._session, key=key, last=1):
                added = self._memory.add_messages([record | {"id": key}], session=self._session)
        return added[0]

    def _resolve(self, records: list[dict[str, Any]]) -> list[Event | None]:
        """The event of each record, written now if it is new, or None if it was forgotten."""
        stored = self._events()
        taken = {event.key for event in stored}
        alike: defaultdict[str, deque[Event]] = defaultdict(deque)
        for event in stored:
            if record := to_record(from_event(event)):
                alike[self._digest(record)].append(event)
        keys = functools.cache(_keys)
        found: list[Event | str] = [
            alike[digest].popleft()
            if alike[digest]
            else next(key for key in keys(digest) if key not in taken)
            for digest in map(self._digest, records)
        ]
        new = [r | {"id": f} for r, f in zip(records, found, strict=True) if isinstance(f, str)]
        added = self._memory.add_messages(new, session=self._session) if new else []
        written = {event.key: event for event in added}
        return [written.get(f) if isinstance(f, str) else f for f in found]

    def _digest(self, record: dict[str, Any]) -> str:
        # Redacted and short, so that it says nothing about a secret and little about the rest.
        text = self._memory.redact(record["content"]).strip()
        calls = [(call["id"], call["function"]["name"]) for call in record.get("tool_calls", ())]
        identity = json.dumps([record["role"], text, calls, record.get("tool_call_id")])
        return hashlib.sha256(identity.encode()).hexdigest()[:8]


def _keys(digest: str) -> Iterator[str]:
    return (f"{digest}-{count}" for count in itertools.count(1))
