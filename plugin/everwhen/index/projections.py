"""The indexes of one store in one process, and the workers that keep them up to date."""

import logging
import threading
from contextlib import suppress

from everwhen.index.embedding.embedders import Encoder
from everwhen.index.embedding.spaces import Space
from everwhen.index.jobs.chroma_job import ChromaJob
from everwhen.index.jobs.encoding_job import EncodingJob
from everwhen.index.jobs.runner import Job
from everwhen.index.jobs.segment_job import SegmentJob
from everwhen.index.jobs.worker import Worker
from everwhen.index.scope.loaded_scopes import LoadedScopes
from everwhen.index.vectors.chroma import Chroma, ChromaFailedError
from everwhen.index.vectors.chroma_embedded import EmbeddedChroma
from everwhen.index.vectors.chroma_server import ChromaServer
from everwhen.index.vectors.vector_table import ExactScan, VectorIndex
from everwhen.log import derived
from everwhen.log.chain import Row, Scope
from everwhen.log.event_log import EventLog, ScopeRows
from everwhen.model.errors import EmbedderError, StoreError

_logger = logging.getLogger("everwhen")


class Projections:
    """Holds every thread and lock, so a forked child simply makes a new one."""

    def __init__(
        self, log: EventLog, encoder: Encoder | None, everything: bool, chroma_url: str | None
    ) -> None:
        self.log = log
        self.scopes = LoadedScopes(log)
        self.encoding = EncodingJob(log, encoder, everything) if encoder else None
        self.closed = False
        chroma: Chroma | None = None
        if chroma_url is not None:
            chroma = ChromaServer(chroma_url)
        elif log.database.folder is not None:
            chroma = EmbeddedChroma(log.database.folder)
        self.chroma = ChromaJob(log, self.encoding, chroma) if chroma else None
        self.vectors: VectorIndex = self.chroma or ExactScan()
        self._segments = SegmentJob(log)
        self.jobs: dict[str, Job | None] = {"words": self._segments}
        if self.encoding is not None:
            self.jobs |= {"encoder": self.encoding, "chroma": self.chroma}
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
        """Have a scope's new events encoded."""
        self.start()
        if worker := self._workers.get("encoder"):
            worker.tell(scope.id, scope.seq)

    def erasing(self, rows: ScopeRows, doomed: list[Row]) -> None:
        """Clear what is kept outside the log about events that are being erased."""
        self.scopes.drop(rows.scope.id)
        if self.encoding is not None:
            self.encoding.evict(rows, doomed)

    def space(self) -> Space | None:
        """The embedder's space, unless there is none or it can't be found just now."""
        try:
            return self.encoding.space if self.encoding else None
        except (EmbedderError, StoreError):
            return None

    def encode_leftovers(self, name: str, most: int) -> None:
        """Before a scope's first recall here, encode a small backlog rather than do without it.

        A script that adds a message and exits, or asks at once, gives the worker no time.
        """
        job = self.encoding
        if job is None or self.scopes.has_vectors(name) or job.encoder.needs_download():
            return
        if (space := self.space()) is None:
            return
        with self.log.read(name) as rows:
            if rows is None or not 0 < rows.scope.seq - derived.position(rows, space.job) <= most:
                return
        with suppress(StoreError):
            job.finish({rows.scope.id: rows.scope.seq}, patience=2)

    def flush(self) -> None:
        """Encode all that is written, and copy it to Chroma if this process may."""
        self.start()
        self._segments.finish()
        if self.encoding is None:
            return
        if backlog := self.encoding.behind():
            with suppress(ChromaFailedError):  # If it lasts, the copy that follows reports it.
                if self.chroma is not None:
                    self.chroma.open()  # While the worker encodes.
            self.encoding.finish(backlog)
        if self.chroma is None:
            return
        for last_try in (False, True):  # A failure renews a damaged index, so one retry heals it.
            try:
                self.chroma.finish()
                return
            except ChromaFailedError as error:
                if last_try:
                    _logger.warning("Recall goes on without Chroma until it is back. %s", error)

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
