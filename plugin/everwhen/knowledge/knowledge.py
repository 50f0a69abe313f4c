"""All that is held in memory about one scope: its index, and the statements in its events."""

import threading
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from everwhen.index.analysis.records import Segment
from everwhen.index.columns import Bools, Column, Ints
from everwhen.index.scope.scope_index import NO_ROW, ScopeIndex
from everwhen.knowledge.account import Account, Premises
from everwhen.knowledge.graph import Spellings
from everwhen.knowledge.links import Link, LinkKind
from everwhen.knowledge.memo import Memo, SavedMemo
from everwhen.knowledge.places import Amendment, at_place
from everwhen.knowledge.table import (
    CORRECTION,
    INSTRUCTION,
    REQUEST,
    Batch,
    Keys,
    StatementTable,
    hashed,
)
from everwhen.log.chain import Scope
from everwhen.model.times import FOREVER
from everwhen.reading.statement import TOPICS, Span
from everwhen.text.words import predicate_key

NO_STATEMENT = -1

_ACTS = {
    "replaces": LinkKind.REPLACES,
    "corrects": LinkKind.CORRECTS,
    "withholds": LinkKind.WITHHOLDS,
}


class Knowledge:
    """Hold `lock` to read or change any of this.

    Messages have been read up to `read_through`. What is read in chat of the topics and
    predicates in `never` does not count.
    """

    def __init__(
        self,
        scope: Scope,
        read_texts: Callable[[ScopeIndex, Iterable[int]], Mapping[int, str]],
        never: Collection[str] = (),
    ) -> None:
        self.lock = threading.RLock()
        self.index = ScopeIndex(scope)
        self.texts = partial(read_texts, self.index)
        self.table = StatementTable()
        self.spellings = Spellings(self.table)
        self.stated_through = self.read_through = 0
        self.is_dropped = False
        self.kept: tuple[object, Any] = (None, None)  # A reader's last result, under its key.
        self.withheld: tuple[Any, Any] = (None, None)  # The same, for what is withheld.
        self._never = never
        self._rows, self._messages = Column(), Column()
        self._at_row = Column()  # A row's statement. For a message, the first that was read in it.
        self._noted: dict[int, list[int]] = {}  # By a message's row, an LLM's statements of it.
        self._answers, self._answered = Column(), Column()  # An LLM's answer, and a turn it read.
        self._acting: list[int] = []  # The statements that an LLM has linked to others.
        self._amendments: list[Amendment] = []
        self._places: dict[str, dict[Span, list[int]]] = {}  # What was last found at each.
        self.memo = Memo()
        self._account: Account | None = None

    @property
    def rows(self) -> Ints:
        """For each statement, its own row if it has one, and else that of its message."""
        return self._rows.values

    @property
    def messages(self) -> Ints:
        """For each statement, the first row of the event that it cites."""
        return self._messages.values

    @property
    def amendments(self) -> int:
        """How many places have been retracted, ended or withheld."""
        return len(self._amendments)

    @property
    def withholding(self) -> list[Amendment]:
        """The places that the application has withheld, and not released."""
        released = {one.event for one in self._amendments if one.kind == "retraction"}
        found = (one for one in self._amendments if one.kind == "withholding")
        return [one for one in found if one.id not in released]

    def add(self, batch: Batch, facts: Segment | None) -> None:
        """Append statements. If they were read from messages, `facts` has their own rows."""
        keys: Keys[Ints] = Keys._make(batch.keys)
        first, index = len(self.table), self.index
        self._note_answers(batch.read_by_llm)
        if not len(keys.seq):
            return
        numbers, events = np.arange(first, first + len(keys.seq)), index.rows_at(keys.seq)
        messages = events.copy()
        for place, turn in batch.statements.column("turn").filled():
            messages[place] = row = index.first_row.get(turn, int(events[place]))
            self._noted.setdefault(row, []).append(first + place)
        rows, own = messages.copy(), has_row(keys)
        rows[own] = (events + keys.part)[own] if facts is None else index.add_facts(facts)
        self.table.add(batch)
        self._rows.extend(rows)
        self._messages.extend(messages)
        self._at_row.extend(np.full(len(index) - len(self._at_row.values), NO_STATEMENT))
        self._at_row.values[rows[own]] = numbers[own]
        if facts is not None:
            self._at_row.values[events[::-1]] = numbers[::-1]
        self._acting += [first + place for place, _ in batch.statements.column("acts").filled()]
        for name in ("event", "turn") if self._places else ():
            for event in batch.statements.column(name).values:
                self._places.pop(event, None)
        self._account = None

    def amend(self, amendments: Sequence[Amendment]) -> None:
        """Take note of retractions, endings and withholdings."""
        if amendments:
            self._amendments += amendments
            self._account = None

    def recall_links(self, saved: SavedMemo) -> None:
        """Start from links that were worked out before."""
        self.memo, self._account = saved.applied_to(self.table.keys), None

    def changed(self) -> None:
        """Events have come, which may replace those that made statements."""
        if self._account is not None and not np.array_equal(
            self._account.counts, self._counted(None)
        ):
            self._account = None

    def erase(self, seqs: Sequence[int]) -> bool:
        """Take events out. False, with nothing changed, if the scope must be read anew."""
        firsts = [row for row in self.index.rows_at(seqs).tolist() if row != NO_ROW]
        if not all(map(self.index.can_remove, firsts)):
            return False
        for row in firsts:
            self.index.remove(row)
        self.table.words.remove(np.flatnonzero(np.isin(self.table.keys.seq, seqs)).tolist())
        self._amendments = [one for one in self._amendments if one.seq not in seqs]
        self._account = None
        return True

    def account(self, known_at: int | None = None) -> Account:
        """By what had been recorded at `known_at`, or by now."""
        if self._account is None:
            self._account = Account(
                self.table, self._premises(self._counted(None), None), self.memo
            )
            self.memo = self._account.memo
        if known_at is None:
            return self._account
        return Account(self.table, self._premises(self._counted(known_at), known_at), self.memo)

    def account_unguessed(self, seq: int) -> Account:
        """As if the local reader had read nothing from an event on."""
        keys = self.table.keys
        counts = self._counted(None) & ((keys.is_read == 0) | (keys.seq < seq))
        return Account(self.table, self._premises(counts, None), self.memo)

    def statements_at(self, row: int) -> list[int]:
        """All that any reader has found in a message, or the statement of a fact's row."""
        at_row, noted = self._at_row.values, self._noted.get(row, [])
        if row >= len(at_row) or (first := int(at_row[row])) == NO_STATEMENT:
            return noted
        if self.index.records[row].kind != "message":
            return [first]
        seqs, end = self.table.keys.seq, first + 1
        while end < len(seqs) and seqs[end] == seqs[first]:
            end += 1
        return [*range(first, end), *noted]

    def statements_of(self, event_id: str) -> list[int]:
        """The statements that an event makes, or that cite it."""
        if (row := self.index.first_row.get(event_id)) is None:
            return []
        if self.index.records[row].kind == "message":
            return self.statements_at(row)
        found: list[int] = np.flatnonzero(
            self.table.keys.seq == self.index.seq.values[row]
        ).tolist()
        return found

    def at_place(self, event_id: str, span: Span, counts: Bools) -> list[int]:
        """Those of the statements that count which stand at a place."""
        found = self._places.setdefault(event_id, {})
        if not (found.get(span) and counts[found[span]].all()):
            own = {n: self.table[n] for n in self.statements_of(event_id) if counts[n]}
            found[span] = at_place(own, span)
        return found[span]

    def unread_until(self) -> int:
        """The time of the latest message that waits to be read, or -FOREVER if none does."""
        index = self.index
        if self.read_through >= index.position:
            return -FOREVER
        is_unread = (index.seq.values > self.read_through) & index.current.values
        is_unread &= index.labels["role"].is_any(["user"])
        return int(index.at.values[is_unread].max(initial=-FOREVER))

    def _note_answers(self, answers: Sequence[tuple[int, list[str]]]) -> None:
        first_row = self.index.first_row
        for seq, turns in answers:
            rows = [first_row[turn] for turn in turns if turn in first_row]
            self._answered.extend(rows)
            self._answers.extend(self.index.rows_at([seq] * len(rows)))
            self._account = None

    def _counted(self, known_at: int | None) -> Bools:
        """Which statements are the best reading of a message that stands."""
        latest, keys = self.index.latest(known_at, None), self.table.keys
        counts: Bools = latest[self.index.rows_at(keys.seq)] & latest[self.messages]
        if len(self._answers.values):
            is_answered = np.zeros(len(latest), bool)
            is_answered[self._answered.values[latest[self._answers.values]]] = True
            counts &= ~(is_answered[self.messages] & (keys.is_read > 0) & (keys.is_noted == 0))
        if self._never:
            topics = [TOPICS.index(one) for one in self._never if one in TOPICS]
            predicates = [hashed(predicate_key(one)) for one in self._never]
            is_unwanted = np.isin(keys.topic, topics) | np.isin(keys.predicate, predicates)
            counts &= ~(is_unwanted & (keys.speaker != 0))
        counts &= ~self._told_to_people()
        return counts

    def _premises(self, counts: Bools, known_at: int | None) -> Premises:
        live, ended = counts.copy(), dict[int, int]()
        for one in self._amendments:
            if known_at is None or one.recorded_at <= known_at:
                numbers = self.at_place(one.event, one.span, counts)
                if one.kind == "retraction":
                    live[numbers] = False
                elif one.kind == "ending":
                    ended |= {n: min(one.at, ended.get(n, FOREVER)) for n in numbers}
        told = [
            Link(source, _ACTS[act], target)
            for source in self._acting
            for act, event, start, end in self.table[source].acts
            for target in self.at_place(event, (start, end), counts)
            if live[source] and live[target] and target != source
        ]
        return Premises(counts, live, ended, told)

    def _told_to_people(self) -> Bools:
        """What one person tells another to do is no instruction or request to the assistant."""
        index, speakers = self.index, self.index.labels["speaker"]
        keys = self.table.keys
        orders: Bools = ((keys.kind == INSTRUCTION) | (keys.kind == REQUEST)) & (keys.is_read > 0)
        if len(speakers.codes) < 2 or not orders.any():
            return np.zeros(len(orders), bool)
        is_named = index.current.values & index.labels["role"].is_any(["user"])
        is_named &= ~speakers.is_any([None])
        threads, count = index.thread.values.astype(np.int64), len(speakers.codes)
        present = np.unique(threads[is_named] * count + speakers.values[is_named]) // count
        people = np.bincount(present, minlength=len(index.thread.codes))
        told: Bools = orders & (people[threads[self.rows]] > 1)
        return told


def has_row(keys: Keys[Ints]) -> Bools:
    """Which statements can be recalled by themselves: those that may give a fact."""
    found: Bools = (keys.gives_value > 0) | ((keys.kind == CORRECTION) & (keys.value != 0))
    return found
