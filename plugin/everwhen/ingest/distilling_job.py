"""The projection that has conversations distilled, and logs the result as events."""

import logging
import queue
import threading
import time
from collections.abc import Callable

from everwhen.index.jobs.runner import Job, Step
from everwhen.ingest.cleaning import Cleaner
from everwhen.ingest.distiller import prompt_for, read_reply
from everwhen.log import chain, derived
from everwhen.log.chain import Payload, Scope
from everwhen.log.event_log import EventLog, ScopeRows
from everwhen.log.payloads import decode, read_payload
from everwhen.model.events import Event
from everwhen.model.times import now_micros

TRIES = 3
TIMEOUT_SECONDS = 120.0
PAUSE_SECONDS = 0.5
QUIET_SECONDS = 30  # A conversation is left to grow this long, to save calls.
_TURNS_A_CALL = 20
_EVENTS_A_STEP = 200

_logger = logging.getLogger("everwhen")


class DistillingJob(Job):
    """Each call's outcome is an event that names its turns, so no turn is paid for twice."""

    lease, projection = "distil", derived.DISTILLER

    def __init__(
        self,
        log: EventLog,
        ask: Callable[[str], str],
        cleaner: Cleaner,
        wrote: Callable[[Scope], None],
    ) -> None:
        super().__init__(log)
        self._ask = ask
        self._cleaner = cleaner
        self._wrote = wrote

    def behind(self, waiting: bool = False) -> dict[int, int]:
        """The scopes with new events. Unless a caller is `waiting`, only those gone quiet."""
        backlog = super().behind()
        return {scope: head for scope, head in backlog.items() if waiting or self._is_ripe(scope)}

    def work(self, scope: Scope, after: int, head: int) -> Step:
        through = min(scope.seq, after + _EVENTS_A_STEP)
        with self._log.rows(scope.id) as rows:
            turns = _undistilled(rows, after, through)
        if turns and scope.name is not None:
            batch = [turn for turn in turns if turn.session == turns[0].session]
            self._log_outcome(scope.name, batch[:_TURNS_A_CALL])
            return Step(after)
        # An erasure takes notes with it, whose other turns must be distilled again.
        return Step(through, lambda rows: rows.scope.epoch == scope.epoch)

    def _is_ripe(self, scope_id: int) -> bool:
        with self._log.rows(scope_id) as rows:
            waiting = rows.scope.seq - derived.position(rows, derived.DISTILLER)
            quiet = now_micros() - rows.scope.recorded_at >= QUIET_SECONDS * 1_000_000
        return quiet or waiting >= _TURNS_A_CALL

    def _log_outcome(self, name: str, turns: list[Event]) -> None:
        payload = {"turns": [turn.id for turn in turns], **self._distil(turns)}
        if turns[0].session is not None:
            payload["session"] = turns[0].session
        if self.stopped:
            return
        with self._log.amend(name) as transaction:
            if transaction is None:
                return
            unforgotten = {row.id for row in transaction.at([t.seq for t in turns]) if row.payload}
            if unforgotten == set(payload["turns"]):
                transaction.append("distilled", payload)
        self._wrote(transaction.scope)

    def _distil(self, turns: list[Event]) -> Payload:
        prompt, problem = prompt_for(turns), ""
        for attempt in range(TRIES):
            time.sleep(PAUSE_SECONDS * attempt)
            if self.stopped:
                return {}
            try:
                return read_reply(_within_time(self._ask, prompt), turns, self._cleaner)
            except Exception as error:  # It is the user's model, and may raise anything.
                problem = f"{type(error).__name__}: {error}"
        _logger.warning(
            "The distiller failed %d times on %d turns, which can still be recalled (%.300s).",
            *(TRIES, len(turns), problem),
        )
        return {"observations": [], "facts": [], "failed": True}


def _undistilled(rows: ScopeRows, after: int, through: int) -> list[Event]:
    messages = decode(rows, rows.between(after, through, kind="message"), local=True)
    turns = [one for one in messages if one.role in ("user", "assistant")]
    if not turns:
        return []
    notes = rows.between(after, rows.scope.seq, kind="distilled")
    done = {turn for row in notes for turn in read_payload(row).get("turns", ())}
    return [turn for turn in turns if turn.id not in done and not _was_revised(rows, turn)]


def _was_revised(rows: ScopeRows, turn: Event) -> bool:
    if turn.key is None:
        return False
    tag = chain.key_tag(rows.scope.secret, "message", turn.session, turn.key)
    return rows.where(key_tag=tag, last=1)[0].seq != turn.seq


def _within_time(ask: Callable[[str], str], prompt: str) -> str:
    """A call can't be cancelled, so one that hangs is left behind on a daemon thread."""
    outcome: queue.SimpleQueue[str | Exception] = queue.SimpleQueue()

    def run() -> None:
        try:
            outcome.put(ask(prompt))
        except Exception as error:
            outcome.put(error)

    threading.Thread(target=run, name="everwhen-distiller-call", daemon=True).start()
    try:
        reply = outcome.get(timeout=TIMEOUT_SECONDS)
    except queue.Empty:
        raise TimeoutError(f"no reply within {TIMEOUT_SECONDS:g} seconds") from None
    if isinstance(reply, Exception):
        raise reply
    return reply
