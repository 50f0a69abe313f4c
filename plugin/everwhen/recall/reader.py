"""Answer a Memory's reads from its scopes' indexes."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import TYPE_CHECKING, Self

from everwhen.index.facts.fact_index import empty_graph
from everwhen.index.projections import Projections
from everwhen.index.scope.scope_index import ScopeIndex
from everwhen.model.errors import InvalidArgumentError
from everwhen.model.results import Context, Fact, Hit
from everwhen.model.times import When, now_micros, optional_time
from everwhen.recall.context.gate import confidence
from everwhen.recall.context.packing import Packer, Piece
from everwhen.recall.context.pieces import current_pieces, pinned_pieces, recalled_groups
from everwhen.recall.context.selection import CONSIDERED
from everwhen.recall.facts import add_graph, read_facts
from everwhen.recall.hits import read_hits
from everwhen.recall.query.request import Request
from everwhen.recall.query.search import Searcher
from everwhen.recall.query.view import View
from everwhen.recall.rank.promises import RULES
from everwhen.recall.rank.ranking import Ranking, rank
from everwhen.recall.rank.signals import FITTED
from everwhen.text.tokens import estimate_tokens

if TYPE_CHECKING:
    import networkx

_SMALLEST_ENTRY = 10  # Tokens.


@dataclass(frozen=True)
class Settings:
    """A Memory's settings for reading."""

    weights: Mapping[str, float]
    count_tokens: Callable[[str], int]

    @classmethod
    def checked(cls, weights: object, count_tokens: Callable[[str], int] | None) -> Self:
        """Refuse what can't be used."""
        if count_tokens is not None and not callable(count_tokens):
            raise InvalidArgumentError("count_tokens must be a function from text to a number.")
        if weights is not None and not isinstance(weights, Mapping):
            raise InvalidArgumentError("weights must be a dict from signal names to numbers.")
        known = [*FITTED, *RULES]
        for name, weight in (weights or {}).items():
            if name not in known and name != "*":
                raise InvalidArgumentError(
                    f"No signal is named {name!r}. There are: {', '.join(known)}."
                )
            if not isinstance(weight, Real) or not math.isfinite(weight):
                raise InvalidArgumentError(
                    f"The weight of {name} must be a number, not {weight!r}."
                )
        chosen = {name: float(weight) for name, weight in (weights or {}).items()}
        if "*" in chosen:
            chosen = dict.fromkeys(FITTED, chosen.pop("*")) | chosen
        return cls(chosen, count_tokens or estimate_tokens)


class Reader:
    """Recall, context, facts and the graph."""

    def __init__(self, projections: Projections, settings: Settings) -> None:
        self._projections = projections
        self._log = projections.log
        self._settings = settings

    def recall(self, scopes: Sequence[str], request: Request, k: int) -> list[Hit]:
        """The best hits of one or more scopes."""
        hits: list[Hit] = []
        for ranking in self._rankings(scopes, request, k):
            hits += read_hits(self._log, ranking.evidence.search.view, ranking.scored).values()
        return sorted(hits, key=lambda hit: -hit.score)[:k]

    def context(self, scopes: Sequence[str], request: Request, budget: int) -> Context:
        """Pinned facts, then what bears on the question, or with no question the current facts."""
        packer = Packer(budget, self._settings.count_tokens, request.query or "")
        for index in self._indexes(scopes):
            for piece in pinned_pieces(self._log, index, request):
                packer.offer([piece])
        groups: list[list[Piece]] = []
        wants_briefing = request.query is None
        most = max(CONSIDERED, budget // (4 * _SMALLEST_ENTRY))
        for ranking in () if wants_briefing else self._rankings(scopes, request, most):
            wants_briefing = ranking.evidence.question.about_self
            if confidence(ranking) > 0:
                groups += recalled_groups(self._log, ranking)
        for group in sorted(groups, key=lambda group: -group[0].hit.score):
            packer.offer(group)
        for index in self._indexes(scopes) if wants_briefing else ():
            for piece in current_pieces(self._log, index, request, budget // _SMALLEST_ENTRY):
                packer.offer([piece])
        return packer.context()

    def facts(
        self,
        scope: str,
        subject: str | None,
        predicate: str | None,
        as_of: When | None,
        known_at: When | None,
    ) -> list[Fact]:
        """The facts that hold at `as_of`, or now."""
        valid, known = optional_time(as_of, "as_of"), optional_time(known_at, "known_at")
        with self._projections.scopes.open(scope) as index:
            moment = now_micros() if valid is None else valid
            return read_facts(index, subject, predicate, known, moment) if index else []

    def history(
        self, scope: str, subject: str | None, predicate: str | None, known_at: int | None
    ) -> list[Fact]:
        """Every window, oldest first."""
        with self._projections.scopes.open(scope) as index:
            return read_facts(index, subject, predicate, known_at) if index else []

    def graph(
        self, scope: str, as_of: When | None, known_at: When | None
    ) -> "networkx.MultiDiGraph[str]":
        """A graph that shares nothing with the index."""
        request = Request.checked(None, None, as_of, known_at, None, None, (), needs_query=False)
        graph = empty_graph()
        for index in self._indexes([scope]):
            add_graph(graph, self._log, View(index, request), request.known_at)
        return graph

    def _indexes(self, scopes: Sequence[str]) -> Iterator[ScopeIndex]:
        """Each scope that holds something, locked while the caller works on it."""
        for scope in scopes:
            with self._projections.scopes.open(scope) as index:
                if index:
                    yield index

    def _rankings(self, scopes: Sequence[str], request: Request, count: int) -> Iterator[Ranking]:
        self._projections.start()
        searcher = Searcher(self._projections, request)
        for scope in scopes:
            searcher.prepare(scope)
            for index in self._indexes([scope]):
                ranking = rank(searcher.search(index), self._settings.weights, count)
                yield ranking.levelled(confidence(ranking)) if len(scopes) > 1 else ranking
