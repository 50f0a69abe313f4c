"""Walk the graph from the entities that a question names, for up to two hops."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import OSA

from everwhen.index.columns import Bools
from everwhen.knowledge.graph import Edge
from everwhen.process.cached import cached_property
from everwhen.recall.query.names import Entities
from everwhen.recall.query.terms import Term
from everwhen.recall.query.view import View
from everwhen.text.english.statements import predicate_words
from everwhen.text.words import terms_of

HUB_DEGREE = 12  # Of an entity with more facts than this, only those that are asked for count.
MOST_OF_A_HUB = 25


@dataclass(frozen=True)
class Reach:
    """How a fact was reached: `path` is the fact before it, if it is two hops away.

    `explains` is the share of the question's other words that its path holds, and `asked` says
    that they name its own predicate.
    """

    path: tuple[int, ...]
    explains: float
    asked: bool


class _Step(NamedTuple):
    row: int
    edge: Edge
    explained: frozenset[int]
    asked: bool


def walk(entities: Entities, terms: list[Term], view: View) -> dict[int, Reach]:
    """The facts that hold within two hops of the named entities."""
    walker = _Walker([term for term in terms if term.word not in entities.words], view)
    near: dict[int, Reach] = {}
    far: dict[int, Reach] = {}
    for entity in sorted(entities.nodes):
        # "I" is in most questions, and does not ask for all that is known of the user.
        for first in walker.steps(entity, frozenset(), choosy=entity == "user"):
            near[first.row] = walker.reach(first, ())
            if first.edge.other in entities.nodes:
                continue
            for second in walker.steps(first.edge.other, first.explained, choosy=False):
                if _leads_on(first, second):
                    reach = walker.reach(second, (first.row,))
                    if reach.explains >= far.get(second.row, reach).explains:
                        far[second.row] = reach
    return far | near


def _leads_on(first: _Step, second: _Step) -> bool:
    """Two things that merely share a value, such as an owner or a status, are not related."""
    if (
        first.edge.outgoing != second.edge.outgoing
        and first.edge.predicate == second.edge.predicate
    ):
        return False
    shares_a_value = first.edge.outgoing and not second.edge.outgoing
    return second.asked or not shares_a_value


class _Walker:
    def __init__(self, rest: list[Term], view: View) -> None:
        self._rest = rest
        self._view = view
        self._named: dict[str, frozenset[int]] = {}
        self._by_initial: dict[str, list[int]] = {}
        for number, term in enumerate(rest):
            for initial in {stem[0] for stem in term.stems}:
                self._by_initial.setdefault(initial, []).append(number)

    def steps(self, entity: str, before: frozenset[int], choosy: bool) -> list[_Step]:
        """The facts at an entity that are worth following."""
        graph, rows = self._view.graph, self._view.known.rows

        def asked(predicate: str) -> frozenset[int]:
            return self._named_by(f"{predicate} {predicate_words(predicate)}") - before

        numbers = graph.facts_at(entity, self._view.held)
        is_hub = choosy or len(numbers) > HUB_DEGREE
        if is_hub:  # Most of its facts need not even be read.
            numbers = graph.narrowed(numbers, asked, self._mentioned, MOST_OF_A_HUB)
        steps = []
        for edge in graph.edges(entity, numbers):
            by_predicate = asked(edge.predicate)
            new = by_predicate | self._named_by(edge.other)
            if new - before or not is_hub:
                steps.append(_Step(int(rows[edge.number]), edge, before | new, bool(by_predicate)))
        return sorted(steps, key=lambda step: -self._share(step))[:MOST_OF_A_HUB]

    @cached_property
    def _mentioned(self) -> Bools:
        """Which facts hold one of the question's other words."""
        holding = np.zeros(len(self._view.index), bool)
        for term in self._rest:
            holding[term.rows] = True
        mentioned: Bools = holding[self._view.known.rows]
        return mentioned

    def reach(self, step: _Step, path: tuple[int, ...]) -> Reach:
        return Reach(path, self._share(step), step.asked)

    def _share(self, step: _Step) -> float:
        total = sum(term.weight for term in self._rest)
        return sum(self._rest[n].weight for n in step.explained) / total if total else 0.0

    def _named_by(self, words: str) -> frozenset[int]:
        if (found := self._named.get(words)) is None:
            found = self._named[words] = frozenset(
                number
                for stem in terms_of(words)
                for number in self._by_initial.get(stem[0], ())
                if _means(self._rest[number], stem)
            )
        return found


def _means(term: Term, stem: str) -> bool:
    """An asked word may be another form of a predicate's: "owns" asks for the owner."""
    if stem in term.stems:
        return True
    short, long = sorted((term.stems[0], stem), key=len)
    if len(short) > 2 and long.startswith(short) and len(long) - len(short) < 4:
        return True
    return not len(term.rows) and len(short) > 3 and OSA.distance(short, long) <= 1
