"""The statements and plans of one scope, in memory."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from everwhen.index.analysis.passages import Claim
from everwhen.index.columns import Column
from everwhen.index.embedding.encoding import Floats
from everwhen.text.english.dates.appointments import Appointment


class Statement(NamedTuple):
    """A sentence in which a person says something lasting, as read from its message alone.

    `kinds` are those that passed their bars, and `sureness` is the probability that it is lasting.
    `clause` is the shortest stretch that carries it. `claims` name their subjects as the sentence
    did, and `hints` are the predicates of values too unsure to be claims. `right` and `wrong` are a
    correction's values. `plans` has the words for each thing to come and for its time. `moves` is
    the probability that it moves or cancels one, and `changes` that it replaces anything else.
    """

    text: str
    span: tuple[int, int]
    kinds: list[str]
    sureness: float
    clause: str
    claims: list[Claim]
    withdrawal: str = ""
    right: str = ""
    wrong: str = ""
    plans: Sequence[tuple[str, str]] = ()
    moves: float = 0
    changes: float = 0
    hints: Sequence[str] = ()
    asks: float = 0  # The probability that it is an instruction.


@dataclass(eq=False)
class Noted:
    """A statement in its scope. `row` is its message's, and `fact_rows` are those of its claims.

    `replaced_by` is a later statement that surely overrides it, and `followed_by` one that seems
    to be about the same matter.
    """

    statement: Statement
    number: int
    row: int
    at: int
    terms: frozenset[str]
    fact_rows: list[int] = field(default_factory=list)
    replaced_by: "Noted | None" = None
    followed_by: "Noted | None" = None


@dataclass(eq=False)
class Booking:
    """A plan at one time. A move ends it and makes another; `first` is where it all began."""

    noted: Noted
    first: Noted
    name: str
    time: Appointment
    ended_by: Noted | None = None


class StatementTable:
    """`position` is the last event whose statements are here."""

    def __init__(self) -> None:
        self.position = 0
        self.all: list[Noted] = []
        self.of_row: dict[int, list[Noted]] = {}
        self.by_term: dict[str, list[int]] = {}
        self.bookings: list[Booking] = []
        self._gists = Column(np.float32, 384)

    @property
    def gists(self) -> Floats:
        """A unit vector for each statement, by its number."""
        return self._gists.values

    def add(self, noted: Noted, gist: Floats) -> None:
        """Append a statement."""
        self.all.append(noted)
        self.of_row.setdefault(noted.row, []).append(noted)
        for term in noted.terms:
            self.by_term.setdefault(term, []).append(noted.number)
        self._gists.extend(gist[None])

    def remove(self, row: int) -> None:
        """Blank the statements of an erased message. Their numbers stay taken."""
        for noted in self.of_row.pop(row, ()):
            for term in noted.terms:
                self.by_term[term].remove(noted.number)
            noted.statement, noted.terms = Statement("", (0, 0), [], 0, "", []), frozenset()
            self.gists[noted.number] = 0
