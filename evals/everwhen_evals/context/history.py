"""One history, and four ways to put it before a model: everwhen, replay, grep and not at all."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from everwhen import Memory
from everwhen_evals.context.measures import Outcome
from everwhen_evals.contexts import tokens
from everwhen_evals.data.cases import Session, remember
from everwhen_evals.entries import citation_tokens, unmarked

BUDGET = 1000

# What nobody would type into grep.
_COMMON = frozenset(
    """about after again all and any are been before but can could did does for from get had has
    have her him his how into its just like many more most much not now our out please she should
    some tell than that the their them then there they this was were what whats when where which who
    why will with would you your""".split()
)


@dataclass(frozen=True)
class Answer:
    """A system's context, with the ids of the turns that it cites and of those it shows whole."""

    system: str
    question: str
    text: str
    cited: frozenset[str]
    whole: frozenset[str]

    def outcome(self, measure: str, split: str, id: str, holds: bool) -> Outcome:
        """This answer's outcome on a measure."""
        shown = ""
        if self.system == "everwhen" and not holds:
            shown = f"{self.question}\n{self.text or '(empty context)'}"
        cited = citation_tokens(self.text)
        return Outcome(self.system, measure, split, id, holds, tokens(self.text), shown, cited)


class History:
    """Keeps the same sessions in a memory and as plain lines."""

    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._turn_of_event: dict[str, str] = {}
        self._lines: dict[str, str] = {}
        self._words: dict[str, set[str]] = {}

    def add(self, sessions: Sequence[Session]) -> None:
        """Remember the sessions, and wait until they are encoded."""
        self._turn_of_event |= remember(self._memory, sessions)
        for session in sessions:
            for turn in session.turns:
                self._lines[turn.id] = f"[{session.at.date()}] {turn.role}: {turn.text}\n"
                self._words[turn.id] = _words(turn.text)
        self._memory.flush()

    def ask(self, question: str, now: datetime) -> list[Answer]:
        """Each system's context for the question."""
        return [
            self._everwhen(question, now),
            self._plain("replay", question, list(self._lines)),
            self._plain("grep", question, self._grep(question)),
            self._plain("no memory", question, []),
        ]

    def with_profile(self, question: str, now: datetime) -> Answer:
        """Everwhen's context as the adapters ask for it."""
        return self._everwhen(question, now, profile=True)

    def _everwhen(self, question: str, now: datetime, profile: bool = False) -> Answer:
        context = self._memory.context(question, now=now, budget=BUDGET, profile=profile)
        shown = _fold(unmarked(context.text))
        cited, whole = set(), set()
        for hit in context.hits:
            turn = self._turn_of_event[hit.event_id]
            cited.add(turn)
            if (event := self._memory.get(hit.event_id)) and _fold(event.text) in shown:
                whole.add(turn)
        return Answer("everwhen", question, context.text, frozenset(cited), frozenset(whole))

    def _plain(self, system: str, question: str, turns: list[str]) -> Answer:
        text = "".join(self._lines[turn] for turn in turns)
        return Answer(system, question, text, frozenset(turns), frozenset(turns))

    def _grep(self, question: str) -> list[str]:
        """Whole turns that fit the budget: most of the question's words first, then shortest."""
        asked = _words(question) - _COMMON
        matches = {turn: n for turn, words in self._words.items() if (n := len(asked & words))}
        kept, room = [], BUDGET
        for turn in sorted(matches, key=lambda t: (-matches[t], len(self._lines[t]), t)):
            if (size := tokens(self._lines[turn])) <= room:
                kept.append(turn)
                room -= size
        return kept


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w{3,}", text.casefold()))


def _fold(text: str) -> str:
    return " ".join(text.replace("&lt;", "<").split())
