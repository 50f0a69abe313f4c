"""Bring a scope's index up to date from the log, by way of the segments that are saved there."""

import logging
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from everwhen.index import blocks
from everwhen.index.analysis.records import ANALYSIS_VERSION, Segment, analyse
from everwhen.index.embedding.encoding import sound_vector
from everwhen.index.embedding.spaces import Space
from everwhen.index.scope.scope_index import NO_ROW, ScopeIndex
from everwhen.index.vectors.vector_table import VectorTable
from everwhen.log import derived
from everwhen.log.chain import Scope
from everwhen.log.event_log import EventLog, ScopeRows
from everwhen.log.payloads import decode
from everwhen.model.errors import StoreError
from everwhen.process.collector import paused_collector

WORDS = f"words {ANALYSIS_VERSION}"

_logger = logging.getLogger("everwhen")


class Run(NamedTuple):
    """The events after one sequence number, up to and including another."""

    after: int
    through: int

    @property
    def is_whole(self) -> bool:
        """Whether it is a block or a piece, and so may be saved."""
        return self.through - self.after in (derived.BLOCK, derived.piece_size())


def runs(after: int, head: int) -> Iterator[Run]:
    """Cut some events into as many blocks as they have, then pieces, and the rest."""
    while after < head:
        is_block = not after % derived.BLOCK and after + derived.BLOCK <= head
        size = derived.BLOCK if is_block else derived.piece_size()
        through = min(after - after % size + size, head)
        yield Run(after, through)
        after = through


def saved_parts(
    rows: ScopeRows, run: Run, content: derived.Content, maker: str
) -> list[memoryview] | None:
    """What `save_parts` kept for a run, if that is still there and sound."""
    return blocks.unsealed(maker, derived.segment(rows, *run, content)) if run.is_whole else None


def save_parts(
    log: EventLog, scope: Scope, run: Run, content: derived.Content, maker: str, parts: list[bytes]
) -> None:
    """Keep what was made of a whole run, unless something has been erased meanwhile."""
    blob = blocks.sealed(maker, parts)
    # Only a shortcut: a full disk must not stop a recall.
    with suppress(StoreError), log.beside(scope) as rows:
        if rows.scope.epoch == scope.epoch:
            derived.save_segment(rows, *run, content, blob)


def catch_up(log: EventLog, index: ScopeIndex, scope: Scope) -> None:
    """Add the records of the events that an index lacks."""
    for run in runs(index.position, scope.seq):
        index.add(read_segment(log, scope, run, index.keeps_past))
        index.position = run.through


def read_segment(log: EventLog, scope: Scope, run: Run, past: bool = False) -> Segment:
    """The analysis of a run of events. It has replaced versions only with `past`."""
    with log.rows_of(scope) as rows:
        if parts := saved_parts(rows, run, derived.Content.WORDS, WORDS):
            saved = Segment.unpack(parts)
            if not (past and saved.archived):
                return saved
        found = [row for row in rows.between(*run) if row.payload is not None]
        newest = {row.key_tag: row.seq for row in found if row.kind == "document" and not past}
        archived = [row.seq for row in found if newest.get(row.key_tag, 0) > row.seq]
        found = [row for row in found if newest.get(row.key_tag, 0) <= row.seq]
        events = decode(rows, found, local=True)
    segment = analyse(list(zip(found, events, strict=True)))._replace(archived=archived)
    if run.is_whole and not past:
        save_parts(log, scope, run, derived.Content.WORDS, WORDS, segment.pack())
    return segment


def load_vectors(log: EventLog, index: ScopeIndex, space: Space) -> VectorTable:
    """Read the encodings that an index lacks. A damaged one is left to be made again."""
    if index.vectors is None:
        index.vectors = VectorTable(space.dimensions)
    if index.vectors.position < index.position:
        large = index.position - index.vectors.position > derived.BLOCK
        with paused_collector(large), log.rows_of(index.scope) as rows:
            damaged = _read_vectors(rows, index, index.vectors, space)
        if damaged is not None:
            _logger.warning("A stored vector is damaged, and will be made again from the log.")
            with suppress(StoreError), log.beside(index.scope) as rows:
                derived.set_position(rows, space.job, damaged - 1)
    return index.vectors


def _read_vectors(
    rows: ScopeRows, index: ScopeIndex, table: VectorTable, space: Space
) -> int | None:
    """Fill the table as far as the encoder has come. Return the first damaged event, if any."""
    done = min(derived.position(rows, space.job), index.position)
    for start in range(table.position, done, derived.BLOCK):
        end = min(start + derived.BLOCK, done)
        found = list(
            derived.encodings(
                rows, space.id, start, end, [n for n in index.archived if start < n <= end]
            )
        )
        if found:
            ids, stored = zip(*found, strict=True)
            seqs, parts, _, bodies, origins = zip(*stored, strict=True)
            vectors = [sound_vector(body, space.dimensions) for body in bodies]
            if None in vectors:
                return int(seqs[vectors.index(None)])
            firsts = index.rows_at(seqs)
            # An event that was erased a moment ago may have encodings but no rows, or the reverse.
            places, kept = firsts + parts, (firsts != NO_ROW) & (firsts + parts < len(index))
            # Stores of formats 1 and 2 also hold vectors of the facts that were read from messages.
            is_message = index.labels["kind"].is_any(["message"], firsts[kept])
            kept[kept] = ~is_message | (places == firsts)[kept]
            matrix = np.frombuffer(b"".join(filter(None, vectors)), np.int8).reshape(len(ids), -1)
            table.add(places[kept], np.array(seqs)[kept], np.array(ids)[kept], matrix[kept])
            table.heirs |= {
                f"{origin[0]}.{origin[1]}": int(places[n])
                for n, origin in enumerate(origins)
                if origin and kept[n]
            }
        table.position = end
    return None
