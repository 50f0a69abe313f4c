"""Keep the scopes in use in memory, each caught up with the log."""

import gc
import logging
import threading
from collections import OrderedDict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress

import numpy as np

from everwhen.index.analysis.records import Segment, analyse
from everwhen.index.embedding.encoding import sound_vector
from everwhen.index.embedding.spaces import Space
from everwhen.index.scope.erasing import erase
from everwhen.index.scope.scope_index import NO_ROW, ScopeIndex
from everwhen.index.vectors.vector_table import VectorTable
from everwhen.log import derived
from everwhen.log.chain import Scope
from everwhen.log.event_log import EventLog, ScopeRows
from everwhen.log.payloads import decode, read_payload
from everwhen.model.errors import StoreError

MOST_SCOPES = 128
MOST_RECORDS = 100_000  # In all scopes but the one used last and the shared ones.
_MOST_SHARED = 8
_FEW_ERASED = 256

_logger = logging.getLogger("everwhen")


class LoadedScopes:
    """A bounded cache of scope indexes. Every process notices an erasure by its scope's epoch.

    `then` is given each index once it has caught up.
    """

    def __init__(self, log: EventLog, then: Callable[[ScopeIndex], None]) -> None:
        self._log = log
        self._then = then
        self._shared: list[str] = []
        self._lock = threading.Lock()
        self._indexes: OrderedDict[int, ScopeIndex] = OrderedDict()

    @contextmanager
    def open(self, scope: Scope, past: bool) -> Iterator[ScopeIndex]:
        """A scope's index, locked and up to date. With `past`, it has old documents too."""
        keeps_past = past
        while True:
            index = self._index(scope)
            with index.lock:
                try:
                    if is_usable := not index.is_dropped and self._is_usable(
                        index, scope, keeps_past
                    ):
                        self._catch_up(index, scope)
                except BaseException:  # Half a segment may have been added.
                    self._drop(index)
                    raise
                if is_usable:
                    yield index
                    return
                keeps_past |= index.keeps_past
                self._drop(index)

    def share(self, names: Sequence[str]) -> None:
        """Keep the last few scopes that were read beside another, however large they are."""
        self._shared = [*dict.fromkeys([*names, *self._shared])][: max(_MOST_SHARED, len(names))]

    def load_vectors(self, index: ScopeIndex, space: Space) -> VectorTable:
        """Read the encodings that an index lacks. A damaged one is left to be made again."""
        if index.vectors is None:
            index.vectors = VectorTable(space.dimensions)
        if index.vectors.position < index.position:
            large = index.position - index.vectors.position > derived.BLOCK
            with _without_gc(large), self._log.rows_of(index.scope) as rows:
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

    def erasing(self, scope: Scope, events: int) -> None:
        """Let go of a scope of which much is being erased, since nobody may ask for it again."""
        if events > min(_FEW_ERASED, scope.seq // 4):
            with self._lock:
                self._indexes.pop(scope.id, None)

    def _drop(self, index: ScopeIndex) -> None:
        index.is_dropped = True
        with self._lock:
            if self._indexes.get(index.scope.id) is index:
                del self._indexes[index.scope.id]

    def _index(self, scope: Scope) -> ScopeIndex:
        with self._lock:
            if (index := self._indexes.get(scope.id)) is None:
                index = self._indexes[scope.id] = ScopeIndex(scope)
            self._indexes.move_to_end(scope.id)
            if index.position < scope.seq:
                others = [
                    one
                    for one in self._indexes.values()
                    if one is not index and one.scope.name not in self._shared
                ]
                records = sum(map(len, others))
                for oldest in others:
                    if len(self._indexes) > MOST_SCOPES or records > MOST_RECORDS:
                        records -= len(self._indexes.pop(oldest.scope.id))
            return index

    def _is_usable(self, index: ScopeIndex, scope: Scope, past: bool) -> bool:
        """Whether an index can be brought up to date. A few erasures are made in place."""
        if past and index.archived:
            return False
        index.keeps_past |= past
        if index.scope.epoch < scope.epoch:
            with self._log.rows_of(scope) as rows:
                tombstones = rows.between(index.position, scope.seq, "tombstone")
            seqs = [seq for row in tombstones for seq in read_payload(row)["erased"]]
            is_rebuilt = len(tombstones) != scope.epoch - index.scope.epoch
            if is_rebuilt or len(seqs) > _FEW_ERASED or not erase(index, seqs):
                return False
            index.scope = scope
        return True

    def _catch_up(self, index: ScopeIndex, scope: Scope) -> None:
        with _without_gc(scope.seq - index.position > derived.piece_size()):
            while (after := index.position) < scope.seq:
                is_block = not after % derived.BLOCK and after + derived.BLOCK <= scope.seq
                size = derived.BLOCK if is_block else derived.piece_size()
                through = min(after - after % size + size, scope.seq)
                index.add(
                    read_segment(self._log, scope, after, through, is_block, index.keeps_past)
                )
                index.position = through
            self._then(index)


def read_segment(
    log: EventLog, scope: Scope, after: int, through: int, save: bool, past: bool = False
) -> Segment:
    """The analysis of a run of events. It has replaced versions only with `past`."""
    with log.rows_of(scope) as rows:
        is_whole = through - after in (derived.BLOCK, derived.piece_size())
        blob = derived.segment(rows, after, through) if is_whole else None
        if blob and (saved := Segment.unpack(blob)) and not (past and saved.archived):
            return saved
        found = [row for row in rows.between(after, through) if row.payload is not None]
        newest = {row.key_tag: row.seq for row in found if row.kind == "document" and not past}
        archived = [row.seq for row in found if newest.get(row.key_tag, 0) > row.seq]
        found = [row for row in found if newest.get(row.key_tag, 0) <= row.seq]
        events = decode(rows, found, local=True)
    segment = analyse(list(zip(found, events, strict=True)))._replace(archived=archived)
    if save and not past:
        blob = segment.pack()
        # Only a shortcut: a full disk must not stop a recall.
        with suppress(StoreError), log.beside(scope) as rows:
            if rows.scope.epoch == scope.epoch:
                derived.save_segment(rows, after, through, blob)
    return segment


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
            matrix = np.frombuffer(b"".join(filter(None, vectors)), np.int8).reshape(len(ids), -1)
            table.add(places[kept], np.array(seqs)[kept], np.array(ids)[kept], matrix[kept])
            table.heirs |= {
                f"{origin[0]}.{origin[1]}": int(places[n])
                for n, origin in enumerate(origins)
                if origin and kept[n]
            }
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
