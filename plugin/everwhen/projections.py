"""The indexes of one store in one process, and the workers that keep them up to date."""

import logging
import threading
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from functools import partial

from everwhen.index.embedding.embedders import Encoder
from everwhen.index.embedding.spaces import Space
from everwhen.index.jobs.chroma_erasure_job import ChromaErasureJob
from everwhen.index.jobs.chroma_job import ChromaJob
from everwhen.index.jobs.encoding_job import EncodingJob
from everwhen.index.jobs.expiry_job import ExpiryJob
from everwhen.index.jobs.runner import Express, Job
from everwhen.index.jobs.segment_job import SegmentJob
from everwhen.index.jobs.worker import Worker
from everwhen.index.vectors.chroma import Chroma, ChromaFailedError
from everwhen.index.vectors.chroma_embedded import EmbeddedChroma
from everwhen.index.vectors.chroma_server import ChromaServer
from everwhen.index.vectors.vector_table import ExactScan, VectorIndex
from everwhen.knowledge.ageing import legacy
from everwhen.knowledge.job import LinkingJob
from everwhen.knowledge.knowledge import Knowledge
from everwhen.knowledge.loaded_scopes import LoadedScopes
from everwhen.knowledge.loading import Loader, without_links_of
from everwhen.log.chain import Row, Scope
from everwhen.log.eraser import Legacy
from everwhen.log.event_log import EventLog, ScopeRows
from everwhen.model.errors import EmbedderError, StoreError
from everwhen.reading.job import ReadingJob

_PATIENCE_SECONDS = 5.0

_logger = logging.getLogger("everwhen")


