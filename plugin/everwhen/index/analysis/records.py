"""Analyse events into records and terms, and pack a block of them for a fast reopen."""

import json
import struct
import zlib
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from everwhen.index.analysis.passages import Claim, Passage, passages
from everwhen.log.chain import Row
from everwhen.model.events import Event
from everwhen.model.times import to_micros
from everwhen.text.english.dates import find_times
from everwhen.text.english.remarks import ASKS, TELLS_TIME, remark_flags
from everwhen.text.english.statements import predicate_words
from everwhen.text.identifiers import held_keys
from everwhen.text.words import count_terms, split_words

# Raise this when passages, terms or records change, so that stores analyse their events again.
ANALYSIS_VERSION = 1

COUNT_BITS = 4  # A posting is a row number, shifted, with the term's count in the low bits.
MOST_COUNT = 2**COUNT_BITS - 1

_CUES_WITHIN = 2000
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
    claim: Claim | None


class Segment(NamedTuple):
    """Records in log order, as a column for each field, and each term's postings end to end."""

    columns: dict[str, Sequence[Any]]
    terms: list[str]
    sizes: NDArray[np.uint32]
    postings: NDArray[np.uint32]
    languages: list[str]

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
        fields = [len(codes[0]), distinct, " ".join(self.terms), self.languages]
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
        count, distinct, spaced, languages = json.loads(zlib.decompress(body[:size]))
        terms = spaced.split(" ") if spaced else []
        edges = np.cumsum([count * len(distinct), len(terms)])
        codes, sizes, postings = np.split(np.frombuffer(body[size:], "<u4"), edges)
        values = dict(zip(Record._fields, distinct, strict=True))
        for name in ("told", "identifiers", "span"):
            values[name] = list(map(tuple, values[name]))
        values["claim"] = [fields and Claim(*fields) for fields in values["claim"]]
        by_field = zip(values.items(), codes.reshape(len(values), count).tolist(), strict=True)
        columns: dict[str, Sequence[Any]] = {
            name: list(map(column.__getitem__, places)) for (name, column), places in by_field
        }
        return cls(columns, terms, sizes, postings, languages)


def analyse(events: list[tuple[Row, Event]]) -> Segment:
    """The segment for a run of events."""
    records: list[Record] = []
    postings: defaultdict[str, array[int]] = defaultdict(lambda: array("I"))
    languages = set()
    for row, event in events:
        found = passages(event)
        if not found and row.key_tag is not None:  # It still replaces the revision before it.
            found = [Passage("item", "", to_micros(event.at))]
        for part, passage in enumerate(found):
            counts, language = _terms(event, passage)
            languages.add(language)
            shifted = len(records) << COUNT_BITS
            for term, count in counts.items():
                postings[term].append(shifted + (count if count < MOST_COUNT else MOST_COUNT))
            records.append(_record(row, event, part, passage, counts.total()))
    flat = np.frombuffer(b"".join(postings.values()), np.uint32)
    sizes = np.fromiter(map(len, postings.values()), np.uint32, len(postings))
    columns: dict[str, Sequence[Any]] = dict.fromkeys(Record._fields, ())
    columns.update(zip(Record._fields, zip(*records, strict=True), strict=False))
    return Segment(columns, list(postings), sizes, flat, sorted(languages))


def _terms(event: Event, passage: Passage) -> tuple[Counter[str], str]:
    if passage.claim is not None:
        if passage.claim.op == "end":
            return Counter(), "english"
        words = count_terms(f"{passage.text} {predicate_words(passage.claim.predicate)}")
        return Counter(set(words[0])), words[1]
    return count_terms(f"{passage.text} {event.source}" if event.source else passage.text)


def _record(row: Row, event: Event, part: int, passage: Passage, length: int) -> Record:
    text, flags = passage.text, 0
    told: tuple[int, ...] = ()
    if passage.kind == "observation" or (passage.kind == "message" and event.role == "user"):
        head = text[:_CUES_WITHIN]
        if windows := find_times(head, event.at):
            told = (to_micros(windows[0].start), to_micros(windows[0].end))
        flags = TELLS_TIME * bool(told) + remark_flags(head, set(split_words(head)))
    if passage.claim is not None:  # Apart, so that a predicate is not taken for a number's label.
        text = f"{passage.claim.subject}\n{passage.claim.value or ''}"
    elif event.source:
        text = f"{text}\n{event.source}"
    return Record(
        row.seq,
        part,
        row.id,
        passage.kind,
        passage.at,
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
        held_keys(text),
        passage.span,
        passage.turn,
        passage.claim,
    )
