"""The shape that every data set is read into, and how a case enters a Memory."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime

from everwhen import InvalidArgumentError, Memory


@dataclass(frozen=True, slots=True)
class Turn:
    """One message. Its `id` is opaque, and unique within its case."""

    id: str
    text: str
    role: str = "user"
    speaker: str | None = None

    @property
    def attributed(self) -> str:
        """The text, after its speaker's name if it has one."""
        return f"{self.speaker}: {self.text.strip()}" if self.speaker else self.text.strip()


@dataclass(frozen=True, slots=True)
class Session:
    """One conversation. It holds no label, so a system may see all of it."""

    id: str
    at: datetime
    turns: tuple[Turn, ...]


@dataclass(frozen=True, slots=True)
class Question:
    """A question and its labels. A system sees only `text` and `now`.

    One with no evidence is left out of retrieval scores. `abstain` says that the right answer is
    "I don't know".
    """

    id: str
    text: str
    type: str
    split: str
    now: datetime
    evidence_sessions: frozenset[str] = frozenset()
    evidence_turns: frozenset[str] = frozenset()
    answer: str | None = None
    abstain: bool = False


@dataclass(frozen=True, slots=True)
class Observation:
    """A statement that a data set distilled from the turns that it `cites`."""

    text: str
    speaker: str
    session: str
    cites: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Case:
    """One history and the questions about it.

    `names` maps opaque ids to the data set's own, which can give the answer away. `credits` maps
    a turn that stands for others, such as an observation, to those others.
    """

    id: str
    sessions: tuple[Session, ...]
    questions: tuple[Question, ...]
    names: Mapping[str, str] = field(default_factory=dict)
    observations: tuple[Observation, ...] = ()
    credits: Mapping[str, tuple[str, ...]] = field(default_factory=dict)


def session_id(position: int) -> str:
    """The opaque id of a case's session."""
    return f"s{position}"


def turn_id(session: str, position: int) -> str:
    """The opaque id of a session's turn."""
    return f"{session}.{position}"


def session_of(turn: str) -> str:
    """The session of an opaque turn id. A session's id gives itself."""
    return turn.partition(".")[0]


def split_by_hash(name: str) -> str:
    """Dev or test, evenly, and the same on every run."""
    return "test" if hashlib.sha256(name.encode(errors="replace")).digest()[-1] % 2 else "dev"


def select(
    cases: Iterable[Case], split: str = "all", limit: int | None = None, *, unscored: bool = False
) -> Iterator[Case]:
    """The cases cut to the first `limit` questions of `split`.

    Questions with no evidence are kept only if `unscored`.
    """
    seen = set()
    for case in cases:
        for question in case.questions:
            if question.id in seen:
                raise InvalidArgumentError(
                    f"The data has two questions with the id {question.id!r}. Rename one."
                )
            seen.add(question.id)
        asked = [
            question
            for question in case.questions
            if split in ("all", question.split) and (unscored or question.evidence_sessions)
        ][:limit]
        if asked:
            yield replace(case, questions=tuple(asked))
        if limit is not None and not (limit := limit - len(asked)):
            return


def remember(memory: Memory, sessions: Iterable[Session]) -> dict[str, str]:
    """Add sessions to a memory, unflushed. Return the id of the turn behind each event id."""
    turns = {}
    for session in sessions:
        messages = [
            {"id": turn.id, "role": turn.role, "content": turn.text}
            | ({"name": turn.speaker} if turn.speaker else {})
            for turn in session.turns
        ]
        for event in memory.add_messages(messages, session=session.id, at=session.at):
            turns[event.id] = str(event.key)
    return turns
