"""All that is held in memory about one scope, as columns over its records."""

import threading
from collections.abc import Sequence
from itertools import compress
from typing import Any

import numpy as np

from everwhen.index.analysis.passages import Claim
from everwhen.index.analysis.records import Analysed, Record, Segment, claimed, segment_of
from everwhen.index.columns import Bools, Column, Ints, Labels
from everwhen.index.facts.fact_index import FactIndex, Topic, Validity, topic_of
from everwhen.index.scope.identifier_index import IdentifierIndex
from everwhen.index.scope.statement_table import StatementTable
from everwhen.index.scope.word_index import WordIndex
from everwhen.index.vectors.vector_table import VectorTable
from everwhen.log.chain import Scope
from everwhen.model.events import Event
from everwhen.model.times import FOREVER

NO_ROW = -1
_FIRST_READ_PART = 1000  # No message has so many claims by the rules.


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
        self.statements = StatementTable()
        self.kept: tuple[object, Any] = (None, None)  # A reader's last result, under its key.
        self.is_dropped = self.keeps_past = False
        self.archived: list[int] = []  # Replaced versions of documents, which were not loaded.
        self.large_events: dict[int, Event] = {}  # The last few that were read, by `seq`.
        self.superseded: dict[int, list[int]] = {}  # The later messages that override one.
        self.seq, self._logged = Column(), Column()  # Of the rows that came in log order.
        self._read_later: dict[str, list[int]] = {}
        self._unindexed: list[tuple[int, Analysed]] = []
        self._retractions: list[Record] = []
        self._results: dict[str, int] = {}
        self.at, self.recorded_at = Column(), Column()
        self.length, self.flags = Column(np.float32), Column(np.int16)
        self.told_from, self.told_to = Column(), Column()
        self.thread, self.before, self.after = Labels(), Column(), Column()
        self.thread_length = Column(np.float32)
        self.turn_number = Column(np.int32)
        self.current = Column(bool)
        self.total_length = self._removed = 0
        self.revisions: dict[str, list[int]] = {}  # The first row of each, if there are several.
        self._first_revision: dict[str, int] = {}
        self.first_row: dict[str, int] = {}
        self._ends: list[tuple[int, int]] = []  # Each thread's last turn, and how many it has.
        self._validity = Validity(self.records, self.facts)
        self._withdrawn: set[int] = set()
        self._unsettled: set[Topic] = set()

    def __len__(self) -> int:
        return len(self.records)

    @property
    def size(self) -> int:
        """How many records count in the words' statistics: those erased in place do not."""
        return len(self) - self._removed

    @property
    def usual_length(self) -> float:
        """The mean length of those records."""
        return self.total_length / self.size if self.size else 1

    def add(self, segment: Segment) -> None:
        """Append the records of the next events."""
        first, columns = len(self), segment.columns
        self.archived += segment.archived
        self.records += segment.records()
        self.seq.extend(columns["seq"])
        self._logged.extend(np.arange(first, len(self)))
        self._index(segment)
        rows = range(first, len(self))
        # Backwards, so that an event's first row is the one that stays.
        self.first_row.update(zip(reversed(columns["event_id"]), reversed(rows), strict=True))
        for row, claim in compress(enumerate(columns["claim"], first), columns["claim"]):
            self._note(row, claim)
        for row, call in compress(enumerate(columns["call"], first), columns["call"]):
            if (earlier := self._results.get(call)) is not None:
                self.superseded[earlier] = [row]
            self._results[call] = row
        for row, key, part in zip(rows, columns["revision_key"], columns["part"], strict=True):
            if key and not part and self._first_revision.setdefault(key, row) != row:
                self._revise(self.revisions.setdefault(key, [self._first_revision[key]]), row)

    def add_claim(self, source: int, claim: Claim) -> int:
        """Append a claim read in a row, and return its own row. `index_claims` follows."""
        row, record = len(self), self.records[source]
        others = self._read_later.setdefault(record.event_id, [])
        self._unindexed.append((source, claimed(record, _FIRST_READ_PART + len(others), claim)))
        self.records.append(self._unindexed[-1][1][0])
        others.append(row)
        self._note(row, claim)
        if not self.current.values[source]:
            self._withdrawn.add(row)
        return row

    def index_claims(self) -> None:
        """Give the appended claims their columns and words, all at once."""
        if self._unindexed:
            sources, analysed = map(list, zip(*self._unindexed, strict=True))
            self._index(segment_of(analysed))
            self.current.values[-len(sources) :] = self.current.values[sources]
            self.turn_number.values[-len(sources) :] = self.turn_number.values[sources] + 1
            self._unindexed.clear()

    def remove(self, first: int) -> None:
        """Hide an erased message for good, and close the gap in its thread."""
        record, thread = self.records[first], self.thread.values[first]
        rows = self.rows_of(record.event_id)
        before, after = int(self.before.values[first]), int(self.after.values[first])
        if before != NO_ROW:
            self.after.values[before] = after
        if after != NO_ROW:
            self.before.values[after] = before
        self._ends[thread] = (
            self._ends[thread][0] if after != NO_ROW else before,
            self._ends[thread][1] - 1,
        )
        numbers = self.turn_number.values
        numbers -= (self.thread.values == thread) & (numbers > numbers[first])
        self._removed += len(rows)
        self.current.values[rows], self.recorded_at.values[rows] = False, FOREVER + 1
        self.words.remove(rows)
        for row in rows:
            self.total_length -= self.records[row].length
            self.thread_length.values[thread] -= self.records[row].length
            self.identifiers.remove(row, self.records[row].identifiers)
            if claim := self.records[row].claim:
                self.facts.topics[topic_of(claim)].remove(row)
                self._validity.forget(row)
                self._unsettled.add(topic_of(claim))
        del self.first_row[record.event_id]
        self.large_events.pop(record.seq, None)

    def rename(self, subject: str, name: str) -> None:
        """Have the claims about a subject be about somebody whose name is now known."""
        self._unsettled.update(self.facts.rename(subject, name))

    def rows_at(self, seqs: Sequence[int]) -> Ints:
        """The first row of each of these events, or NO_ROW for one that was erased."""
        if not len(self):
            return np.full(len(seqs), NO_ROW)
        places = np.minimum(self.seq.values.searchsorted(seqs), len(self.seq.values) - 1)
        return np.where(self.seq.values[places] == seqs, self._logged.values[places], NO_ROW)

    def rows_of(self, event_id: str) -> list[int]:
        """The rows of an event."""
        if (first := self.first_row.get(event_id)) is None:
            return []
        end, seq = first + 1, self.records[first].seq
        while end < len(self.records) and self.records[end][:2] == (seq, end - first):
            end += 1
        return [*range(first, end), *self._read_later.get(event_id, ())]

    def validity(self, known_at: int | None = None) -> Validity:
        """When the facts held, by what had been recorded at `known_at`, or by now."""
        if known_at is None:
            self._validity.grow()
            if self._unsettled:
                self._validity.settle(self._unsettled, self._withdrawn | self.retracted(FOREVER))
                self._unsettled.clear()
            return self._validity
        validity = Validity(self.records, self.facts)
        validity.grow()
        unknown = set(np.flatnonzero(~self.latest(known_at, None)).tolist())
        validity.settle(self.facts.topics, unknown | self.retracted(known_at))
        return validity

    def retracted(self, known_at: int) -> set[int]:
        """The claims at the places that were retracted, with what these ended or doubted."""
        found = set()
        for retraction in self._retractions:
            place = retraction.claim
            if place is not None and retraction.recorded_at <= known_at:
                claims = self.claims_of(place.subject)
                named = {
                    r for r, c in claims if c.span[0] < place.span[1] and place.span[0] < c.span[1]
                }
                topics = {topic_of(claim) for row, claim in claims if row in named}
                found |= named | {r for r, c in claims if not c.states and topic_of(c) in topics}
        return found

    def claims_of(self, event_id: str) -> list[tuple[int, Claim]]:
        """The claims of an event, with their rows."""
        claims = ((row, self.records[row].claim) for row in self.rows_of(event_id))
        return [(row, claim) for row, claim in claims if claim]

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

    def _index(self, segment: Segment) -> None:
        first, columns = len(self.at.values), segment.columns
        if not columns["seq"]:
            return
        self.words.add(segment, first)
        for name, labels in self.labels.items():
            labels.add(columns[name])
        for name in ("at", "recorded_at", "length", "flags"):
            getattr(self, name).extend(columns[name])
        self.told_from.extend([told[0] if told else FOREVER for told in columns["told"]])
        self.told_to.extend([told[1] if told else FOREVER for told in columns["told"]])
        self.current.extend(np.ones(len(self) - first, bool))
        self.total_length += sum(columns["length"])
        self._thread(first)
        for row in compress(range(first, len(self)), columns["identifiers"]):
            self.identifiers.add(row, self.records[row].identifiers)

    def _note(self, row: int, claim: Claim) -> None:
        if claim.op == "retract":
            self._retractions.append(self.records[row])
            self._unsettled.update(topic_of(one) for _, one in self.claims_of(claim.subject))
        else:
            self.facts.add(row, claim)
            self._unsettled.add(topic_of(claim))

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
