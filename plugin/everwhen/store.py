"""Wire the log, its projections and the readers together, for all the scopes of one store."""

import os
import re
import threading
import weakref
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, suppress

from everwhen.index.embedding.embedders import EmbedderLike, encoder_for
from everwhen.index.embedding.local_embedder import LocalEmbedder
from everwhen.index.embedding.spaces import drop_other_spaces
from everwhen.ingest import backup
from everwhen.ingest.cleaning import Cleaner
from everwhen.ingest.distilling_job import DistillingJob, count_undistilled
from everwhen.ingest.merge import merge
from everwhen.ingest.writer import Writer
from everwhen.knowledge.knowledge import Knowledge
from everwhen.log import derived
from everwhen.log.eraser import Eraser
from everwhen.log.event_log import EventLog
from everwhen.log.journal import Journal
from everwhen.log.verify import verify_log
from everwhen.model.errors import EmbedderError, InvalidArgumentError, StoreError
from everwhen.model.results import Stats, Verification
from everwhen.model.times import Clock
from everwhen.projections import Projections
from everwhen.reader import Reader, Settings
from everwhen.reading.job import ReadingJob
from everwhen.reading.llm.distiller import Distiller, ModelLike
from everwhen.recall.query.request import Request


class Store:
    """What a Memory and all its scoped views share."""

    def __init__(
        self,
        location: str | os.PathLike[str],
        *,
        embedder: EmbedderLike | None,
        encode: str,
        extract: str,
        redact: bool | Sequence[str | re.Pattern[str]],
        distiller: Distiller | ModelLike | None,
        count_tokens: Callable[[str], int] | None,
        weights: Mapping[str, float] | None,
        chroma_url: str | None,
    ) -> None:
        if encode not in ("people", "all"):
            raise InvalidArgumentError(f'encode must be "people" or "all", not {encode!r:.80}.')
        self._encoder = None if embedder is None else encoder_for(embedder)
        if extract not in ("auto", "model", "rules"):
            raise InvalidArgumentError(
                f'extract must be "auto", "model" or "rules", not {extract!r:.80}.'
            )
        self._reads = extract != "rules"
        self._cache = embedder._cache if isinstance(embedder, LocalEmbedder) else None
        self._everything = encode == "all"
        self._chroma_url = chroma_url
        self._distiller: Distiller | None = None
        if distiller is not None:
            self._distiller = (
                distiller if isinstance(distiller, Distiller) else Distiller(distiller)
            )
        self._settings = Settings.checked(weights, count_tokens)
        self.cleaner = Cleaner(redact)
        self.log = EventLog(location, _sweeper(weakref.ref(self)))
        self.label = self.log.database.label
        self._by_process: dict[int, Projections] = {}
        try:
            projections = self._projections
            if any(scope.seq for scope in self.log.scopes(limit=1)):
                projections.start()  # Work that an earlier process left undone resumes.
        except BaseException:
            self.log.database.close()
            raise

    @property
    def reader(self) -> Reader:
        """Answers questions."""
        return Reader(self._projections, self._settings)

    def known(self, scope: str) -> AbstractContextManager[Knowledge | None]:
        """All that is known of a scope, locked."""
        return self._projections.open(scope)

    def writer(self, scope: str, clock: Clock) -> Writer:
        """Writes to a scope."""
        return Writer(self.log, scope, self.cleaner, clock, self._projections.wrote)

    def journal(self, scope: str) -> Journal:
        """Reads a scope's events."""
        return Journal(self.log, scope)

    def eraser(self, scope: str) -> Eraser:
        """Forgets within a scope."""
        projections = self._projections
        projections.start()  # A worker takes what is erased out of Chroma's files.
        return Eraser(self.log, scope, projections.erasing, projections.ageing)

    def merge(self, source: str, target: str) -> int:
        """Move one scope's events into another."""
        return merge(self.log, source, target, self.eraser(source), self._projections.wrote)

    def flush(self) -> None:
        """Catch every projection up with the log."""
        try:
            if self._distilling is not None:
                self._distilling.flush()
        finally:
            self._projections.flush()

    def verify(self, only: str | None) -> Verification:
        """Check one scope's chain, or all."""
        return verify_log(self.log, only)

    def export(self, only: str | None, path: str | os.PathLike[str]) -> int:
        """Write one scope's events, or all."""
        return backup.export(self.log, only, path)

    def restore(self, only: str | None, path: str | os.PathLike[str]) -> int:
        """Add an export's events."""
        self._projections.start()
        return backup.restore(self.log, only, path, self._projections.erasing)

    def rebuild(self) -> None:
        """Throw every index away and make it again."""
        self._projections.wipe_vectors("rebuild")
        with self.log.database.write() as db:
            derived.start_over(db)
        self._projections.flush()

    def compact(self) -> None:
        """Rewrite Chroma and the log without what was erased or is no longer used."""
        projections = self._projections
        space = projections.space()
        projections.wipe_vectors("compact")
        with self.log.database.write() as db:
            derived.drop_wiped(db)
            if space:
                drop_other_spaces(db, space)
        self.log.database.vacuum()
        with suppress(EmbedderError):  # The compaction is done; the worker reports the embedder.
            projections.flush()

    def stats(self, scope: str) -> Stats:
        """Count what a scope holds."""
        space = self._projections.space()
        live: dict[str, int] = {}
        erased = vectors = pending = documents = undistilled = 0
        with self.log.read(scope) as rows:
            if rows is not None:
                (live, erased), documents = rows.count_live(), rows.count_documents()
                undistilled = count_undistilled(rows) if self._distiller else 0
                if space:
                    vectors = derived.count_encodings(rows, space.id)
                    pending = max(rows.scope.seq - derived.position(rows, space.job), 0)
                elif self._encoder is not None:
                    pending = rows.scope.seq
        return Stats(
            scope=scope,
            events=sum(count for kind, count in live.items() if kind != "tombstone"),
            messages=live.get("message", 0),
            documents=documents,
            facts=self.reader.count_facts(scope, Request.checked(Clock())),
            erased=erased,
            vectors=vectors,
            pending=pending,
            embedder=self._encoder.name if self._encoder else None,
            undistilled=undistilled,
            distiller_error=self._distilling.problem if self._distilling else None,
        )

    def close(self) -> None:
        """Stop the workers and release the database."""
        if projections := self._by_process.get(os.getpid()):
            projections.close()
        self.log.database.close()

    @property
    def _distilling(self) -> DistillingJob | None:
        job = self._projections.jobs.get("distiller")
        return job if isinstance(job, DistillingJob) else None

    @property
    def _projections(self) -> Projections:
        """This process's. A parent's stay referenced, since freeing them could hang a child."""
        pid = os.getpid()
        if pid not in self._by_process:
            reading = ReadingJob(self.log, self._cache) if self._reads else None
            never = self._distiller._never if self._distiller else ()
            made = Projections(
                self.log, self._encoder, reading, self._everything, self._chroma_url, never
            )
            if self._distiller is not None:
                made.jobs["distiller"] = DistillingJob(
                    self.log, made.scopes, self._distiller, self.cleaner, made.wrote
                )
            if self._by_process.setdefault(pid, made) is made:
                weakref.finalize(self, _abandon, made, pid).atexit = False
        return self._by_process[pid]


def _sweeper(reference: "weakref.ref[Store]") -> Callable[[str], None]:
    """The workers hold the log, and must not keep alive a store that was dropped."""

    def sweep(scope: str) -> None:
        if (store := reference()) is None:
            raise StoreError("The memory is closed.")
        store.eraser(scope).expired()

    return sweep


def _abandon(projections: Projections, pid: int) -> None:
    """A Memory was dropped without being closed. A finaliser may not wait, so a thread does."""
    if pid == os.getpid() and not projections.closed:
        projections.stop()
        with suppress(RuntimeError):  # No thread can start once the interpreter is ending.
            threading.Thread(target=projections.close, daemon=True).start()
