"""Analyse events into records and terms, and pack a block of them for a fast reopen."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

from everwhen.index import blocks
from everwhen.index.analysis.passages import Passage, passages
from everwhen.index.analysis.postings import Postings
from everwhen.index.blocks import Block
from everwhen.log.chain import Row
from everwhen.model.events import Event
from everwhen.model.times import DAY, offset_of, to_micros
from everwhen.process.threads import politely
from everwhen.text.english.dates import find_times
from everwhen.text.english.remarks import ASKS, FAILS, TELLS_TIME, outcome_flags, remark_flags
from everwhen.text.english.statements import predicate_words
from everwhen.text.identifiers import held_keys
from everwhen.text.words import count_terms, split_words

# Raise this when passages, terms or records change, so that stores analyse their events again.
ANALYSIS_VERSION = 3

UNDATED = 1 << 14  # The flag of a document whose time is only that at which it was added.

_WHILE_ADDING = 300_000_000
_CUES_WITHIN, _OUTCOME_WITHIN = 2000, 300


class Record(NamedTuple):
    """What the indexes know of a passage. Its text stays in the log."""

    seq: int
    part: int
    event_id: str
    kind: str
    at: int
    offset: int  # Seconds ahead of UTC.
    recorded_at: int
    length: int
    flags: int
    role: str | None
    speaker: str | None
    session: str | None
    source: str | None
    metadata: str | None
    revision_key: str | None
    told: tuple[int, ...]  # The start and end of the first time that its text names.
    identifiers: tuple[str, ...]
    span: tuple[int, ...]
    turn: str | None
    title: str | None
    call: str | None  # What a tool's result answers: the same for a repeat of the same call.


Analysed = tuple[Record, Counter[str], str]  # With its terms, and their language.


class Segment(NamedTuple):
    """Records in log order, and their terms.

    `archived` are the events that it leaves out: versions of documents that later ones replace.
    """

    records: Block
    postings: Postings
    languages: list[str]
    archived: Sequence[int] = ()

    @classmethod
    def of(cls, analysed: Sequence[Analysed]) -> Self:
        """Gather records and their terms."""
        return cls(
            Block.of(Record._fields, [record for record, _, _ in analysed]),
            Postings.of(counts for _, counts, _ in analysed),
            sorted({language for _, _, language in analysed}),
        )

    def pack(self) -> list[bytes]:
        """As blobs."""
        rest = blocks.packed_json([self.languages, self.archived])
        return [self.records.pack(), self.postings.pack(), rest]

    @classmethod
    def unpack(cls, parts: Sequence[memoryview]) -> Self:
        """The reverse of `pack`."""
        records, postings, rest = parts
        return cls(
            Block.unpack(Record._fields, records),
            Postings.unpack(postings),
            *blocks.unpacked_json(rest),
        )


def analyse(events: list[tuple[Row, Event]]) -> Segment:
    """The segment for a run of events, whose times have their own offsets."""
    return Segment.of([one for row, event in politely(events) for one in _analysed(row, event)])


def read_from(message: Record, part: int, fact: Passage) -> Analysed:
    """The record of a fact that was read from a message."""
    counts, language = _terms(fact, None)
    record = message._replace(
        part=part,
        kind="fact",
        at=fact.at,
        length=counts.total(),
        flags=0,
        revision_key=None,
        told=(),
        identifiers=_identifiers(fact, None),
    )
    return record, counts, language


def _analysed(row: Row, event: Event) -> Iterator[Analysed]:
    found = passages(event)
    if not found and row.key_tag is not None:  # It still replaces the revision before it.
        found = [Passage("item", "", to_micros(event.at))]
    for part, passage in enumerate(found):
        counts, language = _terms(passage, event.source)
        yield _record(row, event, part, passage, counts.total()), counts, language


def _terms(passage: Passage, source: str | None) -> tuple[Counter[str], str]:
    if passage.fact is not None:
        counts, language = count_terms(f"{passage.text} {predicate_words(passage.fact[1])}")
        return Counter(sorted(counts)), language
    return count_terms(f"{passage.text} {source}" if source else passage.text)


def _identifiers(passage: Passage, source: str | None) -> tuple[str, ...]:
    if passage.fact is not None:  # Without the predicate, which might pass for a number's label.
        return held_keys(f"{passage.fact[0]}\n{passage.fact[2]}")
    return held_keys(f"{passage.text}\n{source}" if source else passage.text)


def _record(row: Row, event: Event, part: int, passage: Passage, length: int) -> Record:
    text, flags, head = passage.text, 0, passage.text[:_CUES_WITHIN]
    told: tuple[int, ...] = ()
    if passage.kind == "observation" or (passage.kind == "message" and event.role == "user"):
        if named := find_times(head, event.at):
            start, end = to_micros(named[0].start), to_micros(named[0].end)
            # The clocks may change in between, and a day must not then reach into the next.
            margin = DAY // 24 if end - start >= DAY else 0
            told = (start + margin, end - margin)
        flags = TELLS_TIME * bool(told) + remark_flags(head, set(split_words(head)))
    if passage.kind == "message":
        is_marked = event.role == "tool" and event.metadata.get("error") is True
        flags += FAILS if is_marked else outcome_flags(head[:_OUTCOME_WITHIN])
    if passage.kind == "document" and 0 <= row.recorded_at - passage.at < _WHILE_ADDING:
        flags += UNDATED
    text = f"{text}\n{event.source}" if event.source else text
    call = event.metadata.get("call") if event.role == "tool" else None
    return Record(
        row.seq,
        part,
        row.id,
        passage.kind,
        passage.at,
        offset_of(event.at),
        row.recorded_at,
        length,
        flags + ASKS * text.endswith(("?", "？")),
        event.role,
        event.speaker,
        event.session,
        event.source,
        json.dumps(event.metadata) if event.metadata else None,
        (row.key_tag and row.key_tag.hex()) or None,
        told,
        _identifiers(passage, event.source),
        passage.span,
        passage.turn,
        passage.title,
        call if isinstance(call, str) else None,
    )
