"""Answer a Memory's reads from its scopes' indexes."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from numbers import Real
from typing import TYPE_CHECKING, Self

from everwhen.context.composer import Composer, Options
from everwhen.context.gate import Gate
from everwhen.context.intent import Intent, intent_of
from everwhen.context.packing import SMALLEST_ENTRY
from everwhen.context.sources.matches import CONSIDERED
from everwhen.knowledge.knowledge import Knowledge
from everwhen.model.errors import InvalidArgumentError
from everwhen.model.results import Context, Fact, Hit, Plan, Session, Statement, Withheld
from everwhen.projections import Projections
from everwhen.recall.facts import read_facts, read_graph
from everwhen.recall.hits import read_hits
from everwhen.recall.plans import read_plans
from everwhen.recall.query.conversations import conversations
from everwhen.recall.query.request import Request
from everwhen.recall.query.search import Searcher
from everwhen.recall.query.view import View
from everwhen.recall.rank.promises import RULES
from everwhen.recall.rank.ranking import Ranking, rank
from everwhen.recall.rank.signals import FITTED
from everwhen.recall.statements import read_statements
from everwhen.recall.withheld import read_withheld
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
            with self._projections.open(scope, past=searcher.needs_past) as known:
                if known and known.index:
                    ranking = self._rank(searcher, known, k, len(scopes) > 1)
                    hits += read_hits(
                        self._log, ranking.evidence.search.view, ranking.scored
                    ).values()
        return sorted(hits, key=lambda hit: -hit.score)[:k]

    def context(self, scopes: Sequence[str], request: Request, options: Options) -> Context:
        """The standing part if it is wanted, pinned facts, and what bears on the request."""
        self._projections.scopes.share(scopes[1:])
        searcher = self._searcher(request, with_purpose=True) if request.query else None
        intent = None if options.share else Intent("briefing")
        if searcher:
            purpose = searcher.read_purpose()
            intent = intent_of(searcher.question, request, purpose)
        composer = Composer(self._log, request, intent, options, self._settings.count_tokens)
        most = max(CONSIDERED, options.budget // (2 * SMALLEST_ENTRY))
        for scope in scopes:
            is_own = scope == scopes[0]
            past = searcher.needs_past if searcher else request.is_dated
            with self._projections.open(scope, past=past) as known:
                if known and known.index:
                    composer.add_known(known, is_own)
                    if searcher and intent and intent.kind not in ("briefing", "recap"):
                        ranking = self._rank(searcher, known, most, len(scopes) > 1)
                        composer.add_ranking(ranking, intent, is_own)
                elif is_own:
                    composer.add_nothing()
        return composer.context()

    def facts(
        self,
        scope: str,
        request: Request,
        subject: str | None,
        predicate: str | None,
        holding: bool,
    ) -> list[Fact]:
        """The facts that are `holding` at the time asked about, or every window, oldest first."""
        with self._view(scope, request) as view:
            return read_facts(view, subject, predicate, holding) if view else []

    def count_facts(self, scope: str, request: Request) -> int:
        """How many facts hold."""
        with self._view(scope, request) as view:
            return int(view.held.sum()) if view else 0

    def statements(self, scope: str, request: Request, kind: str | None) -> list[Statement]:
        """All that a profile may draw on, oldest first."""
        with self._view(scope, request) as view:
            return read_statements(view, kind) if view else []

    def withheld(self, scope: str) -> list[Withheld]:
        """The requests to withhold something, oldest first."""
        with self._projections.open(scope) as known:
            return read_withheld(known) if known else []

    def graph(self, scope: str, request: Request) -> "networkx.MultiDiGraph[str]":
        """A graph that shares nothing with the index."""
        with self._view(scope, request, past=request.is_dated) as view:
            return read_graph(self._log, view)

    def sessions(self, scope: str, request: Request) -> list[Session]:
        """The conversations, oldest first."""
        with self._view(scope, request) as view:
            if not view:
                return []
            records = view.index.records
            return [
                Session(
                    name=name,
                    start=request.clock.local(start, records[rows[0]].offset),
                    end=request.clock.local(end, records[rows[-1]].offset),
                    messages=len(rows),
                )
                for start, end, name, rows in conversations(view)
            ]

    def upcoming(self, scope: str, request: Request, until: datetime | None) -> list[Plan]:
        """The plans that are still to come, soonest first."""
        with self._view(scope, request) as view:
            return read_plans(view, request.now, until) if view else []

    @contextmanager
    def _view(self, scope: str, request: Request, past: bool = False) -> Iterator[View | None]:
        with self._projections.open(scope, past=past) as known:
            yield View(known, request) if known and known.index else None

    def _searcher(self, request: Request, with_purpose: bool = False) -> Searcher:
        self._projections.start()
        searcher = Searcher(self._projections, request)
        searcher.encode(with_purpose)
        return searcher

    def _rank(
        self, searcher: Searcher, known: Knowledge, count: int, among_others: bool
    ) -> Ranking:
        ranking = rank(searcher.search(known), self._settings.weights, count)
        return ranking.levelled(Gate(ranking).match) if among_others else ranking
