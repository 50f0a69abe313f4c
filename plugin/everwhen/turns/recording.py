"""Record one turn exactly once, however often and under whatever ids it is shown."""

import logging
import secrets
from collections.abc import Hashable, Sequence
from datetime import datetime
from itertools import takewhile
from typing import Any

from everwhen.ingest.shapes import UNKNOWN, Message
from everwhen.memory import Memory
from everwhen.model.events import Event
from everwhen.turns import branches
from everwhen.turns.calls import CallFilter
from everwhen.turns.said import Said, arguments_of, questions, turn_start
from everwhen.turns.transcript import DELEGATED, ENDS_TURN, Transcript

_logger = logging.getLogger("everwhen")


class Recording:
    """Writes a turn as it grows. Earlier turns are never added, so a forgotten one stays gone.

    It starts from what the log holds, so another process can take over after an interrupt. After
    a failed write, start a new one.
    """

    def __init__(
        self,
        memory: Memory,
        session: str | None,
        window: Sequence[Said],
        history: branches.History,
        is_delegated: bool,
    ) -> None:
        self._memory, self._session, self._is_delegated = memory, session, is_delegated
        self.transcript = transcript = Transcript(memory, session, window)
        start = turn_start(window)
        turn = window[start:]
        # With no history and no id, the same words may well be a new question.
        is_placed = history == "whole" or start > 0 or any(map(transcript.keyed, turn))
        self._may_branch = history != "partial" and is_placed
        # An earlier run's replies to this question, which this run has not given again.
        self.rejected: list[Event] = []
        self._revisions: list[Message] = []
        # A supervisor may pass on the user's own messages, which must stay the user's.
        known = [said for said in turn if transcript.keyed(said)]
        if not is_delegated:
            self._add(list(map(branches.restored, branches.resumed(transcript, window, start))))
            known = self._take_up(window, start, history)
        self._done = {_name(place, said) for place, said in enumerate(turn) if said in known}

    def write(
        self, window: Sequence[Said], calls: CallFilter, at: datetime, *, is_reply: bool = False
    ) -> list[Event]:
        """Record what is new in a window, in one transaction. `is_reply` may end the turn."""
        turn = window[turn_start(window) :]
        named = [(_name(place, turn[place]), said) for place, said in calls.recordable(turn)]
        unseen = [said for name, said in named if name not in self._done]
        self._done.update(name for name, _ in named)
        new = [self._message(said) for said in unseen if not self._was_given_before(said)]
        if is_reply and new and not (turn[-1].calls or turn[-1].is_notice):
            if turn[-1].role == "tool":
                # Unmarked, a run that ends on a tool's result would pass for one that crashed.
                new[-1]["metadata"][ENDS_TURN] = True
            if self._may_branch:
                self._revisions += branches.markers(self.rejected)
                self.rejected = []
        revisions, self._revisions = self._revisions, []
        return self._add([*revisions, *new], at)

    def _take_up(self, window: Sequence[Said], start: int, history: branches.History) -> list[Said]:
        """Find where the window stands in the log. Return what is recorded of its newest turn."""
        transcript, turn = self.transcript, window[start:]
        # A tool's result may be cut or cleared later on, to save room. That is no revision.
        known = [said for said in turn if _is_tool_use(said) and transcript.keyed(said)]
        self._revisions += [said.plain for said in _edits(window[:start], transcript)]
        if not (asked := [said for said in questions(turn) if said.text]):
            return known
        attempt = _earlier_attempt(window, asked[-1], transcript)
        resent = _resent(asked[:-1], transcript, but=attempt)
        again = [*resent, asked[-1]] if attempt and not transcript.keyed(asked[-1]) else resent
        # Attachments and tools' results in those messages were written with them.
        parts = [said for said in turn if any(said.place == one.place for one in again)]
        known += parts
        if attempt:
            replies = transcript.unclaimed(transcript.replies_to(attempt))
            self.rejected = [one for one in replies if one not in transcript.shown_in(parts, [one])]
            if any(said.role == "assistant" for said in turn):  # Its sub-agents' work stands.
                self.rejected = [one for one in self.rejected if DELEGATED not in one.metadata]
        earlier = [*window[:start], *resent, *filter(transcript.keyed, asked[:-1])]
        self._revisions += branches.markers(
            branches.left_turns(transcript, earlier, attempt, history)
        )
        return known

    def _was_given_before(self, said: Said) -> bool:
        for reply in self.rejected:
            if DELEGATED not in reply.metadata and self.transcript.is_same(reply, said):
                self.rejected.remove(reply)
                return True
        return False

    def _message(self, said: Said) -> Message:
        for kind in said.left_out:
            if kind.startswith(UNKNOWN):
                _logger.warning("Part of a message was not stored: %s.", self._memory.redact(kind))
        # Every message gets a key, by which it can be set aside. A random one says nothing of it.
        message: dict[str, Any] = said.plain | {"id": said.key or secrets.token_hex(12)}
        message["metadata"] = dict(message.get("metadata") or {})
        if self._is_delegated:
            message["metadata"][DELEGATED] = True
            message["role"] = "assistant" if said.role == "user" else said.role
        return message

    def _add(self, messages: Sequence[Message], at: datetime | None = None) -> list[Event]:
        if not messages:
            return []
        written = self._memory.add_messages(messages, session=self._session, at=at)
        self.transcript.extend(written)
        return written


