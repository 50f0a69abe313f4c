"""Keep the scopes in use in memory, each caught up with the log."""

import threading
from collections import OrderedDict
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from everwhen.index.scope.loading import catch_up
from everwhen.knowledge.knowledge import Knowledge
from everwhen.knowledge.loading import Loader, read_texts
from everwhen.log import derived
from everwhen.log.chain import Scope
from everwhen.log.event_log import EventLog
from everwhen.log.payloads import read_payload
from everwhen.process.collector import paused_collector

MOST_SCOPES = 128
MOST_RECORDS = 100_000  # In all scopes but the one used last and the shared ones.
_MOST_SHARED = 8
_FEW_ERASED = 256


class LoadedScopes:
    """A bounded cache of scopes. Every process notices an erasure by its scope's epoch."""

    def __init__(self, log: EventLog, loader: Loader, never: Collection[str]) -> None:
        self._never = never
        self._log = log
        self._loader = loader
        self._shared: list[str] = []
        self._lock = threading.Lock()
        self._scopes: OrderedDict[int, Knowledge] = OrderedDict()

    @contextmanager
    def open(self, scope: Scope, past: bool = False) -> Iterator[Knowledge]:
        """A scope, locked and up to date. With `past`, it has old documents too."""
        keeps_past = past
        while True:
            known = self._known(scope)
            with known.lock:
                try:
                    is_usable = not known.is_dropped and self._catch_up(known, scope, keeps_past)
                except BaseException:  # Half a segment may have been added.
                    self._drop(known)
                    raise
                if is_usable:
                    yield known
                    if known.memo.judged:  # Too dear to leave to the next load.
                        self._loader.save_links(known)
                    return
                keeps_past |= known.index.keeps_past
                self._drop(known)

    def share(self, names: Sequence[str]) -> None:
        """Keep the last few scopes that were read beside another, however large they are."""
        self._shared = [*dict.fromkeys([*names, *self._shared])][: max(_MOST_SHARED, len(names))]

    def peek(self, scope: Scope) -> Knowledge | None:
        """A scope as it is, unlocked, if it is loaded."""
        with self._lock:
            return self._scopes.get(scope.id)

    def erasing(self, scope: Scope, events: int) -> None:
        """Let go of a scope of which much is being erased, since nobody may ask for it again."""
        if events > min(_FEW_ERASED, scope.seq // 4):
            with self._lock:
                self._scopes.pop(scope.id, None)

    def _drop(self, known: Knowledge) -> None:
        known.is_dropped = True
        with self._lock:
            if self._scopes.get(known.index.scope.id) is known:
                del self._scopes[known.index.scope.id]

    def _known(self, scope: Scope) -> Knowledge:
        with self._lock:
            if (known := self._scopes.get(scope.id)) is None:
                known = self._scopes[scope.id] = Knowledge(
                    scope, partial(read_texts, self._log), self._never
                )
            self._scopes.move_to_end(scope.id)
            if known.index.position < scope.seq:
                others = [
                    one.index
                    for one in self._scopes.values()
                    if one is not known and one.index.scope.name not in self._shared
                ]
                records = sum(map(len, others))
                for oldest in others:
                    if len(self._scopes) > MOST_SCOPES or records > MOST_RECORDS:
                        records -= len(self._scopes.pop(oldest.scope.id).index)
            return known

    def _catch_up(self, known: Knowledge, scope: Scope, past: bool) -> bool:
        """False if the scope must be loaded anew."""
        index = known.index
        if past and index.archived:
            return False
        index.keeps_past |= past
        if index.scope.epoch < scope.epoch and not self._erase(known, scope):
            return False
        if min(index.position, known.read_through) < scope.seq:
            with paused_collector(scope.seq - known.read_through > derived.piece_size()):
                catch_up(self._log, index, scope)
                self._loader.catch_up(known)
        return True

    def _erase(self, known: Knowledge, scope: Scope) -> bool:
        """A few erasures are made in place."""
        index = known.index
        with self._log.rows_of(scope) as rows:
            tombstones = rows.between(index.position, scope.seq, "tombstone")
        seqs = [seq for row in tombstones for seq in read_payload(row)["erased"]]
        is_rebuilt = len(tombstones) != scope.epoch - index.scope.epoch
        if index.position and (is_rebuilt or len(seqs) > _FEW_ERASED or not known.erase(seqs)):
            return False
        index.scope = scope
        return True
