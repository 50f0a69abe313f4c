"""The temporal graph of one scope: entities, joined by the claims made about them."""

from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING

from everwhen.index.passages import Claim
from everwhen.index.records import Record
from everwhen.index.timeline import Window, windows
from everwhen.text.identifiers import find_identifiers
from everwhen.text.words import name_key, predicate_key, split_words

if TYPE_CHECKING:
    import networkx

Topic = tuple[str, str]  # A subject and a predicate.

_LONGEST_NAME = 6  # Words. A longer value is a description, which no question will spell out.


def topic_of(claim: Claim) -> Topic:
    """What a claim is about."""
    return name_key(claim.subject), predicate_key(claim.predicate)


class FactIndex:
    """Every claim is an edge from its subject to its value, keyed by its row.

    Windows are not stored on the edges, because they depend on what was known when.
    """

    def __init__(self, records: list[Record]) -> None:
        self._records = records
        self._graph: networkx.MultiDiGraph[str] | None = None
        self._unlinked: list[int] = []
        self.topics: dict[Topic, list[int]] = {}
        self.by_words: defaultdict[str, list[str]] = defaultdict(list)
        self.by_identifier: defaultdict[str, list[str]] = defaultdict(list)

    def add(self, row: int, claim: Claim) -> None:
        """Note a claim."""
        self.topics.setdefault(topic_of(claim), []).append(row)
        if claim.op != "end":
            self._unlinked.append(row)

    def windows(self, topic: Topic, withdrawn: "set[int] | None" = None) -> list[Window]:
        """A topic's windows, leaving out the claims in the `withdrawn` rows."""
        claims = ((row, self._records[row].claim) for row in self.topics.get(topic, ()))
        return windows((r, c) for r, c in claims if c and not (withdrawn and r in withdrawn))

    @property
    def graph(self) -> "networkx.MultiDiGraph[str]":
        """The graph, brought up to date. `by_words` and `by_identifier` name its nodes."""
        if self._graph is None:
            import networkx

            self._graph = networkx.MultiDiGraph()
        for row in self._unlinked:
            if claim := self._records[row].claim:
                ends = (
                    self._node(self._graph, name) for name in (claim.subject, claim.value or "")
                )
                self._graph.add_edge(*ends, key=row)  # type: ignore[call-arg]
        self._unlinked.clear()
        return self._graph

    def edges(self, entity: str) -> Iterator[tuple[int, str, bool]]:
        """Each claim's row, the entity at its other end, and whether `entity` is its subject."""
        graph = self.graph
        for outgoing, adjacent in ((True, graph.succ[entity]), (False, graph.pred[entity])):
            for other, rows in adjacent.items():
                yield from ((int(row), other, outgoing) for row in rows)

    def _node(self, graph: "networkx.MultiDiGraph[str]", name: str) -> str:
        node = name_key(name)
        if node not in graph:
            graph.add_node(node)
            if 0 < len(words := split_words(name)) <= _LONGEST_NAME:
                self.by_words[" ".join(words)].append(node)
                for identifier in find_identifiers(name):
                    self.by_identifier[identifier.key].append(node)
        return node
