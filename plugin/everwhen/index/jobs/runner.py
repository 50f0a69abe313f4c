"""What every background job shares: a lease on the scope, and a saved position in its log."""

import math
import time
from collections.abc import Callable
from contextlib import nullcontext
from typing import NamedTuple

from everwhen.log import derived
from everwhen.log.chain import Scope
from everwhen.log.event_log import EventLog, ScopeRows
from everwhen.process.locks import KeyedLocks
from everwhen.process.telemetry import report_backlog

_FEW_EVENTS, _FEW_BYTES = 32, 60_000
_SECONDS_OF_EVENTS = 1000  # More than a few seconds' work, however short they are.
_HURRIED_SECONDS, _USUAL_SECONDS = 2.0, 0.05


class Step(NamedTuple):
    """How far some work came. `save` stores its output, and may refuse the step with False."""

    through: int
    save: Callable[[ScopeRows], object] | None = None


class Job:
    """Reads each scope from its saved position. Workers in any number of processes share it."""

    lease: str
    reads_documents = True
    exit_seconds = 1.5  # How long the interpreter's exit waits for a step.

    def __init__(self, log: EventLog) -> None:
        self._log = log
        self._scope_locks = KeyedLocks()
        self.stopped = False

    @property
    def projection(self) -> str:
        """The name under which its positions are saved."""
        raise NotImplementedError

    @property
    def leader(self) -> str | None:
        """The projection whose output it reads, and so never overtakes."""
        return None

    def work(self, scope: Scope, after: int, head: int) -> Step:
        """Process some of the events after one, up to `head`."""
        raise NotImplementedError

    def stop(self) -> None:
        """Ask it to end. This takes no lock, so a finaliser may call it."""
        self.stopped = True

    def behind(self) -> dict[int, int]:
        """The id and head of each scope that has unread events."""
        projection, leader = self.projection, self.leader
        with self._log.database.read() as db:
            return derived.behind(db, projection, leader)

    def step(self, scope_id: int, head: int, hurried: bool = False) -> bool | None:
        """Read some more. True once `head` is reached, and None if another worker is at it.

        A `hurried` step goes without the lease, which on SQLite covers every scope.
        """
        turn = self._scope_locks[scope_id]
        if not turn.acquire(timeout=_HURRIED_SECONDS if hurried else _USUAL_SECONDS):
            return None
        try:
            with (
                nullcontext(True)
                if hurried
                else self._log.database.lease(self.lease, scope_id) as ours
            ):
                return self._step(scope_id, head, ours)
        finally:
            turn.release()

    def hurry(self, scope: Scope, deadline: float | None = None) -> bool:
        """Work off a scope's backlog now, beside any long step for another, unless it is large.

        It takes one short step, or with a `deadline` as many as can begin before that.
        """
        projection = self.projection
        with self._log.rows_of(scope) as rows:
            events, size = derived.backlog(rows, projection)
        most = _FEW_EVENTS if deadline is None else _SECONDS_OF_EVENTS
        if events > most or (size > _FEW_BYTES and self.reads_documents):
            return False
        while events > 0 and not self.step(scope.id, scope.seq, hurried=True):
            if deadline is None or time.monotonic() > deadline:
                return False
        return True

    def finish(self, backlog: dict[int, int] | None = None, patience: float = math.inf) -> None:
        """Catch up in this thread, sharing the work with any other worker."""
        backlog = self.behind() if backlog is None else backlog
        deadline = time.monotonic() + patience
        while backlog and time.monotonic() < deadline:
            outcomes = {scope: self.step(scope, head) for scope, head in backlog.items()}
            backlog = {scope: backlog[scope] for scope, done in outcomes.items() if not done}
            if backlog and False not in outcomes.values():
                time.sleep(0.005)

    def _step(self, scope_id: int, head: int, ours: bool) -> bool | None:
        projection, leader = self.projection, self.leader
        with self._log.rows(scope_id) as rows:
            scope, after = rows.scope, derived.position(rows, projection)
            head = min(head, derived.position(rows, leader)) if leader else head
        if after >= head or not ours:
            return after >= head or None
        report_backlog(self.lease, scope.seq - after)
        through, save = self.work(scope, after, head)
        with self._log.beside(scope) as rows:
            # If the position has moved, a rebuild has begun or a hurried step came first.
            if derived.position(rows, projection) != after or (save and save(rows) is False):
                return False
            derived.set_position(rows, projection, through)
        return through >= head


class Express(Job):
    """Hurries a job's small backlogs, so that no message waits behind another scope's document."""

    def __init__(self, log: EventLog, job: Job, hand_over: Callable[[int, int], None]) -> None:
        super().__init__(log)
        self._job, self._hand_over = job, hand_over

    def behind(self) -> dict[int, int]:
        return {}

    def step(self, scope_id: int, head: int, hurried: bool = False) -> bool | None:
        with self._log.rows(scope_id) as rows:
            scope = rows.scope
        if not self._job.hurry(scope):
            self._hand_over(scope_id, head)
        return True
