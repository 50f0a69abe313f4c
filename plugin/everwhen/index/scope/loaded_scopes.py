"""Keep the scopes in use in memory, each caught up with the log."""

import gc
import logging
import threading
from collections import OrderedDict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import numpy as np

from everwhen.index.analysis.records import Segment, analyse
from everwhen.index.embedding.encoding import sound_vector
from everwhen.index.embedding.spaces import Space
from everwhen.index.scope.scope_index import NO_ROW, ScopeIndex
from everwhen.index.vectors.vector_table import VectorTable
from everwhen.log import derived
from everwhen.log.chain import Scope
from everwhen.log.event_log import EventLog, ScopeRows
from everwhen.log.payloads import decode
from everwhen.model.errors import StoreError

MOST_SCOPES = 128
MOST_RECORDS = 100_000  # In all scopes but the one used last, which may be any size.

_logger = logging.getLogger("everwhen")


class LoadedScopes:
    """A bounded cache of scope indexes. An erasure makes every process read its scope anew.

    `then` is given each index once it has caught up.
    """

    def __init__(self, log: EventLog, then: Callable[[ScopeIndex], None]) -> None:
        self._log = log
        self._then = then
        self._lock = threading.Lock()
        self._indexes: OrderedDict[int, ScopeIndex] = OrderedDict()

    @contextmanager
    def open(self, scope: Scope) -> Iterator[ScopeIndex]:
        """A scope's index, locked and up to date."""
        index = self._index(scope)
        with index.lock:
            try:
                self._catch_up(index, scope)
                self._then(index)
            except BaseException:  # Half a segment may have been added.
                self.drop(scope.id)
                raise
            yield index

    def load_vectors(self, index: ScopeIndex, space: Space) -> VectorTable:
        """Read the encodings that an index lacks. A damaged one is left to be made again."""
        if index.vectors is None:
            index.vectors = VectorTable(space.dimensions)
        if index.vectors.position < index.position:
            large = index.position - index.vectors.position > derived.BLOCK
            with _without_gc(large), self._log.rows(index.scope.id) as rows:
                damaged = _read_vectors(rows, index, index.vectors, space)
            if damaged is not None:
                _logger.warning("A stored vector is damaged, and will be made again from the log.")
                with suppress(StoreError), self._log.beside(index.scope) as rows:
                    derived.set_position(rows, space.job, damaged - 1)
        return index.vectors

    def peek(self, scope: Scope) -> ScopeIndex | None:
        """A scope's index as it is, unlocked, if it is loaded."""
        with self._lock:
            return self._indexes.get(scope.id)

    def drop(self, scope_id: int) -> None:
        """Let go of what is in memory about a scope."""
        with self._lock:
            self._indexes.pop(scope_id, None)

    def _index(self, scope: Scope) -> ScopeIndex:
        with self._lock:
            index = self._indexes.get(scope.id)
            if index is None or index.scope.epoch < scope.epoch:
                index = self._indexes[scope.id] = ScopeIndex(scope)
            self._indexes.move_to_end(scope.id)
            if index.position < scope.seq:
                others = sum(map(len, self._indexes.values())) - len(index)
                while len(self._indexes) > MOST_SCOPES or others > MOST_RECORDS:
                    others -= len(self._indexes.popitem(last=False)[1])
            return index

    def _catch_up(self, index: ScopeIndex, scope: Scope) -> None:
        with _without_gc(scope.seq - index.position > derived.BLOCK):
            while index.position < scope.seq:
                block_end = (derived.block_of(index.position + 1) + 1) * derived.BLOCK
                through = min(block_end, scope.seq)
                index.add(read_segment(self._log, scope, index.position, through))
                index.position = through


def read_segment(log: EventLog, scope: Scope, after: int, through: int) -> Segment:
    """The analysis of a run of events within one block. That of a whole block is kept."""
    block, whole = derived.block_of(through), through - after == derived.BLOCK
    with log.rows(scope.id) as rows:
        blob = derived.segment(rows, block) if whole else None
        if blob and (saved := Segment.unpack(blob)):
            return saved
        found = [row for row in rows.between(after, through) if row.payload is not None]
        events = decode(rows, found, local=True)
    segment = analyse(list(zip(found, events, strict=True)))
    if whole:
        blob = segment.pack()
        # Only a shortcut: a full disk must not stop a recall.
        with suppress(StoreError), log.beside(scope) as rows:
            if rows.scope.epoch == scope.epoch:
                derived.save_segment(rows, block, blob)
    return segment


def _read_vectors(
    rows: ScopeRows, index: ScopeIndex, table: VectorTable, space: Space
) -> int | None:
    """Fill the table as far as the encoder has come. Return the first damaged event, if any."""
    done = min(derived.position(rows, space.job), index.position)
    for start in range(table.position, done, derived.BLOCK):
        end = min(start + derived.BLOCK, done)
        found = list(derived.encodings(rows, space.id, start, end))
        if found:
            ids, stored = zip(*found, strict=True)
            seqs, parts, _, bodies = zip(*stored, strict=True)
            vectors = [sound_vector(body, space.dimensions) for body in bodies]
            if None in vectors:
                return int(seqs[vectors.index(None)])
            firsts = index.rows_at(seqs)
            # An event that was erased a moment ago may have encodings but no rows, or the reverse.
            places, kept = firsts + parts, (firsts != NO_ROW) & (firsts + parts < len(index))
            matrix = np.frombuffer(b"".join(filter(None, vectors)), np.int8).reshape(len(ids), -1)
            table.add(places[kept], np.array(seqs)[kept], np.array(ids)[kept], matrix[kept])
        table.position = end
    return None


@contextmanager
def _without_gc(large: bool) -> Iterator[None]:
    """Loading makes millions of objects and no cycles; the collector would walk them many times."""
    paused = large and gc.isenabled()
    if paused:
        gc.disable()
    try:
        yield
    finally:
        if paused:
            gc.enable()
