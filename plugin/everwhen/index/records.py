"""Analyse events into records and terms, and pack a block of them for a fast reopen."""

import json
import struct
import zlib
from array import array
from collections import Counter, defaultdict
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from everwhen.index.passages import Claim, Passage, passages
from everwhen.log.chain import Row
from everwhen.model.events import Event
from everwhen.model.times import to_micros
from everwhen.text.cues import ASKS, TELLS_TIME, cues
from everwhen.text.dates import find_windows
from everwhen.text.identifiers import held_keys
from everwhen.text.statements import predicate_words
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
    """Records in log order, with each term's postings laid end to end."""

    records: list[Record]
    terms: list[str]
    sizes: list[int]
    postings: NDArray[np.uint32]
    languages: list[str]

    def pack(self) -> bytes:
        """The segment as one checksummed blob."""
        head = json.dumps([self.records, self.terms, self.sizes, self.languages]).encode()
        head = zlib.compress(head, 1)
        body = head + self.postings.astype("<u4").tobytes()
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
        fields, terms, sizes, languages = json.loads(zlib.decompress(body[:size]))
        records = [
            Record._make((*one[:14], *map(tuple, one[14:17]), one[17], one[18] and Claim(*one[18])))
            for one in fields
        ]
        return cls(records, terms, sizes, np.frombuffer(body[size:], "<u4"), languages)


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
    sizes = list(map(len, postings.values()))
    return Segment(records, list(postings), sizes, flat, sorted(languages))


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
        if windows := find_windows(head, event.at):
            told = (to_micros(windows[0].start), to_micros(windows[0].end))
        flags = TELLS_TIME * bool(told) + cues(head, set(split_words(head)))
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
