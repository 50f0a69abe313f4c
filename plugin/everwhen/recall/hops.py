"""Walk the graph from the entities that a question names, for up to two hops."""

from dataclasses import dataclass
from functools import cache

from rapidfuzz.distance import OSA

from everwhen.index.scope_index import ScopeIndex
from everwhen.recall.terms import Term
from everwhen.recall.view import View
from everwhen.text.statements import predicate_words
from everwhen.text.words import count_terms

HUB_DEGREE = 25  # A walk never passes through an entity with more claims than this.
_MOST_EDGES = 2000


@dataclass(frozen=True)
class Reach:
    """How a fact was reached. `explains` is the share of the rest of the question on its path."""

    hops: int
    explains: float
    path: tuple[int, ...]
    asked: bool  # Whether the question names its own predicate.


def walk(entities: set[str], used: set[str], terms: list[Term], view: View) -> dict[int, Reach]:
    """The facts that hold within two hops of these entities."""
    index = view.index
    rest = [term for term in terms if term.word not in used]
    total = sum(term.weight for term in rest) or 1.0

    @cache
    def named_by(text: str) -> frozenset[int]:
        own = count_terms(text)[0]
        return frozenset(n for n, term in enumerate(rest) if any(_means(term, one) for one in own))

    def step(row: int, other: str, before: frozenset[int]) -> tuple[frozenset[int], bool]:
        predicate = _predicate(index, row)
        own = named_by(f"{predicate} {predicate_words(predicate)}")
        return before | own | named_by(other), bool(own - before)

    def share(explained: frozenset[int]) -> float:
        return sum(rest[n].weight for n in explained) / total

    reached: dict[int, Reach] = {}
    second: dict[int, Reach] = {}
    for entity in sorted(entities):
        edges = _holding(view, entity)
        is_hub = len(edges) > HUB_DEGREE
        for row, middle, outgoing in edges:
            explained, asked = step(row, middle, frozenset())
            if (is_hub or entity == "user") and not explained:
                continue
            reached[row] = Reach(1, share(explained), (), asked)
            if middle in entities or (is_hub and len(reached) > HUB_DEGREE):
                continue
            onward = _holding(view, middle)
            for next_row, far, next_outgoing in onward:
                crowded = len(onward) > HUB_DEGREE and not next_outgoing
                sibling = outgoing != next_outgoing and (
                    _predicate(index, row) == _predicate(index, next_row)
                )
                if next_row != row and not sibling and not crowded:
                    further, asked = step(next_row, far, explained)
                    if asked or len(onward) <= HUB_DEGREE:
                        reach = Reach(2, share(further), (row,), asked)
                        second[next_row] = max(second.get(next_row, reach), reach, key=_explains)
    return second | reached


def _explains(reach: Reach) -> float:
    return reach.explains


def _holding(view: View, entity: str) -> list[tuple[int, str, bool]]:
    edges = []
    for edge in view.index.facts.edges(entity):
        if view.holds[edge[0]] and view.latest[edge[0]]:
            edges.append(edge)
            if len(edges) >= _MOST_EDGES:
                break
    return edges


def _predicate(index: ScopeIndex, row: int) -> str:
    claim = index.records[row].claim
    return claim.predicate if claim else ""


def _means(term: Term, stem: str) -> bool:
    """ "Owns" asks for the owner, and "assigned" for the assignee."""
    asked = term.stems[0]
    short, long = sorted((asked, stem), key=len)
    if stem in term.stems or (
        len(short) > 2 and long.startswith(short) and len(long) - len(short) < 4
    ):
        return True
    return not len(term.rows) and len(short) > 3 and OSA.distance(asked, stem) <= 1
