"""Analyse events into records and terms, and pack a block of them for a fast reopen."""

import json
import struct
import zlib
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from everwhen.index.analysis.passages import Claim, Passage, fact_passage, passages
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
ANALYSIS_VERSION = 2

COUNT_BITS = 4  # A posting is a row number, shifted, with the term's count in the low bits.
MOST_COUNT = 2**COUNT_BITS - 1

UNDATED = 1 << 14  # The flag of a document whose time is only that at which it was added.

_WHILE_ADDING = 300_000_000
_CUES_WITHIN, _OUTCOME_WITHIN = 2000, 300
_HEADER = struct.Struct("<III")  # version, checksum, length of the JSON
# SQLite keeps a blob's first page beside other rows, where stale copies can outlive an erasure.
_PADDING = bytes(4096)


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
    claim: Claim | None


class Segment(NamedTuple):
    """Records in log order, as a column for each field, and each term's postings end to end.

    `archived` are the events that it leaves out: versions of documents that later ones replace.
    """

    columns: dict[str, Sequence[Any]]
    terms: list[str]
    sizes: NDArray[np.uint32]
    postings: NDArray[np.uint32]
    languages: list[str]
    archived: Sequence[int] = ()

    def records(self) -> Iterator[Record]:
        """The rows of the columns."""
        return map(partial(tuple.__new__, Record), zip(*self.columns.values(), strict=True))

    def pack(self) -> bytes:
        """The segment as one checksummed blob. Each distinct value of a column is stored once."""
        distinct = [list(dict.fromkeys(column)) for column in self.columns.values()]
        codes = [
            list(map({value: code for code, value in enumerate(values)}.__getitem__, column))
            for values, column in zip(distinct, self.columns.values(), strict=True)
        ]
        fields = [len(codes[0]), distinct, " ".join(self.terms), self.languages, self.archived]
        head = zlib.compress(json.dumps(fields).encode(), 1)
        numbers = np.concatenate([np.array(codes).ravel(), self.sizes, self.postings])
        body = head + numbers.astype("<u4").tobytes()
        return _PADDING + _HEADER.pack(ANALYSIS_VERSION, zlib.crc32(body), len(head)) + body

    @classmethod
    def unpack(cls, blob: bytes) -> Self | None:
        """None if the blob is damaged, or was made by other rules."""
        start = len(_PADDING) + _HEADER.size
        if not isinstance(blob, bytes) or len(blob) < start:
            return None
        version, checksum, size = _HEADER.unpack_from(blob, len(_PADDING))
        body = memoryview(blob)[start:]
        if version != ANALYSIS_VERSION or checksum != zlib.crc32(body):
            return None
        count, distinct, spaced, languages, archived = json.loads(zlib.decompress(body[:size]))
        terms = spaced.split(" ") if spaced else []
        edges = np.cumsum([count * len(distinct), len(terms)])
        codes, sizes, postings = np.split(np.frombuffer(body[size:], "<u4"), edges)
        values = dict(zip(Record._fields, distinct, strict=True))
        for name in ("told", "identifiers", "span"):
            values[name] = list(map(tuple, values[name]))
        values["claim"] = [
            one and Claim._make((*one[:-2], tuple(one[-2]), one[-1])) for one in values["claim"]
        ]
        by_field = zip(values.items(), codes.reshape(len(values), count).tolist(), strict=True)
        columns: dict[str, Sequence[Any]] = {
            name: list(map(column.__getitem__, places)) for (name, column), places in by_field
        }
        return cls(columns, terms, sizes, postings, languages, archived)


Analysed = tuple[Record, Counter[str], str]  # With its terms, and their language.


def analyse(events: list[tuple[Row, Event]]) -> Segment:
    """The segment for a run of events, whose times have their own offsets."""
    return segment_of(one for row, event in politely(events) for one in _analysed(row, event))


def segment_of(analysed: Iterable[Analysed]) -> Segment:
    """Gather records and their terms."""
    records: list[Record] = []
    postings: defaultdict[str, array[int]] = defaultdict(lambda: array("I"))
    languages = set()
    for record, counts, language in analysed:
        languages.add(language)
        shifted = len(records) << COUNT_BITS
        for term, count in counts.items():
            postings[term].append(shifted + (count if count < MOST_COUNT else MOST_COUNT))
        records.append(record)
    flat = np.frombuffer(b"".join(postings.values()), np.uint32)
    sizes = np.fromiter(map(len, postings.values()), np.uint32, len(postings))
    columns: dict[str, Sequence[Any]] = dict.fromkeys(Record._fields, ())
    columns.update(zip(Record._fields, zip(*records, strict=True), strict=False))
    return Segment(columns, list(postings), sizes, flat, sorted(languages))


def claimed(source: Record, part: int, claim: Claim) -> Analysed:
    """The record of a claim that was read from another record after that one was analysed."""
    counts, language = _terms(fact_passage(claim), None)
    return (
        source._replace(
            part=part,
            kind="fact",
            at=claim.start,
            length=counts.total(),
            flags=0,
            revision_key=None,
            told=(),
            identifiers=_claim_keys(claim),
            claim=claim,
        ),
        counts,
        language,
    )


def _analysed(row: Row, event: Event) -> Iterator[Analysed]:
    found = passages(event)
    if not found and row.key_tag is not None:  # It still replaces the revision before it.
        found = [Passage("item", "", to_micros(event.at))]
    for part, passage in enumerate(found):
        counts, language = _terms(passage, event.source)
        yield _record(row, event, part, passage, counts.total()), counts, language


def _terms(passage: Passage, source: str | None) -> tuple[Counter[str], str]:
    if passage.claim is not None:
        if not passage.claim.states:
            return Counter(), "english"
        words = count_terms(f"{passage.text} {predicate_words(passage.claim.predicate)}")
        return Counter(set(words[0])), words[1]
    return count_terms(f"{passage.text} {source}" if source else passage.text)


def _claim_keys(claim: Claim) -> tuple[str, ...]:
    # Apart, so that a predicate is not taken for a number's label.
    is_about_a_value = claim.op not in ("doubt", "retract")
    return held_keys(f"{claim.subject}\n{claim.value or ''}") if is_about_a_value else ()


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
        _claim_keys(passage.claim) if passage.claim else held_keys(text),
        passage.span,
        passage.turn,
        passage.title,
        call if isinstance(call, str) else None,
        passage.claim,
    )
