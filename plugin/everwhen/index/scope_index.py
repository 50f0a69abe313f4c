"""All that is held in memory about one scope, as columns over its records."""

import threading

import numpy as np

from everwhen.index.anchors import AnchorIndex
from everwhen.index.columns import Bools, Column, Labels
from everwhen.index.fact_index import FactIndex, Topic, topic_of
from everwhen.index.records import Record, Segment
from everwhen.index.validity import Validity
from everwhen.index.vector_table import VectorTable
from everwhen.index.word_index import WordIndex
from everwhen.log.chain import Scope
from everwhen.model.times import FOREVER

NO_ROW = -1


class ScopeIndex:
    """A row is a record's position. Hold `lock` to read or change any of this.

    A thread is a run of records that are read together: a session, or a version of a document.
    """

    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.position = 0
        self.lock = threading.RLock()
        self.records: list[Record] = []
        self.words = WordIndex()
        self.anchors = AnchorIndex()
        self.facts = FactIndex(self.records)
        self.vectors: VectorTable | None = None
        self.labels = {
            name: Labels() for name in ("kind", "role", "speaker", "session", "source", "metadata")
        }
        self.at, self.recorded_at = Column(), Column()
        self.length, self.flags = Column(np.float32), Column(np.int8)
        self.told_from, self.told_to = Column(), Column()
        self.thread, self.before, self.after = Labels(), Column(), Column()
        self.thread_length, self.thread_turns = Column(np.float32), Column(np.float32)
        self.turn_number = Column(np.int32)
        self.current = Column(bool)
        self.total_length = 0
        self.revisions: dict[str, list[list[int]]] = {}
        self.first_row: dict[str, int] = {}
        self._last_in_thread: dict[int, int] = {}
        self._validity = Validity(self.records, self.facts)
        self._withdrawn: set[int] = set()
        self._unsettled: set[Topic] = set()

    def __len__(self) -> int:
        return len(self.records)

    def add(self, segment: Segment) -> None:
        """Append a segment's records."""
        first, new = len(self), segment.records
        if not new:
            return
        self.records += new
        self.words.add(segment, first)
        fields = dict(zip(Record._fields, zip(*new, strict=True), strict=True))
        for name, labels in self.labels.items():
            labels.add(fields[name])
        for name in ("at", "recorded_at", "length", "flags"):
            getattr(self, name).extend(fields[name])
        self.told_from.extend([told[0] if told else FOREVER for told in fields["told"]])
        self.told_to.extend([told[1] if told else FOREVER for told in fields["told"]])
        self.current.extend(np.ones(len(new), bool))
        self.total_length += sum(fields["length"])
        self._thread(first, new)
        for row, record in enumerate(new, first):
            if record.part == 0:
                self.first_row[record.event_id] = row
            if record.identifiers:
                self.anchors.add(row, record.identifiers)
            if record.claim:
                self.facts.add(row, record.claim)
                self._unsettled.add(topic_of(record.claim))
            if record.revision_key:
                self._revise(row, record.revision_key, record.part)

    def rows_of(self, event_id: str) -> range:
        """The rows of an event."""
        if (first := self.first_row.get(event_id)) is None:
            return range(0)
        end = first + 1
        while end < len(self.records) and self.records[end].part:
            end += 1
        return range(first, end)

    def validity(self, known_at: int | None = None) -> Validity:
        """When the facts held, by what had been recorded at `known_at`, or by now."""
        if known_at is None:
            self._validity.grow()
            self._validity.settle(self._unsettled, self._withdrawn)
            self._unsettled.clear()
            return self._validity
        validity = Validity(self.records, self.facts)
        validity.grow()
        unknown = set(np.flatnonzero(~self.latest(known_at, None)).tolist())
        validity.settle(self.facts.topics, unknown)
        return validity

    def latest(self, known_at: int | None, as_of: int | None) -> Bools:
        """Which rows belong to the revision or version that was the latest at those times."""
        if known_at is None and as_of is None:
            return self.current.values.copy()
        known = self.recorded_at.values <= (FOREVER if known_at is None else known_at)
        for versions in self.revisions.values():
            if len(versions) > 1:
                dated = as_of is not None and self.records[versions[0][0]].kind == "document"
                limit = as_of if dated and as_of is not None else FOREVER
                usable = [v for v in versions if known[v[0]] and self.at.values[v[0]] <= limit]
                for rows in usable[:-1]:
                    known[rows] = False
        return known

    def _thread(self, first: int, new: list[Record]) -> None:
        self.thread.add(map(_thread_key, new))
        threads = self.thread.values[first:]
        added = np.zeros(len(self.thread.codes) - len(self.thread_length.values))
        self.thread_length.extend(added)
        self.thread_turns.extend(added)
        np.add.at(self.thread_length.values, threads, self.length.values[first:])
        before, numbers, turns = [], [], self.thread_turns.values
        for row, thread, record in zip(range(first, len(self)), threads.tolist(), new, strict=True):
            is_turn = record.kind == "message"
            before.append(self._last_in_thread.get(thread, NO_ROW) if is_turn else NO_ROW)
            numbers.append(turns[thread])
            if is_turn:
                self._last_in_thread[thread] = row
                turns[thread] += 1
        self.turn_number.extend(numbers)
        self.before.extend(before)
        self.after.extend(np.full(len(new), NO_ROW))
        linked = first + np.flatnonzero(self.before.values[first:] != NO_ROW)
        self.after.values[self.before.values[linked]] = linked

    def _revise(self, row: int, key: str, part: int) -> None:
        versions = self.revisions.setdefault(key, [])
        if part == 0:
            for replaced in versions[-1] if versions else ():
                self.current.values[replaced] = False
                if claim := self.records[replaced].claim:
                    self._withdrawn.add(replaced)
                    self._unsettled.add(topic_of(claim))
            versions.append([])
        versions[-1].append(row)


def _thread_key(record: Record) -> str | int:
    if record.session is not None and record.kind != "item":
        return record.session
    # Messages with no session belong together only if they were added together.
    return record.recorded_at if record.role else -record.seq
