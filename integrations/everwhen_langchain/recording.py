"""Record one turn exactly once, however often and under whatever ids the agent shows it."""

from collections.abc import Collection, Sequence

from langchain_core.messages import BaseMessage

from everwhen import Event, Memory
from everwhen_langchain.messages import as_records, from_user, role_of, turn_start
from everwhen_langchain.transcript import ENDS_TURN, Record, Transcript


class Recording:
    """Writes a turn as it grows. Earlier turns are never added, so a forgotten one stays gone.

    It starts from what the log holds, so another process can take over after an interrupt. After
    a failed write, start a new one.
    """

    def __init__(self, memory: Memory, session: str | None, window: Sequence[BaseMessage]) -> None:
        self._memory = memory
        self._session = session
        self._transcript = transcript = Transcript(memory, session, window)
        start = turn_start(window)
        asked = as_records(from_user(window[start:]), ignored=())
        attempt = _earlier_attempt(window, asked[-1], transcript) if asked else None
        resent = _resent(asked[:-1], transcript, but=attempt)
        if attempt and not transcript.keyed(asked[-1]):
            resent.append(asked[-1])

        self.lacks_question = bool(asked) and attempt is None
        self._done = {_identity(record) for record in resent}
        self._earlier_replies = (
            transcript.unclaimed(transcript.replies_to(attempt)) if attempt else []
        )
        self._edits = _edits(window[:start], transcript)

    def write(self, window: Sequence[BaseMessage], ignored: Collection[str]) -> None:
        """Record what is new in a window that is on its way to the model, in one transaction."""
        self._add([*self._edits, *self._unrecorded(window, ignored)])
        self._edits = []

    def finish(self, window: Sequence[BaseMessage], ignored: Collection[str]) -> None:
        """Record the last replies. A user's words that never reached the model may hold PII."""
        replies = [each for each in self._unrecorded(window, ignored) if each["role"] != "user"]
        if replies and replies[-1]["role"] == "tool":
            # Unmarked, a run that ends on a tool's result would pass for one that crashed there.
            replies[-1] = {**replies[-1], "metadata": {ENDS_TURN: True}}
        self._add(replies)

    def _unrecorded(self, window: Sequence[BaseMessage], ignored: Collection[str]) -> list[Record]:
        turn = as_records(window[turn_start(window) :], ignored)
        new = [record for record in turn if _identity(record) not in self._done]
        self._done.update(map(_identity, new))
        return [record for record in new if not self._claim_earlier_reply(record)]

    def _add(self, records: Sequence[Record]) -> None:
        if records:
            self._memory.add_messages(records, session=self._session)

    def _claim_earlier_reply(self, record: Record) -> bool:
        for event in self._earlier_replies:
            if self._transcript.same(event, record):
                self._earlier_replies.remove(event)
                return True
        return False


def _earlier_attempt(
    window: Sequence[BaseMessage], question: Record, transcript: Transcript
) -> Event | None:
    """The question's event, if this run resumes, retries or regenerates an earlier one."""
    if event := transcript.keyed(question):
        return event
    latest = transcript.unclaimed(transcript.questions()[-1:])
    if not latest or not transcript.same(latest[0], question):
        return None
    before = as_records(from_user(window)[-2:-1], ignored=())
    if before and transcript.same(latest[0], before[0]):
        # The history shows the user saying it twice. Only a failed run of the second is a retry.
        twice = sum(transcript.same(event, question) for event in transcript.questions()[-2:]) == 2
        return latest[0] if twice and not transcript.answered(latest[0]) else None
    # With no history around it, a question that was answered and comes again is said again.
    has_history = bool(before) or role_of(window[-1]) != "user"
    return latest[0] if has_history or not transcript.answered(latest[0]) else None


def _resent(earlier: Sequence[Record], transcript: Transcript, but: Event | None) -> list[Record]:
    """Of several user messages in a row, those that an earlier run has already dealt with."""
    recorded = [event for event in transcript.unclaimed(transcript.questions()) if event != but]
    for index in reversed(range(len(earlier))):
        if any(transcript.same(event, earlier[index]) for event in recorded[-len(earlier) - 1 :]):
            return list(earlier[: index + 1])
    return []


def _edits(history: Sequence[BaseMessage], transcript: Transcript) -> list[Record]:
    """Questions and answers of earlier turns whose text was since replaced under the same id."""
    return [
        record
        for record in as_records(history, ignored=())
        if record["role"] != "tool"
        and "tool_calls" not in record
        and (event := transcript.keyed(record))
        and not transcript.same(event, record)
    ]


def _identity(record: Record) -> tuple[str | None, int]:
    return record.get("id"), hash(record.get("content"))
