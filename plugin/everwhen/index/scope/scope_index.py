"""All that is held in memory about one scope, as columns over its records."""

import threading
from itertools import compress

import numpy as np

from everwhen.index.analysis.records import Record, Segment
from everwhen.index.columns import Bools, Column, Labels
from everwhen.index.facts.fact_index import FactIndex, Topic, Validity, topic_of
from everwhen.index.scope.identifier_index import IdentifierIndex
from everwhen.index.scope.word_index import WordIndex
from everwhen.index.vectors.vector_table import VectorTable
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
        self.identifiers = IdentifierIndex()
        self.facts = FactIndex(self.records)
        self.vectors: VectorTable | None = None
        self.labels = {
            name: Labels() for name in ("kind", "role", "speaker", "session", "source", "metadata")
        }
        self.seq, self.at, self.recorded_at = Column(), Column(), Column()
        self.length, self.flags = Column(np.float32), Column(np.int8)
        self.told_from, self.told_to = Column(), Column()
        self.thread, self.before, self.after = Labels(), Column(), Column()
        self.thread_length = Column(np.float32)
        self.turn_number = Column(np.int32)
        self.current = Column(bool)
        self.total_length = 0
        self.revisions: dict[str, list[int]] = {}  # The first row of each, if there are several.
        self._first_revision: dict[str, int] = {}
        self.first_row: dict[str, int] = {}
        self._ends: list[tuple[int, int]] = []  # Each thread's last turn, and how many it has.
        self._validity = Validity(self.records, self.facts)
        self._withdrawn: set[int] = set()
        self._unsettled: set[Topic] = set()

    def __len__(self) -> int:
        return len(self.records)

    def add(self, segment: Segment) -> None:
        """Append a segment's records."""
        first, columns = len(self), segment.columns
        if not columns["seq"]:
            return
        self.records += segment.records()
        self.words.add(segment, first)
        for name, labels in self.labels.items():
            labels.add(columns[name])
        for name in ("seq", "at", "recorded_at", "length", "flags"):
            getattr(self, name).extend(columns[name])
        self.told_from.extend([told[0] if told else FOREVER for told in columns["told"]])
        self.told_to.extend([told[1] if told else FOREVER for told in columns["told"]])
        self.current.extend(np.ones(len(self) - first, bool))
        self.total_length += sum(columns["length"])
        self._thread(first)
        rows = range(first, len(self))
        # Backwards, so that an event's first row is the one that stays.
        self.first_row.update(zip(reversed(columns["event_id"]), reversed(rows), strict=True))
        for row in compress(rows, columns["identifiers"]):
            self.identifiers.add(row, self.records[row].identifiers)
        for row, claim in compress(enumerate(columns["claim"], first), columns["claim"]):
            self.facts.add(row, claim)
            self._unsettled.add(topic_of(claim))
        for row, key, part in zip(rows, columns["revision_key"], columns["part"], strict=True):
            if key and not part and self._first_revision.setdefault(key, row) != row:
                self._revise(self.revisions.setdefault(key, [self._first_revision[key]]), row)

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
        for starts in self.revisions.values():
            is_dated = as_of is not None and self.records[starts[0]].kind == "document"
            limit = as_of if is_dated else FOREVER
            recorded = [row for row in starts if known[row]]
            usable = [row for row in recorded if self.at.values[row] <= limit] or recorded[:1]
            for row in set(recorded).difference(usable[-1:]):
                known[self.rows_of(self.records[row].event_id)] = False
        return known

    def _thread(self, first: int) -> None:
        self.thread.add(list(map(_thread_key, self.records[first:])))
        threads = self.thread.values[first:]
        added = len(self.thread.codes) - len(self.thread_length.values)
        self.thread_length.extend(np.zeros(added))
        np.add.at(self.thread_length.values, threads, self.length.values[first:])
        self._ends += [(NO_ROW, 0)] * added
        before, numbers = [], []
        for row, thread in enumerate(threads.tolist(), first):
            last, turns = self._ends[thread]
            numbers.append(turns)
            if self.records[row].kind == "message":
                self._ends[thread] = (row, turns + 1)
                before.append(last)
            else:
                before.append(NO_ROW)
        self.turn_number.extend(numbers)
        self.before.extend(before)
        self.after.extend(np.full(len(threads), NO_ROW))
        linked = first + np.flatnonzero(self.before.values[first:] != NO_ROW)
        self.after.values[self.before.values[linked]] = linked

    def _revise(self, starts: list[int], row: int) -> None:
        for replaced in self.rows_of(self.records[starts[-1]].event_id):
            self.current.values[replaced] = False
            if claim := self.records[replaced].claim:
                self._withdrawn.add(replaced)
                self._unsettled.add(topic_of(claim))
        starts.append(row)


def _thread_key(record: Record) -> str | int:
    if record.session is not None and record.kind != "item":
        return record.session
    # Messages with no session belong together only if they were added together.
    return record.recorded_at if record.role else -record.seq
