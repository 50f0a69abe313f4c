"""The records of one scope in memory, as columns, with their words and identifiers."""

from collections.abc import Sequence

import numpy as np

from everwhen.index.analysis.records import Record, Segment
from everwhen.index.blocks import Block, Rows
from everwhen.index.columns import Bools, Column, Ints, Labels
from everwhen.index.scope.identifier_index import IdentifierIndex
from everwhen.index.scope.word_index import WordIndex
from everwhen.index.vectors.vector_table import VectorTable
from everwhen.log.chain import Scope
from everwhen.model.events import Event
from everwhen.model.times import FOREVER

NO_ROW = -1


class ScopeIndex:
    """A row is a record's position.

    A thread is a run of records that are read together: a session, or a version of a document.
    """

    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.position = 0
        self.records = Rows(Record._make)
        self.words = WordIndex()
        self.languages: set[str] = set()
        self.identifiers = IdentifierIndex()
        self.vectors: VectorTable | None = None
        self.labels = {
            name: Labels() for name in ("kind", "role", "speaker", "session", "source", "metadata")
        }
        self.keeps_past = False
        self.archived: list[int] = []  # Replaced versions of documents, which were not loaded.
        self.large_events: dict[int, Event] = {}  # The last few that were read, by `seq`.
        self.short_ids: dict[str, str] = {}  # As far as they have been looked up.
        self.results: dict[str, list[int]] = {}  # The rows that answer each call of a tool.
        self.seq, self.at, self.recorded_at = Column(), Column(), Column()
        self.length, self.flags = Column(np.float32), Column(np.int16)
        self.told_from, self.told_to = Column(), Column()
        self.thread, self.before, self.after = Labels(), Column(), Column()
        self.thread_length = Column(np.float32)
        self.turn_number = Column(np.int32)
        self.current = Column(bool)
        self.total_length = self._removed = 0
        self.revisions: dict[str, list[int]] = {}  # The first row of each, if there are several.
        self.first_row: dict[str, int] = {}
        self._first_revision: dict[str, int] = {}
        self._logged_seq, self._logged = Column(), Column()  # Of the rows that came in log order.
        self._first_fact = Column()  # For a message, the first row of the facts read from it.
        self._last_turn, self._turns = Column(), Column()  # Of each thread.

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
        first, records = len(self), segment.records
        self.archived += segment.archived
        if not records.size:
            return
        self._append(segment)
        self._thread(records, first)
        rows = range(first, len(self))
        self._logged_seq.extend(self.seq.values[first:])
        self._logged.extend(np.arange(first, len(self)))
        # Backwards, so that an event's first row is the one that stays.
        ids = records.column("event_id").listed()
        self.first_row.update(zip(reversed(ids), reversed(rows), strict=True))
        for place, call in records.column("call").filled():
            self.results.setdefault(call, []).append(first + place)
        seqs = self.seq.values[first:]
        opens_event = np.diff(seqs, prepend=0) != 0
        for place, key in records.column("revision_key").filled():
            if opens_event[place]:
                self._revise(key, first + place)

    def add_facts(self, segment: Segment) -> Ints:
        """Append the records of facts that were read from messages. Return their rows."""
        first = len(self)
        if segment.records.size:
            self._append(segment)
            messages = self.rows_at(self.seq.values[first:])
            self._first_fact.values[messages[::-1]] = np.arange(first, len(self))[::-1]
            self.current.values[first:] = self.current.values[messages]
            self.thread.extend(self.thread.values[messages])
            self.turn_number.extend(self.turn_number.values[messages] + 1)
            self._lengthen_threads(first)
        return np.arange(first, len(self))

    def can_remove(self, first: int) -> bool:
        """Whether `remove` leaves the scope as a new load would find it."""
        return self.records[first].kind in ("message", "fact", "observation")

    def remove(self, first: int) -> None:
        """Hide an erased event for good, and close any gap in its thread."""
        record = self.records[first]
        rows = self.rows_of(record.event_id)
        if record.kind == "message":
            self._unthread(first)
        if record.call:
            self.results[record.call].remove(first)
        if record.revision_key in self.revisions:
            self.revisions[record.revision_key].remove(first)
        self._removed += len(rows)
        self.current.values[rows], self.recorded_at.values[rows] = False, FOREVER + 1
        self.words.remove(rows)
        for row in rows:
            self.total_length -= self.records[row].length
            self.thread_length.values[self.thread.values[row]] -= self.records[row].length
            self.identifiers.remove(row, self.records[row].identifiers)
        del self.first_row[record.event_id]
        self.large_events.pop(record.seq, None)

    def rows_at(self, seqs: Sequence[int] | Ints) -> Ints:
        """The first row of each of these events, or NO_ROW for one that has none."""
        logged = self._logged_seq.values
        if not len(logged):
            return np.full(len(seqs), NO_ROW)
        places = np.minimum(logged.searchsorted(seqs), len(logged) - 1)
        return np.where(logged[places] == seqs, self._logged.values[places], NO_ROW)

    def has_any(self, kind: str, after: int, through: int) -> bool:
        """Whether a run of events has a record of some kind."""
        first, end = self._logged_seq.values.searchsorted([after, through], "right")
        return bool(self.labels["kind"].is_any([kind], self._logged.values[first:end]).any())

    def lacks_some(self, after: int) -> bool:
        """Whether any event after one has no record, as a retraction has none."""
        seqs = self._logged_seq.values
        later = seqs[seqs.searchsorted(after, "right") :]
        return int(np.count_nonzero(np.diff(later, prepend=after))) < self.position - after

    def rows_of(self, event_id: str) -> list[int]:
        """The rows of an event, and of the facts that were read from it."""
        if (first := self.first_row.get(event_id)) is None:
            return []
        runs = (self._run_from(start) for start in (first, int(self._first_fact.values[first])))
        return list(dict.fromkeys(row for run in runs for row in run))

    def latest(self, known_at: int | None, as_of: int | None) -> Bools:
        """Which rows belong to the revision or version that was the latest at those times."""
        if known_at is None and as_of is None:
            return self.current.values.copy()
        known = self.recorded_at.values <= (FOREVER if known_at is None else known_at)
        for starts in filter(None, self.revisions.values()):
            is_dated = as_of is not None and self.records[starts[0]].kind == "document"
            limit = as_of if is_dated else FOREVER
            recorded = [row for row in starts if known[row]]
            usable = [row for row in recorded if self.at.values[row] <= limit] or recorded[:1]
            for row in set(recorded).difference(usable[-1:]):
                known[self.rows_of(self.records[row].event_id)] = False
        return known

    def _run_from(self, start: int) -> range:
        seqs, end = self.seq.values, start
        while start != NO_ROW and end < len(seqs) and seqs[end] == seqs[start]:
            end += 1
        return range(start, end)

    def _append(self, segment: Segment) -> None:
        first, records = len(self), segment.records
        self.records.add(records)
        self.words.add(segment.postings, first)
        self.languages.update(segment.languages)
        for name, labels in self.labels.items():
            labels.add(*records.column(name))
        for name in ("seq", "at", "recorded_at", "length", "flags"):
            getattr(self, name).extend(records.column(name).numbers())
        told = records.column("told")
        self.told_from.extend(told.numbers(lambda times: times[0] if times else FOREVER))
        self.told_to.extend(told.numbers(lambda times: times[1] if times else FOREVER))
        self.current.extend(np.ones(records.size, bool))
        for links in (self.before, self.after, self._first_fact):
            links.extend(np.full(records.size, NO_ROW))
        self.total_length += int(self.length.values[first:].sum(dtype=np.float64))
        for place, keys in records.column("identifiers").filled():
            self.identifiers.add(first + place, keys)

    def _thread(self, records: Block, first: int) -> None:
        names, codes = records.column("session")
        is_named = records.column("session").numbers(lambda name: name is not None) > 0
        is_named &= ~self.labels["kind"].is_any(["item"], slice(first, None))
        # Messages with no session belong together only if they were added together.
        has_role = records.column("role").numbers(bool)
        unnamed = np.where(has_role, self.recorded_at.values[first:], -self.seq.values[first:])
        numbers, places = np.unique(unnamed[~is_named], return_inverse=True)
        codes = codes.astype(np.int64)
        codes[~is_named] = len(names) + places
        self.thread.add([*names, *numbers.tolist()], codes)
        self._lengthen_threads(first)
        self._link_turns(first)

    def _lengthen_threads(self, first: int) -> None:
        added = len(self.thread.codes) - len(self.thread_length.values)
        for column, value in ((self.thread_length, 0), (self._last_turn, NO_ROW), (self._turns, 0)):
            column.extend(np.full(added, value))
        np.add.at(self.thread_length.values, self.thread.values[first:], self.length.values[first:])

    def _link_turns(self, first: int) -> None:
        """Number the new rows within their threads, and link each message to the one before."""
        rows = first + np.argsort(self.thread.values[first:], kind="stable")
        threads, is_turn = self.thread.values[rows], self.labels["kind"].is_any(["message"], rows)
        earlier: Ints = np.cumsum(is_turn) - is_turn
        numbers = self._turns.values[threads] + earlier - earlier[threads.searchsorted(threads)]
        self.turn_number.extend(numbers[rows.argsort()])
        turns, threads = rows[is_turn], threads[is_turn]
        opens = np.diff(threads, prepend=-1) != 0
        before = np.where(opens, self._last_turn.values[threads], np.roll(turns, 1))
        self.before.values[turns] = before
        self.after.values[before[before != NO_ROW]] = turns[before != NO_ROW]
        np.maximum.at(self._last_turn.values, threads, turns)
        np.add.at(self._turns.values, threads, 1)

    def _unthread(self, row: int) -> None:
        thread, before, after = (int(c.values[row]) for c in (self.thread, self.before, self.after))
        if before != NO_ROW:
            self.after.values[before] = after
        if after != NO_ROW:
            self.before.values[after] = before
        else:
            self._last_turn.values[thread] = before
        self._turns.values[thread] -= 1
        numbers = self.turn_number.values
        numbers -= (self.thread.values == thread) & (numbers > numbers[row])

    def _revise(self, key: str, row: int) -> None:
        if self._first_revision.setdefault(key, row) != row:
            starts = self.revisions.setdefault(key, [self._first_revision[key]])
            for replaced in starts[-1:]:
                self.current.values[self.rows_of(self.records[replaced].event_id)] = False
            starts.append(row)
