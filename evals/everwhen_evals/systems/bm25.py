"""The word baseline: Okapi BM25 over turns, with English Snowball stems and stop words."""

import functools
import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

import Stemmer

from everwhen import Embedder, InvalidArgumentError
from everwhen_evals.data.cases import Session
from everwhen_evals.systems.protocol import System

_WORD = re.compile(r"[^\W_]+")
_STOP_WORDS = frozenset(
    """a about after again all also am an and any are as at be because been before being both but
    by can could d did do does doing during each for from had has have having he her here hers him
    his how i if in into is it its just ll m me more most my myself no nor not of off on once only
    or other our ours out over own re s same she should so some such t than that the their theirs
    them then there these they this those through to too under until up ve very was we were what
    when where which while who whom why will with would you your yours""".split()
)


class BM25(System):
    """Every turn is a document, after its speaker's name."""

    def __init__(
        self, folder: Path, embedder: Embedder, *, k1: float = 1.2, b: float = 0.75
    ) -> None:
        if not ({type(k1), type(b)} <= {int, float} and k1 >= 0 and 0 <= b <= 1):
            raise InvalidArgumentError("k1 and b must be numbers: k1 from 0, and b from 0 to 1.")
        self._k1, self._b = k1, b
        self._stem = functools.cache(Stemmer.Stemmer("english", 0).stemWord)
        self._ids: list[str] = []
        self._lengths: list[int] = []
        self._total_length = 0
        self._postings: defaultdict[str, list[tuple[int, int]]] = defaultdict(list)

    def add(self, sessions: Sequence[Session]) -> None:
        for turn in (turn for session in sessions for turn in session.turns):
            terms = self._terms(turn.attributed)
            for term, count in Counter(terms).items():
                self._postings[term].append((len(self._ids), count))
            self._ids.append(turn.id)
            self._lengths.append(len(terms))
            self._total_length += len(terms)

    def search(self, query: str, k: int, now: datetime) -> list[str]:
        return list(self.scores(query))[:k]

    def scores(self, query: str) -> dict[str, float]:
        """The score of each turn that shares a term with the query, best first."""
        scores: defaultdict[int, float] = defaultdict(float)
        for term in dict.fromkeys(self._terms(query)):
            postings = self._postings.get(term, [])
            rarity = math.log(1 + (len(self._ids) - len(postings) + 0.5) / (len(postings) + 0.5))
            for row, count in postings:
                length = self._lengths[row] * len(self._ids) / self._total_length
                damping = self._k1 * (1 - self._b + self._b * length)
                scores[row] += rarity * count * (self._k1 + 1) / (count + damping)
        best = sorted(scores, key=lambda row: (-scores[row], row))
        return {self._ids[row]: scores[row] for row in best}

    def _terms(self, text: str) -> list[str]:
        words = _WORD.findall(text.casefold())
        return [self._stem(word) for word in words if word not in _STOP_WORDS]
