"""The projection that has an LLM read conversations, and logs its answers as events."""

import logging
import time
from collections.abc import Callable

from everwhen.index.jobs.runner import Job, Step
from everwhen.ingest.cleaning import Cleaner
from everwhen.knowledge.held import held_before
from everwhen.knowledge.loaded_scopes import LoadedScopes
from everwhen.log import chain, derived
from everwhen.log.chain import Payload, Scope
from everwhen.log.event_log import EventLog, ScopeRows
from everwhen.log.payloads import decode, read_payload
from everwhen.model.errors import DistillerError
from everwhen.model.events import Event
from everwhen.model.times import now_micros
from everwhen.process import faults
from everwhen.reading.llm.answers import Checker
from everwhen.reading.llm.calling import Caller, answer_in
from everwhen.reading.llm.distiller import Distiller
from everwhen.reading.llm.prompt import prompt_for

TRIES = 3  # For replies that can't be read, and for the calls that a waiting caller sits through.
PAUSE_SECONDS = 1.0
QUIET_SECONDS = 30  # A conversation is left to grow this long, to save calls.
_LONGEST_PAUSE_SECONDS, _LONGEST_WAITED_SECONDS = 300.0, 30.0
_TURNS_A_CALL = 20
_EVENTS_A_STEP = 200

_logger = logging.getLogger("everwhen")


