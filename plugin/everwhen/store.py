"""Wire the log, its projections and the readers together, for all the scopes of one store."""

import os
import re
import threading
import weakref
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

from everwhen.index.embedding.embedders import DEFAULT_EMBEDDER, EmbedderLike, encoder_for
from everwhen.index.embedding.local_embedder import LocalEmbedder
from everwhen.index.embedding.spaces import drop_other_spaces
from everwhen.index.projections import Projections
from everwhen.ingest import backup
from everwhen.ingest.cleaning import Cleaner
from everwhen.ingest.distiller import DistillerLike, asking
from everwhen.ingest.distilling_job import DistillingJob
from everwhen.ingest.writer import Writer
from everwhen.log import derived
from everwhen.log.eraser import Eraser
from everwhen.log.event_log import EventLog
from everwhen.log.journal import Journal
from everwhen.log.verify import verify_log
from everwhen.model.errors import EmbedderError, InvalidArgumentError, StoreError
from everwhen.model.results import Stats, Verification
from everwhen.model.times import Clock
from everwhen.recall.reader import Reader, Settings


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
        distiller: DistillerLike | None,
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
        local = embedder if isinstance(embedder, LocalEmbedder) else None
        self._reader = {"auto": local, "model": local or DEFAULT_EMBEDDER, "rules": None}[extract]
        self._everything = encode == "all"
        self._chroma_url = chroma_url
        self._ask = None if distiller is None else asking(distiller)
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

    def writer(self, scope: str, clock: Clock) -> Writer:
        """Writes to a scope."""
        return Writer(self.log, scope, self.cleaner, clock, self._projections.wrote)

    def journal(self, scope: str) -> Journal:
        """Reads a scope's events."""
        return Journal(self.log, scope)

    def eraser(self, scope: str) -> Eraser:
        """Forgets within a scope."""
        return Eraser(self.log, scope, self._projections.erasing)

    def flush(self) -> None:
        """Catch every projection up with the log."""
        projections = self._projections
        if isinstance(job := projections.jobs.get("distiller"), DistillingJob):
            job.finish(job.behind(waiting=True))
        projections.flush()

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
        erased = vectors = pending = documents = 0
        with self.log.read(scope) as rows:
            if rows is not None:
                (live, erased), documents = rows.count_live(), rows.count_documents()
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
            facts=self.reader.count_facts(scope),
            erased=erased,
            vectors=vectors,
            pending=pending,
            embedder=self._encoder.name if self._encoder else None,
        )

    def close(self) -> None:
        """Stop the workers and release the database."""
        if projections := self._by_process.get(os.getpid()):
            projections.close()
        self.log.database.close()

    @property
    def _projections(self) -> Projections:
        """This process's. A parent's stay referenced, since freeing them could hang a child."""
        pid = os.getpid()
        if pid not in self._by_process:
            made = Projections(
                self.log, self._encoder, self._reader, self._everything, self._chroma_url
            )
            if self._ask is not None:
                made.jobs["distiller"] = DistillingJob(
                    self.log, self._ask, self.cleaner, made.wrote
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
