"""What was said before a statement, and how alike each earlier statement is to it."""

from collections.abc import Iterator

import numpy as np

from everwhen.index.analysis.passages import Claim
from everwhen.index.embedding.encoding import Floats
from everwhen.index.facts.fact_index import topic_of
from everwhen.index.heads.network import replaced_by
from everwhen.index.scope.scope_index import ScopeIndex
from everwhen.index.scope.statement_table import Noted
from everwhen.text.words import count_terms

LOOK_BACK = 2000  # Statements.
_RIVALS = 8
_SHARED_WORD = 0.3  # What one word in common adds to a likeness, if it is in no other statement.


def terms_of(words: str | None) -> frozenset[str]:
    """The distinct terms of some words."""
    return frozenset(count_terms(words or "")[0])


def is_same(one: str | None, other: str | None) -> bool:
    """As "Kestrel" and "Kestrel Labs" are."""
    ours, theirs = terms_of(one), terms_of(other)
    return bool(ours and theirs) and (ours <= theirs or theirs <= ours)


class Past:
    """A scope as one new statement finds it."""

    def __init__(self, index: ScopeIndex, noted: Noted, gist: Floats) -> None:
        self._index, self._noted, self._statement = index, noted, noted.statement
        self._record = index.records[noted.row]
        self._speaker = self._record.speaker or "user"
        table = index.statements
        self._likeness = np.zeros(len(table.all), np.float32)
        with np.errstate(invalid="ignore"):  # BLAS can raise the flag on numbers that it discards.
            self._likeness[-LOOK_BACK:] = table.gists[-LOOK_BACK:] @ replaced_by(gist)
        for term in noted.terms:
            if 0 < len(holders := table.by_term.get(term, ())) < _RIVALS:
                self._likeness[holders] += _SHARED_WORD / (1 + len(holders))

    def _held(self, claim: Claim) -> list[Claim]:
        """The earlier claims that gave a value to the same topic, the latest first."""
        records = (
            self._index.records[row] for row in self._index.facts.topics.get(topic_of(claim), ())
        )
        earlier = sorted((one for one in records if one.seq < self._record.seq), reverse=True)
        return [one.claim for one in earlier if one.claim and one.claim.states]

    def _earlier(self, bar: float) -> Iterator[Noted]:
        """The same speaker's standing statements that are so alike, the likeliest first."""
        index, passing = self._index, np.flatnonzero(self._likeness >= bar)
        for number in passing[np.argsort(-self._likeness[passing], kind="stable")].tolist():
            one = index.statements.all[number]
            is_open = one.replaced_by is None and index.current.values[one.row]
            is_ours = index.records[one.row].speaker == self._record.speaker
            if is_open and is_ours and one.at <= self._noted.at and one.row != self._noted.row:
                yield one

    def _stated_by(self, rows: list[int]) -> list[Claim]:
        claims = (self._index.records[row].claim for row in rows)
        return [claim for claim in claims if claim and claim.states]

    def _about(self, claim: Claim, op: str, **changes: str | None) -> Claim:
        """A claim of this statement on an earlier claim's topic."""
        at, span = self._noted.at, self._statement.span
        made = Claim(op, claim.subject, claim.predicate, claim.value, at, said=at, span=span)
        return made._replace(**changes)  # type: ignore[arg-type]
