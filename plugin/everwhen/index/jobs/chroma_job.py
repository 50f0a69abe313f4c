"""The projection that copies stored vectors into Chroma, one collection for each large scope."""

import logging

import numpy as np

from everwhen.index.columns import Ints
from everwhen.index.embedding.encoding import Floats
from everwhen.index.jobs.encoding_job import EncodingJob
from everwhen.index.jobs.runner import Job, Step
from everwhen.index.vectors import chroma_contents, large_scopes
from everwhen.index.vectors.chroma import WRITE_SECONDS, Chroma, name_prefix
from everwhen.index.vectors.vector_table import VectorTable
from everwhen.log import derived
from everwhen.log.chain import Scope
from everwhen.log.event_log import EventLog, ScopeRows
from everwhen.model.errors import StoreError

_EVENTS_A_STEP = 1024
_VECTORS_A_CALL = 2000
_QUIET_SECONDS = 30  # One erasure tends to follow another, and each would undo a refill.

_logger = logging.getLogger("everwhen")


class ChromaJob(Job):
    """Keeps Chroma in step with the encoder, and asks it for a large scope's nearest vectors."""

    lease = "vectors"
    exit_seconds = WRITE_SECONDS

    def __init__(self, log: EventLog, encoding: EncodingJob, chroma: Chroma) -> None:
        super().__init__(log)
        self._encoding = encoding
        self._chroma = chroma
        self._wanted: set[int] = set()

    @property
    def projection(self) -> str:
        return f"{large_scopes.COLLECTION} {self._chroma.generation} {self.leader}"

    @property
    def leader(self) -> str:
        return self._encoding.space.job

    def behind(self, waiting: bool = False) -> dict[int, int]:
        """The large scopes with vectors that Chroma lacks, if this process owns it.

        Unless a caller is `waiting`, one whose collection an erasure has just cost is left out.
        """
        space, rests = self._encoding.space, self._chroma.is_embedded and not waiting
        large_scopes.update(self._log.database, space, _QUIET_SECONDS if rests else 0)
        with self._chroma.lock:
            if not self._takes_chroma():
                return {}
            while self._wanted:  # Here, so that no recall waits for Chroma to load a collection.
                self._check(self._wanted.pop())
            with self._log.database.read() as db:
                return derived.behind(db, self.projection, large_scopes.projection(space))

    def open(self) -> None:
        """Start Chroma now, if a scope needs it and this process may."""
        with self._chroma.lock:
            if self._takes_chroma():
                with self._chroma.guarded(), self._chroma.writing():
                    pass

    def step(self, scope_id: int, head: int, hurried: bool = False) -> bool | None:
        with self._chroma.lock:
            with self._log.database.read() as db:  # An erasure may have struck it off since.
                is_large = large_scopes.is_listed(db, scope_id, self._encoding.space)
            if not is_large or self.stopped or not self._chroma.acquire():
                return True
            self._check(scope_id)
            return super().step(scope_id, head)

    def work(self, scope: Scope, after: int, head: int) -> Step:
        through = min(head, after + _EVENTS_A_STEP)
        with self._log.rows(scope.id) as rows:
            added = chroma_contents.added(rows, self._encoding.space, after, through)
            erased = chroma_contents.erased(rows, self._encoding.space, after, through)
        return Step(through if self._apply(scope, after, added, erased) else 0)

    def slots_near(self, scope: Scope, table: VectorTable, vector: Floats, count: int) -> Ints:
        """Chroma's nearest, and all that it has not been given yet."""
        ids, through = self.nearest(scope, vector, count)
        unindexed, slots = int(np.searchsorted(table.seq.values, through, "right")), table.find(ids)
        return np.concatenate([slots[slots < unindexed], np.arange(unindexed, len(table))])

    def nearest(self, scope: Scope, vector: Floats, count: int) -> tuple[list[str], int]:
        """The ids of the nearest vectors among the events up to the returned sequence number.

        That number is 0 when Chroma can't answer at once, and an exact scan must.
        """
        name = self._name(scope)
        if name not in self._chroma.checked:
            self._wanted.add(scope.id)
            return [], 0
        if not self._chroma.lock.acquire(blocking=False):
            return [], 0
        try:
            with self._log.database.read() as db:
                through = derived.position(ScopeRows(db, scope), self.projection)
            if through and name in self._chroma.checked:
                with self._chroma.guarded():
                    if (collection := self._chroma.collection(name)) is not None:
                        found = collection.query(vector[None], n_results=count, include=[])
                        return found["ids"][0], through
        except StoreError as error:
            _logger.warning("Recall goes on without Chroma. %s", error)
        finally:
            self._chroma.lock.release()
        return [], 0

    def _takes_chroma(self) -> bool:
        with self._log.database.read() as db:
            is_needed = large_scopes.exist(db)
        return is_needed and not self.stopped and self._chroma.acquire()

    def _name(self, scope: Scope) -> str:
        return f"{name_prefix(self._log.store_id, scope.id)}{self.leader.replace(' ', '.')}.v"

    def _check(self, scope_id: int) -> None:
        """Load a collection. One that has lost its vectors is filled again from the start."""
        space = self._encoding.space
        with self._log.rows(scope_id) as rows:
            scope, name = rows.scope, self._name(rows.scope)
            if name in self._chroma.checked:
                return
            position = derived.position(rows, self.projection)
            samples = chroma_contents.samples(rows, space, position)
        if not samples:
            return
        with self._chroma.guarded(), self._chroma.writing():
            if chroma_contents.holds(self._chroma.collection(name), samples):
                self._chroma.checked.add(name)
                return
            self._chroma.drop(name)
        with self._log.beside(scope) as rows:
            derived.set_position(rows, self.projection, 0)

    def _apply(self, scope: Scope, after: int, added: dict[str, Floats], erased: list[str]) -> bool:
        """False if the collection has been lost, and must be filled from the start."""
        if scope.name is not None and after and not added and not erased:
            return True
        with self._chroma.guarded(), self._chroma.writing():
            if scope.name is None:
                self._chroma.drop(name_prefix(self._log.store_id, scope.id))
                return True
            collection = self._chroma.collection(self._name(scope), create=not after)
            if collection is None:
                return False
            if not after:
                self._chroma.checked.add(self._name(scope))
                # Deletions could make Chroma save a new graph before it has been blanked.
                erased = erased if erased and collection.count() else []
            ids, vectors = list(added), np.array(list(added.values()))
            for start in range(0, max(len(ids), len(erased)), _VECTORS_A_CALL):
                batch = slice(start, start + _VECTORS_A_CALL)
                if erased[batch]:
                    collection.delete(erased[batch])
                if ids[batch]:
                    collection.upsert(ids[batch], vectors[batch])
        return True
