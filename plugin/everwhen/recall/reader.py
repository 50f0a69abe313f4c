"""Answer a Memory's reads from its scopes' indexes."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from numbers import Real
from typing import TYPE_CHECKING, Self

from everwhen.index.facts.fact_index import empty_graph
from everwhen.index.projections import Projections
from everwhen.index.scope.scope_index import ScopeIndex
from everwhen.model.errors import InvalidArgumentError
from everwhen.model.results import Context, Fact, Hit, Plan, Session
from everwhen.model.times import FOREVER, now_micros
from everwhen.recall.context.composer import Composer, Options
from everwhen.recall.context.gate import Gate
from everwhen.recall.context.packing import SMALLEST_ENTRY
from everwhen.recall.context.recap import asked_span
from everwhen.recall.context.selection import CONSIDERED
from everwhen.recall.facts import add_graph, places_of, read_facts
from everwhen.recall.hits import read_hits
from everwhen.recall.plans import read_plans
from everwhen.recall.query.conversations import conversations
from everwhen.recall.query.request import Request
from everwhen.recall.query.search import Searcher
from everwhen.recall.query.view import View
from everwhen.recall.rank.promises import RULES
from everwhen.recall.rank.ranking import Ranking, rank
from everwhen.recall.rank.signals import FITTED
from everwhen.text.tokens import estimate_tokens

if TYPE_CHECKING:
    import networkx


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
    """Recall, context, facts, plans, conversations and the graph."""

    def __init__(self, projections: Projections, settings: Settings) -> None:
        self._projections = projections
        self._log = projections.log
        self._settings = settings

    def recall(self, scopes: Sequence[str], request: Request, k: int) -> list[Hit]:
        """The best hits of one or more scopes."""
        hits: list[Hit] = []
        self._projections.scopes.share(scopes[1:])
        searcher = self._searcher(request)
        for scope in scopes:
            with self._projections.open(scope, patient=False, past=searcher.needs_past) as index:
                if index:
                    ranking = self._rank(searcher, index, k, len(scopes) > 1)
                    hits += read_hits(
                        self._log, ranking.evidence.search.view, ranking.scored
                    ).values()
        return sorted(hits, key=lambda hit: -hit.score)[:k]

    def context(self, scopes: Sequence[str], request: Request, options: Options) -> Context:
        """The standing part if it is wanted, pinned facts, and what bears on the request."""
        self._projections.scopes.share(scopes[1:])
        composer = Composer(self._log, request, options, self._settings.count_tokens)
        searcher = self._searcher(request) if request.query else None
        purpose = searcher.read_purpose() if searcher else None
        span = asked_span(searcher.question, request, purpose) if searcher else None
        is_profile = bool(purpose and purpose.kinds["profile"] > 0.5)
        about_self = searcher.question.about_self if searcher else not options.share
        most = max(CONSIDERED, options.budget // (4 * SMALLEST_ENTRY))
        for scope in scopes:
            is_own = scope == scopes[0]
            with self._projections.open(
                scope, patient=is_own, past=searcher.needs_past if searcher else request.is_dated
            ) as found:
                if index := found or None:
                    if options.share and is_own:
                        composer.add_standing(index)
                    composer.add_pinned(index, dense=about_self)
                    if about_self or (is_profile and is_own):
                        composer.add_profile(index, is_own)
                    if searcher and not (span or about_self):
                        composer.add_ranking(
                            self._rank(searcher, index, most, len(scopes) > 1), purpose, is_own
                        )
                if span and is_own:
                    composer.add_recap(index, span)
        return composer.context()

    def facts(
        self,
        scope: str,
        subject: str | None,
        predicate: str | None,
        known_at: int | None,
        moment: int | None,
    ) -> list[Fact]:
        """The facts that hold at `moment`, or with none every window, oldest first."""
        with self._projections.open(scope, patient=True) as index:
            return read_facts(index, subject, predicate, known_at, moment) if index else []

    def count_facts(self, scope: str) -> int:
        """How many facts hold now."""
        with self._projections.open(scope, patient=False) as index:
            if not index:
                return 0
            validity, now = index.validity(), now_micros()
            return int(
                (
                    (abs(validity.start.values) < FOREVER)
                    & (validity.start.values <= now)
                    & (validity.end.values > now)
                ).sum()
            )

    def places_of(self, scope: str, fact_id: str) -> list[tuple[str, int, int]]:
        """Where a fact was stated: each event's id, and the span in it."""
        with self._projections.open(scope, patient=True) as index:
            return places_of(index, fact_id) if index else []

    def graph(self, scope: str, request: Request) -> "networkx.MultiDiGraph[str]":
        """A graph that shares nothing with the index."""
        graph = empty_graph()
        with self._projections.open(scope, patient=True, past=request.is_dated) as index:
            if index:
                add_graph(graph, self._log, View(index, request), request.known_at)
        return graph

    def sessions(self, scope: str, request: Request) -> list[Session]:
        """The conversations, oldest first."""
        with self._projections.open(scope, patient=False) as index:
            if not index:
                return []
            return [
                Session(
                    name=name,
                    start=request.clock.local(start, index.records[rows[0]].offset),
                    end=request.clock.local(end, index.records[rows[-1]].offset),
                    messages=len(rows),
                )
                for start, end, name, rows in conversations(View(index, request))
            ]

    def upcoming(self, scope: str, request: Request, until: datetime | None) -> list[Plan]:
        """The plans that are still to come, soonest first."""
        with self._projections.open(scope, patient=True) as index:
            return read_plans(View(index, request), request.now, until) if index else []

    def _searcher(self, request: Request) -> Searcher:
        self._projections.start()
        searcher = Searcher(self._projections, request)
        searcher.encode()
        return searcher

    def _rank(
        self, searcher: Searcher, index: ScopeIndex, count: int, among_others: bool
    ) -> Ranking:
        ranking = rank(searcher.search(index), self._settings.weights, count)
        return ranking.levelled(Gate(ranking).match) if among_others else ranking
