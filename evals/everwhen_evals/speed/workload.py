"""Take the turns and questions that are timed from a LongMemEval file."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import count, islice
from pathlib import Path

from everwhen import InvalidArgumentError
from everwhen_evals.data import longmemeval
from everwhen_evals.data.cases import Case, Question, Session, Turn, select, session_id


@dataclass(frozen=True)
class Workload:
    """Dev questions, with `answers`: one history made of all their evidence sessions.

    `spare` is a further haystack, whose turns are added one by one.
    """

    path: Path
    haystacks: list[Case]
    spare: Case
    answers: Case

    @classmethod
    def read(cls, path: Path, haystacks: int, questions: int) -> "Workload":
        """Read no more of the file than is needed."""
        whole: list[Case] = []
        cut: list[Case] = []
        for case in islice(select(longmemeval.read(path), "dev"), max(haystacks + 1, questions)):
            if len(cut) <= haystacks:
                whole.append(case)
            cut.append(evidence_only(case))
        if len(whole) < 2:
            raise InvalidArgumentError(
                f"{path} has fewer than two answerable dev questions. Name a larger file."
            )
        return cls(path, whole[:-1], whole[-1], longmemeval.pooled(cut[:questions]))

    @property
    def questions(self) -> tuple[Question, ...]:
        """What every timed series asks."""
        return self.answers.questions

    def new_turns(self, wanted: int) -> list[Turn]:
        """Real turns, numbered so that no store has met their text."""
        turns = turns_of(self.spare.sessions)
        return [
            replace(turn, id=f"new.{n}", text=f"{turn.text} ({n})")
            for n in range(wanted)
            for turn in [turns[n % len(turns)]]
        ]


def evidence_only(case: Case) -> Case:
    """The case without the sessions that answer none of its questions."""
    wanted = {session for question in case.questions for session in question.evidence_sessions}
    return replace(case, sessions=tuple(one for one in case.sessions if one.id in wanted))


def turns_of(sessions: Iterable[Session]) -> list[Turn]:
    """Every turn, in order."""
    return [turn for session in sessions for turn in session.turns]


def endless_sessions(path: Path) -> Iterator[tuple[Session, bool]]:
    """The file's distinct sessions, then the same again, each with whether it is a repeat."""
    numbers = count()
    for lap in count():
        seen = set()
        for case in longmemeval.read(path):
            for session in case.sessions:
                if session.turns and (name := case.names[session.id]) not in seen:
                    seen.add(name)
                    yield replace(session, id=session_id(next(numbers))), lap > 0
        if not seen:
            raise InvalidArgumentError(f"{path} holds no turns. Name a LongMemEval file.")
