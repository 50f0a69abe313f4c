"""Keep one session's chat history in the log, and read it back."""

import functools
import threading
from collections import defaultdict, deque
from datetime import timedelta
from itertools import takewhile
from typing import Any, NamedTuple

from llama_index.core.base.llms.types import ChatMessage

from everwhen import Conversation, Event
from everwhen_llamaindex.keys import Keys, is_attachment
from everwhen_llamaindex.messages import attachments_of, from_event, to_record

# The item that says where the history starts, once `replace` has made it differ from the session.
_START = "llamaindex-window"
_RECENT = 8
_RETRIED_WITHIN = timedelta(hours=1)

_Record = dict[str, Any]


class Entry(NamedTuple):
    """A message of the history, with the id and the place of its event."""

    event_id: str
    seq: int
    message: ChatMessage


class Transcript:
    """A session's history. Every read asks the log, so what is forgotten leaves it at once."""

    def __init__(self, conversation: Conversation, session: str) -> None:
        self._conversation = conversation
        self._memory = conversation.memory
        self._session = session
        self._lock = threading.Lock()
        # The messages as they were given, with the media and reasoning that the log leaves out.
        self._originals: dict[str, ChatMessage] = {}
        # The newest message given to this object, until a prompt is made with it.
        self._unasked: str | None = None

    def read(self, last: int | None = None) -> list[Entry]:
        """The history, oldest first, from the `last` so many messages of the session."""
        with self._lock:
            events = self._history(self._events(last))
            held = ((event, self._originals.get(event.id)) for event in events)
            originals = {e.id: given for e, given in held if given and self._is_whole(e, given)}
            self._originals = originals
        return [Entry(e.id, e.seq, originals.get(e.id) or from_event(e)) for e in events]

    def was_asked(self) -> None:
        """Note that a model is being sent the history. The same question again is then a retry."""
        self._unasked = None

    def append(self, messages: list[ChatMessage]) -> None:
        """Record messages as newly said, even if the same was said or forgotten before."""
        with self._lock:
            for message in messages:
                if record := to_record(message):
                    recent = self._events(_RECENT)
                    keys = Keys(self._memory, self._session, recent)
                    event = self._retried(record, recent, keys) or self._add(message, record, keys)
                    self._originals[event.id], self._unasked = message, event.id

    def replace(self, messages: list[ChatMessage]) -> None:
        """Make these the history, recording only those that the session has never held."""
        said = [(message, record) for message in messages if (record := to_record(message))]
        with self._lock:
            before = self._history(self._events())
            events = self._resolve(said)
            kept = {e.id: message for e, (message, _) in zip(events, said, strict=True) if e}
            left = _left_behind(before, [event for event in events if event])
            self._conversation.set_aside(left)
            self._keep(list(kept), self._events())
            self._originals, self._unasked = kept, next(reversed(kept), None)

    def _events(self, last: int | None = None) -> list[Event]:
        found = self._memory.events(kind="message", session=self._session, current=True, last=last)
        return [one for one in found if not (is_attachment(one) or "abandoned" in one.metadata)]

    def _history(self, events: list[Event]) -> list[Event]:
        starts = self._memory.events(kind="item", session=self._session, key=_START, last=1)
        if not starts:
            return events
        start = starts[0].data["value"]
        by_id = {event.id: event for event in events}
        kept = [by_id[event_id] for event_id in start["keep"] if event_id in by_id]
        return kept + [event for event in events if event.seq > start["after"]]

    def _is_whole(self, event: Event, message: ChatMessage) -> bool:
        """Whether none of the message's attachments has been forgotten."""
        keys = (f"{event.key}:{n}" for n, _ in enumerate(attachments_of(message), 1))
        return all(self._memory.events(session=self._session, key=key, last=1) for key in keys)

    def _keep(self, ids: list[str], stored: list[Event]) -> None:
        if ids != [event.id for event in self._history(stored)]:
            start = {"keep": ids, "after": max((e.seq for e in stored), default=0)}
            self._memory.add_item(_START, start, session=self._session)

    def _retried(self, record: _Record, recent: list[Event], keys: Keys) -> Event | None:
        """The same question, if it is the session's last word: its run failed before the reply."""
        if not recent or record["role"] != "user" or recent[-1].id == self._unasked:
            return None
        last = recent[-1]
        if last.role != "user" or _digest(last, keys) != keys.digest(record):
            return None
        if abs(self._conversation.now - last.at) > _RETRIED_WITHIN:
            return None
        if self._history(recent)[-1:] == [last]:
            return last
        # The retry came with a `chat_history`, which took the question out of the window.
        stored = self._events()
        ids = [event.id for event in self._history(stored)]
        if last.id in ids:
            return None
        self._keep([*ids, last.id], stored)
        return last

    def _add(self, message: ChatMessage, record: _Record, keys: Keys) -> Event:
        unused = keys.unused(keys.digest(record))
        return next(event for key in unused for event in self._write([(message, record, key)]))

    def _write(self, keyed: list[tuple[ChatMessage, _Record, str]]) -> list[Event]:
        """Those whose keys were forgotten are left out."""
        given = [record | {"id": key} for _, record, key in keyed]
        for one, (message, _, _) in zip(given, keyed, strict=True):
            one["content"] = [one["content"], *attachments_of(message)]
        added = self._memory.add_messages(given, session=self._session, at=self._conversation.now)
        return [event for event in added if not is_attachment(event)]

    def _resolve(self, said: list[tuple[ChatMessage, _Record]]) -> list[Event | None]:
        """The event of each message, written now if it is new, or None if it was forgotten."""
        stored = self._events()
        keys, taken = Keys(self._memory, self._session, stored), {event.key for event in stored}
        alike: defaultdict[str | None, deque[Event]] = defaultdict(deque)
        for event in stored:
            alike[_digest(event, keys)].append(event)
        in_order = functools.cache(keys.in_order)
        found: list[Event | str] = [
            alike[digest].popleft()
            if alike[digest]
            else next(key for key in in_order(digest) if key not in taken)
            for digest in (keys.digest(record) for _, record in said)
        ]
        new = [(*one, f) for one, f in zip(said, found, strict=True) if isinstance(f, str)]
        written = {event.key: event for event in self._write(new)}
        return [written.get(f) if isinstance(f, str) else f for f in found]


def _digest(event: Event, keys: Keys) -> str | None:
    record = to_record(from_event(event))
    return keys.digest(record) if record else None


def _left_behind(before: list[Event], now: list[Event]) -> list[Event]:
    """The end of a history that a new one has gone back from, to edit or regenerate it."""
    held, ids = {(event.role, event.text) for event in now}, {event.id for event in now}
    asked = [n for n, one in enumerate(before) if one.role == "user" and ("user", one.text) in held]
    later = before[asked[-1] + 1 :] if asked else []
    replies = list(takewhile(lambda event: event.role != "user", later))
    # A client may resend an answer without the tool calls that led to it.
    if any((reply.role, reply.text) in held for reply in replies):
        later = later[len(replies) :]
    left = [event for event in later if event.id not in ids]
    # A question that nothing has answered is left out by a retry, which then puts it again.
    return left if any(event.role == "assistant" for event in left) else []