def _name(place: int, said: Said) -> Hashable:
    """What a message of a turn is known by: its id or else its place, and its words."""
    if said.key and _is_tool_use(said):
        return said.key
    return said.key or place, hash((said.text, *(str(arguments_of(call)) for call in said.calls)))


def _is_tool_use(said: Said) -> bool:
    return said.role == "tool" or bool(said.calls)


def _earlier_attempt(
    window: Sequence[Said], question: Said, transcript: Transcript
) -> Event | None:
    """The question as it was recorded, if this run resumes, retries or regenerates another."""
    if recorded := transcript.keyed(question):
        return recorded
    latest = next(iter(transcript.unclaimed(transcript.questions()[-1:])), None)
    if latest is None or not transcript.is_same(latest, question):
        return None
    before = [said for said in questions(window)[-2:-1] if said.text]
    if before and transcript.is_same(latest, before[0]):
        return latest if _holds_repeat(window, transcript) else None
    # With no history around it, a question that was answered and comes again is said again.
    has_history = bool(before) or window[-1].place != question.place
    return latest if has_history or not transcript.is_answered(latest) else None


def _holds_repeat(window: Sequence[Said], transcript: Transcript) -> bool:
    """Whether the log has the newest of several questions in a row that are all the same."""
    asked, logged = questions(window), transcript.questions()
    said = takewhile(lambda one: one.text == asked[-1].text, reversed(asked))
    kept = takewhile(lambda one: transcript.is_same(one, asked[-1]), reversed(logged))
    times_said, times_kept = len(list(said)), len(list(kept))
    if not transcript.is_answered(logged[-1]):  # Its run failed, and this one is a retry.
        return times_kept > 1
    return times_kept >= times_said and transcript.is_same(transcript.current()[-1], window[-1])


def _resent(earlier: Sequence[Said], transcript: Transcript, but: Event | None) -> list[Said]:
    """Of several user messages in a row, those that an earlier run has already dealt with."""
    recorded = [one for one in transcript.unclaimed(transcript.questions()) if one is not but]
    for index in reversed(range(len(earlier))):
        if any(transcript.is_same(one, earlier[index]) for one in recorded[-len(earlier) - 1 :]):
            return list(earlier[: index + 1])
    return []


def _edits(history: Sequence[Said], transcript: Transcript) -> list[Said]:
    """Questions and answers of earlier turns whose text was since replaced under the same id."""
    return [
        said
        for said in history
        if not said.is_notice
        and not _is_tool_use(said)
        and (recorded := transcript.keyed(said))
        and DELEGATED not in recorded.metadata
        and not transcript.is_same(recorded, said)
    ]
