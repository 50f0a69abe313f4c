"""A scope's items by namespace, kept in step with the log at the cost of what has changed."""

import threading
from bisect import bisect_left, insort
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from langgraph.store.base import MatchCondition

from everwhen import Event, Memory
from everwhen_langchain.filters import namespace_matches

Namespace = tuple[str, ...]

# An item's session is this root and its labels, joined by dots, which no label may hold. The
# root keeps a namespace apart from a chat thread of the same name.
_ROOT = "langgraph"


def session_of(namespace: Namespace) -> str:
    """The session in which a namespace's items are stored."""
    return ".".join((_ROOT, *namespace))


def namespace_of(event: Event) -> Namespace:
    """The namespace of a stored item."""
    return tuple((event.session or "").split(".")[1:])


@dataclass(eq=False)
class Entry:
    """An item: its newest revision, and when each of its revisions was put, by `seq`."""

    latest: Event
    revisions: dict[int, datetime] = field(default_factory=dict)

    @property
    def created_at(self) -> datetime:
        """When its oldest revision was put."""
        return next(iter(self.revisions.values()))


@dataclass
class _Node:
    """A namespace. `under` has its own items and all those below it, oldest first."""

    under: dict[tuple[str | None, str | None], Entry] = field(default_factory=dict)
    own: int = 0
    children: dict[str, "_Node"] = field(default_factory=dict)
    labels: list[str] = field(default_factory=list)  # The children's, sorted.


class Catalog:
    """Hold `lock` from `catch_up` until the answer is made."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self._root = _Node()
        self._live: dict[int, str] = {}  # Each revision's id, by seq.
        self._by_id: dict[str, Entry] = {}
        self._erased_through = 0

    def catch_up(self, memory: Memory) -> None:
        """Take in what any process has put or erased since the last time."""
        tombstones = _tail(memory, "tombstone", self._erased_through if self._live else None)
        for tombstone in tombstones:
            if tombstone.seq > self._erased_through:
                for seq in tombstone.data["erased"]:
                    self._erase(seq)
        known = next(reversed(self._live), 0)
        events = _tail(memory, "item", known) if known else []
        # A forgotten scope leaves no tombstone under its name, and starts counting again.
        if not any(event.id == self._live[known] for event in events):
            self._root, self._live, self._by_id, known = _Node(), {}, {}, 0
            events = memory.events(kind="item")
        for event in events:
            if event.seq > known:
                self._add(event)
        self._erased_through = tombstones[-1].seq if tombstones else 0

    def under(self, prefix: Namespace) -> Iterator[Entry]:
        """The items under a prefix, in the order of their first put."""
        return iter(self._node(prefix).under.values())

    def find(self, prefix: Namespace, event_id: str) -> Entry | None:
        """The item under a prefix whose newest revision is this event."""
        entry = self._by_id.get(event_id)
        if entry is None or entry.latest.id != event_id:
            return None
        return self._node(prefix).under.get((entry.latest.session, entry.latest.key))

    def namespaces(
        self, conditions: Sequence[MatchCondition], depth: int | None = None
    ) -> Iterator[Namespace]:
        """Those that hold an item and meet every condition, sorted, and cut to a depth."""
        start = next((tuple(one.path) for one in conditions if one.match_type == "prefix"), ())

        def walk(node: _Node, path: Namespace) -> Iterator[Namespace]:
            if node.own and all(namespace_matches(path, one) for one in conditions):
                yield path[:depth]
                if depth is not None and len(path) >= depth:
                    return
            wanted = start[len(path)] if len(path) < len(start) else "*"
            for label in node.labels if wanted == "*" else [wanted] * (wanted in node.children):
                for found in walk(node.children[label], (*path, label)):
                    yield found
                    if depth is not None and len(path) >= depth:
                        return

        return walk(self._root, ())

    def sessions(self, prefix: Namespace) -> list[str] | None:
        """The sessions of the items under a prefix, or None if those are all the items."""
        if len(self._node(prefix).under) == len(self._root.under):
            return None
        return [session_of(one) for one in self.namespaces([MatchCondition("prefix", prefix)])]

    def _node(self, prefix: Namespace) -> _Node:
        node = self._root
        for label in prefix:
            node = node.children.get(label) or _Node()
        return node

    def _add(self, event: Event) -> None:
        name = event.session, event.key
        entry = self._root.under.get(name) or Entry(event)
        if not entry.revisions and f"{event.session}.".startswith(f"{_ROOT}."):
            node = self._root
            node.under[name] = entry
            for label in namespace_of(event):
                if label not in node.children:
                    node.children[label] = _Node()
                    insort(node.labels, label)
                node = node.children[label]
                node.under[name] = entry
            node.own += 1
        entry.latest, entry.revisions[event.seq] = event, event.recorded_at
        self._live[event.seq], self._by_id[event.id] = event.id, entry

    def _erase(self, seq: int) -> None:
        if seq not in self._live:
            return
        entry = self._by_id.pop(self._live.pop(seq))
        del entry.revisions[seq]
        name, node = (entry.latest.session, entry.latest.key), self._root
        if entry.revisions or node.under.pop(name, None) is None:
            return
        for label in namespace_of(entry.latest):
            parent, node = node, node.children[label]
            del node.under[name]
            if not node.under:
                del parent.children[label], parent.labels[bisect_left(parent.labels, label)]
                return
        node.own -= 1


def _tail(memory: Memory, kind: Literal["item", "tombstone"], seq: int | None) -> list[Event]:
    """The newest events of a kind, at least as far back as `seq`."""
    count = 1
    while True:
        events = memory.events(kind=kind, last=count)
        if seq is None or len(events) < count or events[0].seq <= seq:
            return events
        count *= 8