class Projections:
    """Holds every thread and lock, so a forked child simply makes a new one."""

    def __init__(
        self,
        log: EventLog,
        encoder: Encoder | None,
        reading: ReadingJob | None,
        everything: bool,
        chroma_url: str | None,
        never: Collection[str],
    ) -> None:
        self.log = log
        self.encoding = EncodingJob(log, encoder, everything) if encoder else None
        self.reading = reading
        loader = Loader(log, self.reading)
        self.scopes = LoadedScopes(log, loader, never)
        self._linking = LinkingJob(log, self.scopes, loader)
        self.closed = False
        chroma: Chroma | None = None
        if chroma_url is not None:
            chroma = ChromaServer(chroma_url)
        elif log.database.folder is not None:
            chroma = EmbeddedChroma(log.database.folder)
        self._chroma = chroma
        self.chroma = ChromaJob(log, self.encoding, chroma) if chroma and self.encoding else None
        self._erasure = ChromaErasureJob(log, chroma, bool(self.chroma)) if chroma else None
        self.vectors: VectorIndex = self.chroma or ExactScan()
        self._segments, self._expiry = SegmentJob(log), ExpiryJob(log)
        self.jobs: dict[str, Job | None] = {
            "words": self._segments,
            "expiry": self._expiry,
            "erasure": self._erasure,
            "statements": self.reading,
            "links": self._linking,
        }
        if self.encoding is not None:
            self.jobs |= {"encoder": self.encoding, "chroma": self.chroma}
        # Only the local model is free, and so may now and then run twice.
        if self.encoding is not None and self.encoding.encoder.local:
            self.jobs["express"] = Express(log, self.encoding, partial(self._tell, "encoder"))
        self._workers: dict[str, Worker] = {}
        self._starting = threading.Lock()
        self._started = False

    def start(self) -> None:
        """Start the workers, unless they run already."""
        if not self._started:
            with self._starting:
                for name, job in self.jobs.items():
                    if job is not None and name not in self._workers and not job.stopped:
                        self._workers[name] = Worker(job, name)
                self._started = True

    def wrote(self, scope: Scope) -> None:
        """Have a scope's new events encoded and read."""
        self.start()
        self._tell("express" if "express" in self.jobs else "encoder", scope.id, scope.seq)
        self._tell("statements", scope.id, scope.seq)

    @contextmanager
    def open(self, name: str, *, past: bool = False) -> Iterator[Knowledge | None]:
        """A scope, locked and up to date, or None if nothing was written to it.

        A script that adds messages and asks at once gives the workers no time, so a few seconds'
        backlog is worked off first. Earlier versions of documents are there only with `past`.
        """
        if (scope := self.log.scope(name)) is None:
            yield None
            return
        with self.scopes.open(self._worked_off(scope), past) as known:
            yield known

    def ageing(self, scope: Scope, seqs: list[int], spares_plans: bool) -> Legacy:
        """What must outlast messages that are about to be erased for their age."""
        with self.scopes.open(self._worked_off(scope)) as known:
            return legacy(known, seqs, spares_plans)

    def erasing(self, rows: ScopeRows, doomed: list[Row]) -> None:
        """Clear what is kept outside the log about events that are being erased."""
        self.scopes.erasing(rows.scope, len(doomed))
        without_links_of(rows, doomed)
        if self._erasure is not None:
            self._erasure.erasing(rows, doomed)
        for job in (self.encoding, self.reading):
            if job is not None:
                job.evict(rows, doomed)

    def space(self) -> Space | None:
        """The embedder's space, unless there is none or it can't be found just now."""
        try:
            return self.encoding.space_in_time() if self.encoding else None
        except (EmbedderError, StoreError):
            return None

    def flush(self) -> None:
        """Encode and read all that is written, and copy it to Chroma if this process may."""
        self.start()
        self._expiry.finish()
        if self._erasure is not None:
            self._erasure.flush()
        self._segments.finish()
        if self.encoding and (backlog := self.encoding.behind()):
            with suppress(ChromaFailedError):  # If it lasts, the copy that follows reports it.
                if self.chroma is not None:
                    self.chroma.open()  # While the worker encodes.
            self.encoding.finish(backlog)
        if self.reading is not None:
            self.reading.finish()
        self._linking.finish()
        if self.chroma is None:
            return
        for last_try in (False, True):  # A failure renews a damaged index, so one retry heals it.
            try:
                self.chroma.finish(self.chroma.behind(waiting=True))
                return
            except ChromaFailedError as error:
                if last_try:
                    _logger.warning("Recall goes on without Chroma until it is back. %s", error)

    def _worked_off(self, scope: Scope) -> Scope:
        """The scope as it then stands: to read a message again raises its epoch."""
        known = self.scopes.peek(scope)
        is_encoded = self.encoding is None or (known and known.index.vectors is not None)
        if known and known.read_through >= scope.seq and is_encoded:
            return scope
        deadline = time.monotonic() + _PATIENCE_SECONDS
        with suppress(StoreError):
            if self.reading:
                self.reading.hurry(scope, deadline)
            job = self.encoding
            if job and job.encoder.local and not job.encoder.needs_download():
                job.hurry(scope, deadline)
        with self.log.rows(scope.id) as rows:
            return rows.scope if rows.scope.name else scope

    def _tell(self, name: str, scope_id: int, head: int) -> None:
        if worker := self._workers.get(name):
            worker.tell(scope_id, head)

    def wipe_vectors(self, action: str) -> None:
        """Destroy all that Chroma holds, even if this Memory has no embedder to refill it."""
        if self._erasure is not None:
            self._erasure.start_over(action)

    def stop(self) -> None:
        """Ask the workers to end. This takes no lock, so a finaliser may call it."""
        for job in filter(None, self.jobs.values()):
            job.stop()
        for worker in list(self._workers.values()):
            worker.stop()

    def close(self) -> None:
        """Stop, and let another process own Chroma."""
        self.closed = True
        if self._erasure is not None:
            self._erasure.before_closing()
        self.stop()
        if self._chroma is not None:
            with self._chroma.lock:  # A write to Chroma ends first.
                self._chroma.close()
