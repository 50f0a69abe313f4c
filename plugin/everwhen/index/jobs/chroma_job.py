"""The projection that copies stored vectors into Chroma, one collection for each scope."""

import logging
import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from everwhen.index.columns import Ints
from everwhen.index.embedding.encoding import Floats
from everwhen.index.embedding.spaces import Space
from everwhen.index.jobs.encoding_job import EncodingJob
from everwhen.index.jobs.runner import Job, Step
from everwhen.index.vectors import chroma_contents
from everwhen.index.vectors.chroma import Chroma, ChromaFailedError
from everwhen.index.vectors.vector_table import VectorTable
from everwhen.log import derived
from everwhen.log.chain import Scope
from everwhen.log.event_log import EventLog, ScopeRows
from everwhen.model.errors import EverwhenError, StoreError

_EVENTS_A_STEP = 1024
_VECTORS_A_CALL = 2000
_WIPE = "wipe vectors"  # The row of `meta` by which any process asks for that.
_OWNER_SECONDS = 120

_logger = logging.getLogger("everwhen")


class ChromaJob(Job):
    """Keeps Chroma in step with the encoder, and asks it for a large scope's nearest vectors."""

    lease = "vectors"
    exit_seconds = 15.0  # A write to Chroma that is cut off costs the whole index.

    def __init__(self, log: EventLog, encoding: EncodingJob | None, chroma: Chroma) -> None:
        super().__init__(log)
        self._encoding = encoding
        self._chroma = chroma
        self._lock = threading.RLock()
        self._wanted: set[int] = set()

    @property
    def projection(self) -> str:
        return f"chroma {self._chroma.generation} {self.leader}"

    @property
    def leader(self) -> str:
        return self._space.job

    def behind(self) -> dict[int, int]:
        """The scopes with vectors that Chroma lacks. None, in a process that does not own it."""
        with self._lock:
            if self.stopped or not self._chroma.acquire():
                return {}
            if self._chroma.has_one_owner:
                self._wipe_if_asked()
            while self._wanted:  # Here, so that no recall waits for Chroma to load a collection.
                self._check(self._wanted.pop())
            return super().behind()

    def open(self) -> None:
        """Start Chroma now, if this process may."""
        with self._lock:
            if not self.stopped and self._chroma.acquire():
                with self._guarded(), self._chroma.writing():
                    pass

    def step(self, scope_id: int, head: int, hurried: bool = False) -> bool | None:
        with self._lock:
            if self.stopped or not self._chroma.acquire():
                return True
            self._check(scope_id)
            return super().step(scope_id, head)

    def work(self, scope: Scope, after: int, head: int) -> Step:
        through = min(head, after + _EVENTS_A_STEP)
        with self._log.rows(scope.id) as rows:
            added = chroma_contents.added(rows, self._space, after, through)
            erased = chroma_contents.erased(rows, self._space, after, through)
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
        if not self._lock.acquire(blocking=False):
            return [], 0
        try:
            with self._log.database.read() as db:
                through = derived.position(ScopeRows(db, scope), self.projection)
            if through and name in self._chroma.checked:
                with self._guarded():
                    if (collection := self._chroma.collection(name)) is not None:
                        found = collection.query(vector[None], n_results=count, include=[])
                        return found["ids"][0], through
        except StoreError as error:
            _logger.warning("Recall goes on without Chroma. %s", error)
        finally:
            self._lock.release()
        return [], 0

    def start_over(self, action: str) -> None:
        """Destroy every vector in Chroma, or have the process that owns it do so."""
        with self._log.database.write(_WIPE.encode()) as db:
            db.run("DELETE FROM meta WHERE name = ?", (_WIPE,))
            db.run("INSERT INTO meta VALUES (?, ?)", (_WIPE, secrets.token_hex(8)))
        deadline = time.monotonic() + _OWNER_SECONDS
        while self._wipe_if_asked():
            if time.monotonic() > deadline:
                raise StoreError(
                    f"Another Memory owns the vector index of {self._log.database.label}, and has "
                    f"not answered in {_OWNER_SECONDS} seconds. Close it, and {action}() again."
                )
            time.sleep(0.05)

    def release(self) -> None:
        """Wait for a write to Chroma to end, then give up its ownership."""
        with self._lock:
            self._chroma.close()

    @property
    def _space(self) -> Space:
        assert self._encoding is not None, "with no embedder, this job can only start over"
        return self._encoding.space

    @property
    def _prefix(self) -> str:
        return f"everwhen-{self._log.store_id}-"

    def _name(self, scope: Scope) -> str:
        return f"{self._prefix}{scope.id}-{self._space.job.replace(' ', '.')}.v"

    def _wipe_if_asked(self) -> bool:
        """Whether a wipe is still wanted, since only the owner may do it."""
        with self._lock:
            with self._log.database.read() as db:
                asked = db.rows("SELECT name, value FROM meta WHERE name = ?", (_WIPE,))
            if not asked or not self._chroma.acquire():
                return bool(asked)
            with self._log.database.write() as db:
                db.run("DELETE FROM progress WHERE projection LIKE ?", ("chroma %",))
            with self._guarded():
                self._chroma.wipe(self._prefix)
            with self._log.database.write() as db:
                db.run("DELETE FROM meta WHERE name = ? AND value = ?", asked[0])
        return False

    def _check(self, scope_id: int) -> None:
        """Load a collection. One that has lost its vectors is filled again from the start."""
        space = self._space
        with self._log.rows(scope_id) as rows:
            scope, name = rows.scope, self._name(rows.scope)
            if name in self._chroma.checked:
                return
            position = derived.position(rows, self.projection)
            samples = chroma_contents.samples(rows, space, position)
        if not samples:
            return
        with self._guarded(), self._chroma.writing():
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
        with self._guarded(), self._chroma.writing():
            if scope.name is None:
                self._chroma.drop(f"{self._prefix}{scope.id}-")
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

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except (EverwhenError, KeyboardInterrupt, SystemExit):
            raise
        except BaseException as error:  # A panic in Chroma's Rust code is no Exception.
            self._chroma.recover()
            raise ChromaFailedError(f"Chroma failed ({type(error).__name__}: {error}).") from error
