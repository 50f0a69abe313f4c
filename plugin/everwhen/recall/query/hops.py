"""Walk the graph from the entities that a question names, for up to two hops."""

from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from rapidfuzz.distance import OSA

from everwhen.index.facts.fact_index import Edge
from everwhen.recall.query.names import Entities
from everwhen.recall.query.terms import Term
from everwhen.recall.query.view import View

HUB_DEGREE = 12  # Of an entity with more facts than this, only those that are asked for count.
MOST_OF_A_HUB = 25
_MOST_EDGES = 500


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
            near[first.edge.row] = walker.reach(first, ())
            if first.edge.other in entities.nodes:
                continue
            for second in walker.steps(first.edge.other, first.explained, choosy=False):
                if _leads_on(first, second):
                    reach = walker.reach(second, (first.edge.row,))
                    if reach.explains >= far.get(second.edge.row, reach).explains:
                        far[second.edge.row] = reach
    return far | near


def _leads_on(first: _Step, second: _Step) -> bool:
    """Two things that merely share a value, such as an owner or a status, are not related."""
    if first.edge.outgoing != second.edge.outgoing and first.edge.topic == second.edge.topic:
        return False
    shares_a_value = first.edge.outgoing and not second.edge.outgoing
    return second.asked or not shares_a_value


class _Walker:
    def __init__(self, rest: list[Term], view: View) -> None:
        self._rest = rest
        self._view = view
        self._named: dict[tuple[str, ...], frozenset[int]] = {}
        self._by_initial: dict[str, list[int]] = {}
        for number, term in enumerate(rest):
            for initial in {stem[0] for stem in term.stems}:
                self._by_initial.setdefault(initial, []).append(number)

    def steps(self, entity: str, before: frozenset[int], choosy: bool) -> list[_Step]:
        """The facts at an entity that are worth following."""
        view, facts = self._view, self._view.index.facts

        def asked(predicate: str) -> frozenset[int]:
            return self._named_by(facts.terms_of_predicate(predicate)) - before

        every = facts.edges(entity, asked)
        edges = [
            *islice((e for e in every if view.holds[e.row] and view.latest[e.row]), _MOST_EDGES)
        ]
        steps = []
        for edge in edges:
            by_predicate = asked(edge.topic)
            new = by_predicate | self._named_by(facts.terms_of_node(edge.other))
            if new - before or not (choosy or len(edges) > HUB_DEGREE):
                steps.append(_Step(edge, before | new, bool(by_predicate)))
        return sorted(steps, key=lambda step: -self._share(step))[:MOST_OF_A_HUB]

    def reach(self, step: _Step, path: tuple[int, ...]) -> Reach:
        return Reach(path, self._share(step), step.asked)

    def _share(self, step: _Step) -> float:
        total = sum(term.weight for term in self._rest)
        return sum(self._rest[n].weight for n in step.explained) / total if total else 0.0

    def _named_by(self, stems: tuple[str, ...]) -> frozenset[int]:
        if (found := self._named.get(stems)) is None:
            found = self._named[stems] = frozenset(
                number
                for stem in stems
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
