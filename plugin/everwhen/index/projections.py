"""The indexes of one store in one process, and the workers that keep them up to date."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial

from everwhen.index.embedding.embedders import Encoder
from everwhen.index.embedding.local_embedder import LocalEmbedder
from everwhen.index.embedding.spaces import Space
from everwhen.index.jobs.chroma_job import ChromaJob
from everwhen.index.jobs.encoding_job import EncodingJob
from everwhen.index.jobs.expiry_job import ExpiryJob
from everwhen.index.jobs.reading_job import ReadingJob
from everwhen.index.jobs.runner import Express, Job
from everwhen.index.jobs.segment_job import SegmentJob
from everwhen.index.jobs.worker import Worker
from everwhen.index.scope.loaded_scopes import LoadedScopes
from everwhen.index.scope.scope_index import ScopeIndex
from everwhen.index.vectors.chroma import Chroma, ChromaFailedError
from everwhen.index.vectors.chroma_embedded import EmbeddedChroma
from everwhen.index.vectors.chroma_server import ChromaServer
from everwhen.index.vectors.vector_table import ExactScan, VectorIndex
from everwhen.log.chain import Row, Scope
from everwhen.log.event_log import EventLog, ScopeRows
from everwhen.model.errors import EmbedderError, StoreError

_logger = logging.getLogger("everwhen")


class Projections:
    """Holds every thread and lock, so a forked child simply makes a new one."""

    def __init__(
        self,
        log: EventLog,
        encoder: Encoder | None,
        reader: LocalEmbedder | None,
        everything: bool,
        chroma_url: str | None,
    ) -> None:
        self.log = log
        self.encoding = EncodingJob(log, encoder, everything) if encoder else None
        leader = self.encoding if encoder and encoder.local else None
        self.reading = ReadingJob(log, reader, leader) if reader else None
        self.scopes = LoadedScopes(log, self.reading.load if self.reading else lambda _: None)
        self.closed = False
        chroma: Chroma | None = None
        if chroma_url is not None:
            chroma = ChromaServer(chroma_url)
        elif log.database.folder is not None:
            chroma = EmbeddedChroma(log.database.folder)
        self.chroma = ChromaJob(log, self.encoding, chroma) if chroma else None
        self.vectors: VectorIndex = self.chroma or ExactScan()
        self._segments, self._expiry = SegmentJob(log), ExpiryJob(log)
        self.jobs: dict[str, Job | None] = {
            "words": self._segments,
            "expiry": self._expiry,
            "statements": self.reading,
        }
        if self.encoding is not None:
            self.jobs |= {"encoder": self.encoding, "chroma": self.chroma}
        if leader is not None:  # Only the local model is free, and so may now and then run twice.
            self.jobs["express"] = Express(log, leader, partial(self._tell, "encoder"))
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
        if self.reading is not None and not self.reading.rides_along:
            self._tell("statements", scope.id, scope.seq)

    @contextmanager
    def open(self, name: str, *, patient: bool, past: bool = False) -> Iterator[ScopeIndex | None]:
        """A scope's index, locked and up to date, or None if nothing was written to it.

        A script that adds a message and asks at once gives the workers no time. So the local model
        first works off a small backlog: before a scope's first answer, and if `patient` always.
        Earlier versions of documents are there only for a caller who asks for the `past`.
        """
        if (scope := self.log.scope(name)) is None:
            yield None
            return
        index = self.scopes.peek(scope)
        is_new = index is None or index.vectors is None
        if (patient or is_new) and (index is None or index.statements.position < scope.seq):
            self._work_off(scope)
        with self.scopes.open(scope, past) as index:
            yield index

    def erasing(self, rows: ScopeRows, doomed: list[Row]) -> None:
        """Clear what is kept outside the log about events that are being erased."""
        self.scopes.erasing(rows.scope, len(doomed))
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
        self._segments.finish()
        if self.encoding and (backlog := self.encoding.behind()):
            with suppress(ChromaFailedError):  # If it lasts, the copy that follows reports it.
                if self.chroma is not None:
                    self.chroma.open()  # While the worker encodes.
            self.encoding.finish(backlog)
        if self.reading is not None:
            self.reading.finish()
        if self.chroma is None or self.encoding is None:
            return
        for last_try in (False, True):  # A failure renews a damaged index, so one retry heals it.
            try:
                self.chroma.finish()
                return
            except ChromaFailedError as error:
                if last_try:
                    _logger.warning("Recall goes on without Chroma until it is back. %s", error)

    def _work_off(self, scope: Scope) -> None:
        with suppress(StoreError):
            job = self.encoding
            if job and job.encoder.local and not job.encoder.needs_download():
                job.hurry(scope)
            if self.reading and self.reading.is_ready:
                self.reading.hurry(scope)

    def _tell(self, name: str, scope_id: int, head: int) -> None:
        if worker := self._workers.get(name):
            worker.tell(scope_id, head)

    def wipe_vectors(self, action: str) -> None:
        """Destroy all that Chroma holds, even if this Memory has no embedder to refill it."""
        if self.chroma is None:
            return
        try:
            self.chroma.start_over(action)
        finally:
            if self.encoding is None or self.closed:
                self.chroma.release()

    def stop(self) -> None:
        """Ask the workers to end. This takes no lock, so a finaliser may call it."""
        for job in filter(None, self.jobs.values()):
            job.stopped = True
        for worker in list(self._workers.values()):
            worker.stop()

    def close(self) -> None:
        """Stop, and let another process own Chroma."""
        self.closed = True
        self.stop()
        if self.chroma is not None:
            self.chroma.release()
