"""The job that erases what has expired in scopes that nobody is reading, and scrubs it."""

from everwhen.index.jobs.runner import Job
from everwhen.log import derived
from everwhen.model.times import now_micros


class ExpiryJob(Job):
    """It follows the clock and not the log, so it has no position."""

    def behind(self) -> dict[int, int]:
        with self._log.database.read() as db:
            return derived.expiring(db, now_micros())

    def step(self, scope_id: int, head: int, hurried: bool = False) -> bool | None:
        with self._log.rows(scope_id) as rows:
            scope = rows.scope
        if scope.name is not None:
            self._log.scope(scope.name)  # A read by name erases what is due.
        with self._log.rows_of(scope) as rows:
            erased_at = derived.position(rows, derived.UNSCRUBBED)
        self._log.database.scrub()
        with self._log.beside(scope) as rows:
            derived.scrubbed(rows, erased_at)
        return True