class DistillingJob(Job):
    """Each answer is an event that names its turns, so no turn is paid for twice.

    A call that fails leaves no event, so its turns are tried again, in a later process too.
    """

    lease, projection = "distil", derived.DISTILLER

    def __init__(
        self,
        log: EventLog,
        scopes: LoadedScopes,
        distiller: Distiller,
        cleaner: Cleaner,
        wrote: Callable[[Scope], None],
    ) -> None:
        super().__init__(log)
        self._scopes, self._distiller, self._cleaner = scopes, distiller, cleaner
        self._wrote = wrote
        self._caller = Caller(distiller._ask)
        self._failures = self._given_up = 0
        self._resting_until = 0.0
        self.problem: str | None = None  # Why the last call failed, if it did.

    def behind(self, waiting: bool = False) -> dict[int, int]:
        """The scopes with new events. Unless a caller is `waiting`, only those gone quiet."""
        if not waiting and time.monotonic() < self._resting_until:
            return {}
        backlog = super().behind()
        return {scope: head for scope, head in backlog.items() if waiting or self._is_ripe(scope)}

    def flush(self) -> None:
        """Read all that waits, or say what stands in the way."""
        given_up = self._given_up
        for tries_left in reversed(range(TRIES)):
            try:
                self.finish(self.behind(waiting=True))
                break
            except DistillerError:
                pause = self._resting_until - time.monotonic()
                if not tries_left or pause > _LONGEST_WAITED_SECONDS:
                    raise
                time.sleep(max(pause, 0))
        if self._given_up > given_up:
            raise DistillerError(
                f"The distiller could not read {self._given_up - given_up} turns "
                f"({self.problem}). They keep the local reader's statements."
            )

    def work(self, scope: Scope, after: int, head: int) -> Step:
        through = min(scope.seq, after + _EVENTS_A_STEP)
        with self._log.rows(scope.id) as rows:
            turns = undistilled(rows, after, through)
        if turns and scope.name is not None:
            batch = [turn for turn in turns if turn.session == turns[0].session]
            self._log_answer(scope, batch[:_TURNS_A_CALL])
            return Step(after)
        # An erasure takes notes with it, whose other turns must be distilled again.
        return Step(through, lambda rows: rows.scope.epoch == scope.epoch)

    def stop(self) -> None:
        super().stop()
        self._caller.close()

    def _is_ripe(self, scope_id: int) -> bool:
        with self._log.rows(scope_id) as rows:
            waiting = rows.scope.seq - derived.position(rows, derived.DISTILLER)
            quiet = now_micros() - rows.scope.recorded_at >= QUIET_SECONDS * 1_000_000
        return quiet or waiting >= _TURNS_A_CALL

    def _log_answer(self, scope: Scope, turns: list[Event]) -> None:
        payload = {"turns": [turn.id for turn in turns], **self._answer(scope, turns)}
        if turns[0].session is not None:
            payload["session"] = turns[0].session
        if self.stopped:
            return
        with self._log.amend(scope.name or "") as transaction:
            if transaction is None or transaction.scope.id != scope.id:  # The name is used anew.
                return
            needed = (*payload["turns"], *payload.get("rests_on", ()))
            if all(row.payload for id_ in needed for row in transaction.where(id=id_)):
                transaction.append("distilled", payload)
        self._wrote(transaction.scope)

    def _answer(self, scope: Scope, turns: list[Event]) -> Payload:
        nothing: Payload = {"observations": [], "facts": []}
        if all(turn.role != "user" for turn in turns):
            return nothing
        with self._scopes.open(scope) as known:
            held = held_before(known, turns)
        prompt = prompt_for(self._distiller, held, turns)
        for _ in range(TRIES):
            if self.stopped:
                return nothing
            checker = Checker(turns, held, self._distiller._never, self._cleaner.text)
            try:
                payload = checker.payload(answer_in(self._call(prompt)))
            except ValueError as error:
                self.problem = str(error)
            else:
                self.problem = None
                return payload
        self._given_up += len(turns)
        _logger.warning("The distiller could not read %d turns: %s.", len(turns), self.problem)
        return nothing | {"failed": True}

    def _call(self, prompt: str) -> object:
        """Raise ValueError if the fault is in these turns, and else a DistillerError."""
        if (pause := self._resting_until - time.monotonic()) > 0:
            raise DistillerError(f"The distiller failed ({self.problem}), and rests {pause:.0f} s.")
        try:
            reply = self._caller.reply(prompt)
        except DistillerError as error:
            code = faults.status_of(error)
            # The client's own message is left out, since it may repeat the prompt.
            self.problem = type(error.__cause__).__name__ + (f", HTTP {code}" if code else "")
            if faults.blames_the_input(error) or isinstance(error.__cause__, ValueError):
                raise ValueError(self.problem) from None
            pause = min(PAUSE_SECONDS * 2**self._failures, _LONGEST_PAUSE_SECONDS)
            self._resting_until = time.monotonic() + max(pause, faults.seconds_asked(error))
            self._failures = min(self._failures + 1, 16)
            raise DistillerError(
                f"The distiller failed ({self.problem}). Its turns are tried again later."
            ) from error.__cause__
        self._failures = 0
        return reply


def undistilled(rows: ScopeRows, after: int, through: int) -> list[Event]:
    """The turns among some events that no answer names yet."""
    messages = decode(rows, rows.between(after, through, kind="message"), local=True)
    turns = [one for one in messages if one.role in ("user", "assistant")]
    if not turns:
        return []
    notes = rows.between(after, rows.scope.seq, kind="distilled")
    done = {turn for row in notes for turn in read_payload(row).get("turns", ())}
    return [turn for turn in turns if turn.id not in done and not _was_revised(rows, turn)]


def count_undistilled(rows: ScopeRows) -> int:
    """The turns that wait for the distiller, and those that it could not read."""
    after = derived.position(rows, derived.DISTILLER)
    notes = map(read_payload, rows.where(kind="distilled"))
    failed = sum(len(note["turns"]) for note in notes if note.get("failed"))
    return failed + len(undistilled(rows, after, rows.scope.seq))


def _was_revised(rows: ScopeRows, turn: Event) -> bool:
    if turn.key is None:
        return False
    tag = chain.key_tag(rows.scope.secret, "message", turn.session, turn.key)
    return rows.where(key_tag=tag, last=1)[0].seq != turn.seq
