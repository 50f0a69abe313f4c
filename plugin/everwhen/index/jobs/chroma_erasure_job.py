"""The job that destroys what Chroma must no longer hold. It needs no embedder.

Deleting a vector leaves its bytes in Chroma's graph. So in the store's folder, a scope that loses
one loses its whole collection, which is filled again later. A server is only told to delete it.
"""

import secrets
import time
from contextlib import suppress

from everwhen.index.jobs.runner import Job
from everwhen.index.vectors import large_scopes
from everwhen.index.vectors.chroma import WRITE_SECONDS, Chroma, ChromaFailedError, name_prefix
from everwhen.log.chain import Row
from everwhen.log.database import Connection
from everwhen.log.event_log import EventLog, ScopeRows
from everwhen.model.errors import StoreError

_WHOLE_STORE = 0
_WIPE = "wipe vectors"  # The row of `meta` by which any process asks for that.
_EARLIER_RELEASE = "chroma"  # The name of its projection, which gave every scope a collection.
_OWNER_SECONDS = 120


class ChromaErasureJob(Job):
    """What is owed is written in the log's database, so any process that owns Chroma can do it."""

    lease = "erase-vectors"
    exit_seconds = WRITE_SECONDS

    def __init__(self, log: EventLog, chroma: Chroma, refills: bool) -> None:
        super().__init__(log)
        self._chroma = chroma
        self._refills = refills
        self._may_have_leftovers = True
        self._has_marked = False

    def behind(self) -> dict[int, int]:
        return {_WHOLE_STORE: 0} if self._is_owed() else {}

    def step(self, scope_id: int, head: int, hurried: bool = False) -> bool | None:
        with self._chroma.lock:
            return self.stopped or self._attempt() or None

    def erasing(self, rows: ScopeRows, doomed: list[Row]) -> None:
        """Record what an erasure leaves to do, in its own transaction."""
        # Also with a server: the folder may have vectors from a time without one.
        if self._log.database.folder is not None:
            self._has_marked |= large_scopes.mark_stale(rows, [row.seq for row in doomed])

    def before_closing(self) -> None:
        """Finish this process's erasures if it can, since no other may open the store soon."""
        if self._has_marked:
            with suppress(StoreError):  # It stays owed.
                self.step(_WHOLE_STORE, 0)

    def flush(self) -> None:
        """Do all that is owed, or wait for the process that owns Chroma to do it."""
        try:
            self._see_through("flush")
        except ChromaFailedError:  # A server's failure is for the worker to report.
            if self._chroma.is_embedded:  # The failure has renewed its folder.
                self._see_through("flush")

    def start_over(self, action: str) -> None:
        """Destroy every vector in Chroma, or have the process that owns it do so."""
        with self._log.database.write(_WIPE.encode()) as db:
            if self._chroma.has_folder() or large_scopes.exist(db):
                db.run("DELETE FROM meta WHERE name = ?", (_WIPE,))
                db.run("INSERT INTO meta VALUES (?, ?)", (_WIPE, secrets.token_hex(8)))
        self._see_through(action)

    def _see_through(self, action: str) -> None:
        deadline = time.monotonic() + _OWNER_SECONDS
        while not self._attempt():
            if time.monotonic() > deadline:
                raise StoreError(
                    f"Another Memory owns the vector index of {self._log.database.label}, and has "
                    f"not answered in {_OWNER_SECONDS} seconds. Close it, and {action}() again."
                )
            time.sleep(0.05)

    def _attempt(self) -> bool:
        """False if something is owed that only another process can do just now."""
        if not self._is_owed():
            return True
        with self._chroma.lock, self._log.database.lease(self.lease, _WHOLE_STORE) as ours:
            if not ours or not self._chroma.acquire_to_erase():
                return False
            try:
                self._wipe_if_wanted()
                self._purge_stale()
            finally:
                has_use_for_it = self._refills and self._chroma.can_run() and not self.stopped
                if not has_use_for_it:
                    self._chroma.close()
        return True

    def _is_owed(self) -> bool:
        with self._log.database.read() as db:
            return bool(_request(db) or self._stale(db)) or self._has_leftovers(db)

    def _stale(self, db: Connection) -> list[int]:
        return large_scopes.stale(db) if self._chroma.is_embedded else []

    def _has_leftovers(self, db: Connection) -> bool:
        """Whether an earlier release filled this Chroma. It may hold forgotten vectors too."""
        if self._may_have_leftovers:
            sql = "SELECT 1 FROM progress WHERE projection LIKE ? LIMIT 1"
            if db.rows(sql, (f"{_EARLIER_RELEASE} {self._chroma.stored_generation()} %",)):
                return True
            self._may_have_leftovers = False
        return False

    def _wipe_if_wanted(self) -> None:
        database, forget = self._log.database, "DELETE FROM progress WHERE projection LIKE ?"
        with database.read() as db:
            if not (request := _request(db)) and not self._has_leftovers(db):
                return
        with database.write() as db:
            db.run(forget, (f"{large_scopes.COLLECTION} %",))
        with self._chroma.guarded():
            self._chroma.wipe(name_prefix(self._log.store_id))
        with database.write() as db:
            db.run(forget, (f"{_EARLIER_RELEASE} %",))
            db.run("DELETE FROM meta WHERE name = ? AND value = ?", (_WIPE, request))

    def _purge_stale(self) -> None:
        with self._log.database.read() as db:
            stale = self._stale(db)
        if stale:
            with self._chroma.guarded():
                self._chroma.purge([name_prefix(self._log.store_id, one) for one in stale])
            with self._log.database.write() as db:
                large_scopes.strike_off(db, stale)


def _request(db: Connection) -> str:
    found = db.rows("SELECT value FROM meta WHERE name = ?", (_WIPE,))
    return str(found[0][0]) if found else ""
