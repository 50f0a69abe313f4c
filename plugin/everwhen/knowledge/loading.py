"""Give a loaded scope the statements of its events, by way of the segments saved in the log."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

import numpy as np

from everwhen.index.analysis.passages import fact_passage
from everwhen.index.analysis.records import Segment, read_from
from everwhen.index.columns import Ints
from everwhen.index.scope.loading import WORDS, Run, runs, save_parts, saved_parts
from everwhen.index.scope.scope_index import ScopeIndex
from everwhen.knowledge.knowledge import Knowledge, has_row
from everwhen.knowledge.memo import SavedMemo
from everwhen.knowledge.places import AMENDING, amendments
from everwhen.knowledge.table import Batch, Keys
from everwhen.log import derived
from everwhen.log.chain import Row
from everwhen.log.derived import Content
from everwhen.log.event_log import EventLog, ScopeRows
from everwhen.log.payloads import decode
from everwhen.model.errors import StoreError
from everwhen.process.threads import politely
from everwhen.reading import stored
from everwhen.reading.job import ReadingJob
from everwhen.reading.merging import numbered
from everwhen.reading.message import Message
from everwhen.reading.notes import as_noted, in_first_person, is_note
from everwhen.reading.rules import is_spoken, read_by_rules
from everwhen.reading.stated import read_stated, turns_read
from everwhen.reading.statement import READING_VERSION, Statement
from everwhen.text.echoes import without_echoes

_STATED, _RULES = f"stated {READING_VERSION}", f"rules {READING_VERSION}"


class Loader:
    """With no `job`, messages are read by the rules as they are loaded."""

    def __init__(self, log: EventLog, job: ReadingJob | None) -> None:
        self._log = log
        self._job = job
        self.reader = job.projection if job else _RULES

    def catch_up(self, known: Knowledge) -> None:
        """Add the statements of the events in a scope's index, as far as they have been read."""
        index, is_new = known.index, not known.stated_through
        if known.stated_through < index.position:
            self._add_stated(known)
        if known.read_through < index.position:
            self._add_read(known)
        if is_new and len(known.table):
            with self._log.rows_of(index.scope) as rows:
                saved = SavedMemo.unpack(derived.links(rows))
            if saved:
                known.recall_links(saved)

    def position(self, rows: ScopeRows) -> int:
        """How far a scope's messages have been read. The rules never lag."""
        return derived.position(rows, self.reader) if self._job else rows.scope.seq

    def save(self, known: Knowledge, after: int) -> None:
        """Keep the links, and the statements of the events after one, for the next load."""
        for run in runs(after - after % derived.BLOCK, known.read_through):
            if run.is_whole and run.through > after:
                self._stated(known.index, run)
                self._read(known.index, run)
        if known.account().memo.relinked:
            self.save_links(known)

    def save_links(self, known: Knowledge) -> None:
        """Keep the links as they were last worked out."""
        scope, memo = known.index.scope, known.memo
        blob = SavedMemo.of(memo, known.table.keys).pack()
        memo.relinked = memo.judged = 0
        with suppress(StoreError), self._log.beside(scope) as rows:
            if rows.scope.epoch == scope.epoch:
                derived.save_links(rows, blob)

    def _add_stated(self, known: Knowledge) -> None:
        index, after = known.index, known.stated_through
        for run in runs(after, index.position):
            if batch := self._stated(index, run):
                known.add(batch, None)
        if index.lacks_some(after):
            with self._log.rows_of(index.scope) as rows:
                found = _of_kinds(rows, Run(after, index.position), *AMENDING)
                known.amend([one for event in decode(rows, found) for one in amendments(event)])
        known.stated_through = index.position
        known.changed()

    def _add_read(self, known: Knowledge) -> None:
        through = known.index.position
        if self._job is not None:
            with self._log.rows_of(known.index.scope) as rows:
                through = min(self.position(rows), through)
        for run in runs(known.read_through, through):
            known.add(*self._read(known.index, run))
            known.read_through = run.through

    def _stated(self, index: ScopeIndex, run: Run) -> Batch | None:
        if not index.has_any("fact", *run):
            return None
        with self._log.rows_of(index.scope) as rows:
            if parts := saved_parts(rows, run, Content.STATED, _STATED):
                return Batch.unpack(parts)
            events = decode(rows, _of_kinds(rows, run, "fact", "distilled"), local=True)
        batch = Batch.of([one for event in politely(events) for one in read_stated(event)])
        batch = batch._replace(read_by_llm=[(e.seq, t) for e in events if (t := turns_read(e))])
        if run.is_whole:
            save_parts(self._log, index.scope, run, Content.STATED, _STATED, batch.pack())
        return batch

    def _read(self, index: ScopeIndex, run: Run) -> tuple[Batch, Segment]:
        maker = f"{self.reader} {WORDS}"
        with self._log.rows_of(index.scope) as rows:
            if parts := saved_parts(rows, run, Content.READ, maker):
                return Batch.unpack(parts[:-3]), Segment.unpack(parts[-3:])
            statements = list(_by_model(rows, run) if self._job else _by_rules(rows, run))
        batch = Batch.of(statements)
        keys: Keys[Ints] = Keys._make(batch.keys)
        messages = index.rows_at(keys.seq)
        facts = Segment.of(
            [
                read_from(
                    index.records[int(messages[place])],
                    one.part,
                    fact_passage(one.subject, one.predicate, one.value, one.start),
                )
                for place in np.flatnonzero(has_row(keys)).tolist()
                for one in [statements[place]]
            ]
        )
        if run.is_whole:
            parts_made = [*batch.pack(), *facts.pack()]
            save_parts(self._log, index.scope, run, Content.READ, maker, parts_made)
        return batch, facts


def read_texts(log: EventLog, index: ScopeIndex, wanted: Iterable[int]) -> dict[int, str]:
    """The text of some messages, by their rows. One that was erased a moment ago is left out."""
    by_seq = {index.records[row].seq: row for row in wanted}
    with log.rows_of(index.scope) as rows:
        events = decode(rows, rows.at(sorted(by_seq)))
    return {by_seq[event.seq]: without_echoes(event.text) for event in events}


def without_links_of(rows: ScopeRows, doomed: list[Row]) -> None:
    """Take out of the saved links all that was worked out from events that are being erased."""
    if (blob := derived.links(rows)) is None:
        return
    seqs, saved = [row.seq for row in doomed], SavedMemo.unpack(blob)
    rest = saved.without([*seqs, *derived.leaning_on(rows, seqs)]) if saved else None
    derived.save_links(rows, rest.pack() if rest and len(rest.seqs) else None)


def _of_kinds(rows: ScopeRows, run: Run, *kinds: str) -> list[Row]:
    return sorted(row for kind in kinds for row in rows.between(*run, kind))


def _by_rules(rows: ScopeRows, run: Run) -> Iterator[Statement]:
    for event in politely(decode(rows, rows.between(*run, "message"), local=True)):
        if is_spoken(event):
            yield from numbered(read_by_rules(Message(event)))
        elif is_note(event):
            yield from as_noted(event, read_by_rules(in_first_person(event)))


def _by_model(rows: ScopeRows, run: Run) -> Iterator[Statement]:
    for _, blob in derived.readings(rows, *run):
        yield from stored.unpack(blob)
