"""Run a job in the background, and try it again when it fails."""

import atexit
import logging
import queue
import threading
import time
import weakref
from contextlib import suppress

from everwhen.index.jobs.runner import Job

_POLL_SECONDS = 2.0
_GATHER_SECONDS = 0.02  # Lets a burst of writes become one batch.
_LONGEST_REST_SECONDS = 120.0

_logger = logging.getLogger("everwhen")
_workers: "weakref.WeakSet[Worker]" = weakref.WeakSet()


class Worker:
    """One daemon thread for one job. It polls, to find what other processes have left undone."""

    def __init__(self, job: Job, name: str) -> None:
        self._job = job
        self._news: queue.SimpleQueue[tuple[int, int] | None] = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._run, name=f"everwhen-{name}", daemon=True)
        self._thread.start()
        _workers.add(self)

    def tell(self, scope_id: int, head: int) -> None:
        """Start on a scope now."""
        self._news.put((scope_id, head))

    def stop(self) -> None:
        """Ask the thread to end. This takes no lock, so a finaliser may call it."""
        self._job.stopped = True
        self._news.put(None)

    def _run(self) -> None:
        backlog: dict[int, int] = {}
        next_poll, wait, rest, complaint = time.monotonic() + _POLL_SECONDS, _POLL_SECONDS, 0.0, ""
        while self._gather(backlog, wait, until_news=not rest):
            try:
                if (started := time.monotonic()) >= next_poll:
                    backlog |= self._job.behind()
                    # With very many scopes, polling takes at most a hundredth of the time.
                    next_poll = started + max(_POLL_SECONDS, 100 * (time.monotonic() - started))
                outcomes = {scope: self._job.step(scope, head) for scope, head in backlog.items()}
                backlog = {scope: backlog[scope] for scope, done in outcomes.items() if not done}
                idle = max(next_poll - time.monotonic(), 0) if not backlog else 0.1
                wait, rest = 0 if False in outcomes.values() else idle, 0.0
            except Exception as error:  # The thread must outlive whatever went wrong.
                ending = self._job.stopped or not threading.main_thread().is_alive()
                if str(error) != complaint and not ending:
                    complaint = str(error)
                    _logger.warning("%s will try again later. %s", self._thread.name, error)
                wait = rest = min(2 * rest or 0.5, _LONGEST_REST_SECONDS)
                # The first scope goes last, so that one bad scope can't starve the others.
                backlog = dict([*backlog.items()][1:] + [*backlog.items()][:1])

    def _gather(self, backlog: dict[int, int], wait: float, until_news: bool) -> bool:
        """Add news to the backlog for up to `wait` seconds. False when it is time to stop."""
        deadline = time.monotonic() + wait
        with suppress(queue.Empty):
            while news := self._news.get(timeout=max(deadline - time.monotonic(), 0)):
                backlog[news[0]] = news[1]
                if until_news and deadline > time.monotonic() + _GATHER_SECONDS:
                    time.sleep(_GATHER_SECONDS)
                    deadline = 0
        return not self._job.stopped


@atexit.register
def _stop_all() -> None:
    """Native code that is cut off by the interpreter's exit can abort the process."""
    started = time.monotonic()
    for worker in list(_workers):
        worker.stop()
    for worker in list(_workers):
        worker._thread.join(max(started + worker._job.exit_seconds - time.monotonic(), 0))
