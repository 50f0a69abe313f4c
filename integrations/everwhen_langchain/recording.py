"""Record one turn exactly once, however often and under whatever ids the agent shows it."""

from collections.abc import Collection, Hashable, Sequence
from typing import Any

from langchain_core.messages import BaseMessage

from everwhen import Memory
from everwhen_langchain.messages import (
    calls_of,
    from_user,
    recordable,
    role_of,
    text_of,
    turn_start,
)
from everwhen_langchain.runs import Run
from everwhen_langchain.transcript import DELEGATED, ENDS_TURN, Recorded, Transcript


class Recording:
    """Writes a turn as it grows. Earlier turns are never added, so a forgotten one stays gone.

    It starts from what the log holds, so another process can take over after an interrupt. After
    a failed write, start a new one.
    """

    def __init__(self, memory: Memory, run: Run, window: Sequence[BaseMessage]) -> None:
        self._memory = memory
        self._session, self._at, self._is_delegated = run.session, run.now, run.is_delegated
        self.transcript = transcript = Transcript(memory, run.session, window)
        start = turn_start(window)
        turn = window[start:]
        asked = [message for message in from_user(turn) if text_of(message)]
        self._earlier_replies: list[Recorded] = []
        self._edits: list[BaseMessage] = []
        if self._is_delegated:
            # A supervisor may pass on the user's own messages, which must stay the user's.
            known = [message for message in turn if transcript.keyed(message)]
            self.lacks_question = bool(asked) and not transcript.keyed(asked[-1])
        else:
            attempt = _earlier_attempt(window, asked[-1], transcript) if asked else None
            known = _resent(asked[:-1], transcript, but=attempt)
            if attempt and not transcript.keyed(asked[-1]):
                known.append(asked[-1])
            self.lacks_question = bool(asked) and attempt is None
            if attempt:
                self._earlier_replies = transcript.unclaimed(transcript.replies_to(attempt))
            self._edits = _edits(window[:start], transcript)
        objects, ids = set(map(id, known)), {message.id for message in known if message.id}
        self._done = {name for name, one in _named(turn, ()) if id(one) in objects or one.id in ids}

    def write(self, window: Sequence[BaseMessage], ignored: Collection[str]) -> None:
        """Record what is new in a window, in one transaction."""
        self._add([*self._edits, *self._unrecorded(window, ignored)])
        self._edits = []

    def finish(self, window: Sequence[BaseMessage], ignored: Collection[str]) -> None:
        """Record the last replies. A user's words that never reached the model may hold PII."""
        replies = [one for one in self._unrecorded(window, ignored) if role_of(one) != "user"]
        self._add(replies, ends_turn=True)

    def _unrecorded(
        self, window: Sequence[BaseMessage], ignored: Collection[str]
    ) -> list[BaseMessage]:
        turn = _named(window[turn_start(window) :], ignored)
        new = [message for name, message in turn if name not in self._done]
        self._done.update(name for name, _ in turn)
        return [message for message in new if not self._claim_earlier_reply(message)]

    def _add(self, messages: Sequence[BaseMessage], ends_turn: bool = False) -> None:
        if not messages:
            return
        given: list[dict[str, Any]] = [{**vars(one), "metadata": {}} for one in messages]
        if ends_turn and role_of(messages[-1]) == "tool":
            # Unmarked, a run that ends on a tool's result would pass for one that crashed there.
            given[-1]["metadata"][ENDS_TURN] = True
        for message, fields in zip(messages, given, strict=True):
            if self._is_delegated:
                fields["metadata"][DELEGATED] = True
                fields |= {"role": "assistant"} if role_of(message) == "user" else {}
        written = self._memory.add_messages(given, session=self._session, at=self._at)
        self.transcript.extend(written)

    def _claim_earlier_reply(self, message: BaseMessage) -> bool:
        for recorded in self._earlier_replies:
            if self.transcript.same(recorded, message):
                self._earlier_replies.remove(recorded)
                return True
        return False


def _earlier_attempt(
    window: Sequence[BaseMessage], question: BaseMessage, transcript: Transcript
) -> Recorded | None:
    """The question as it was recorded, if this run resumes, retries or regenerates another."""
    if recorded := transcript.keyed(question):
        return recorded
    latest = transcript.unclaimed(transcript.questions()[-1:])
    if not latest or not transcript.same(latest[0], question):
        return None
    before = [message for message in from_user(window)[-2:-1] if text_of(message)]
    if before and transcript.same(latest[0], before[0]):
        # The history shows the user saying it twice. Only a failed run of the second is a retry.
        twice = sum(transcript.same(one, question) for one in transcript.questions()[-2:]) == 2
        return latest[0] if twice and not transcript.answered(latest[0]) else None
    # With no history around it, a question that was answered and comes again is said again.
    has_history = bool(before) or role_of(window[-1]) != "user"
    return latest[0] if has_history or not transcript.answered(latest[0]) else None


def _resent(
    earlier: Sequence[BaseMessage], transcript: Transcript, but: Recorded | None
) -> list[BaseMessage]:
    """Of several user messages in a row, those that an earlier run has already dealt with."""
    recorded = [one for one in transcript.unclaimed(transcript.questions()) if one is not but]
    for index in reversed(range(len(earlier))):
        if any(transcript.same(one, earlier[index]) for one in recorded[-len(earlier) - 1 :]):
            return list(earlier[: index + 1])
    return []


def _edits(history: Sequence[BaseMessage], transcript: Transcript) -> list[BaseMessage]:
    """Questions and answers of earlier turns whose text was since replaced under the same id."""
    return [
        message
        for message in recordable([one for one in history if transcript.keyed(one)])
        if role_of(message) != "tool"
        and not calls_of(message)
        and (recorded := transcript.keyed(message))
        and DELEGATED not in recorded.main.metadata
        and not transcript.same(recorded, message)
    ]


def _named(
    turn: Sequence[BaseMessage], ignored: Collection[str]
) -> list[tuple[Hashable, BaseMessage]]:
    """What may be recorded of a turn, each under its id or else its place, and its words."""
    return [
        ((message.id or place, hash(text_of(message))), message)
        for place, message in enumerate(recordable(turn, ignored))
    ]
