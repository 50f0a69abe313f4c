"""The temporal graph of one scope: entities, joined by the claims made about them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from everwhen.index.analysis.passages import Claim
from everwhen.index.analysis.records import Record
from everwhen.index.columns import Column
from everwhen.index.facts.windows import Window, windows
from everwhen.model.times import FOREVER
from everwhen.process.forks import unforked
from everwhen.text.english.statements import predicate_words
from everwhen.text.identifiers import find_identifiers
from everwhen.text.keys import exact_key
from everwhen.text.words import count_terms, name_key, predicate_key, split_words

if TYPE_CHECKING:
    import networkx

Topic = tuple[str, str]  # A subject and a predicate.

_MANY_VALUES = 200
_LONGEST_NAME = 6  # Words. A longer value is a description, which no question will spell out.


class Edge(NamedTuple):
    """A claim, seen from one of its ends. `topic` is its predicate."""

    row: int
    topic: str
    other: str
    outgoing: bool


def topic_of(claim: Claim) -> Topic:
    """What a claim is about."""
    return name_key(claim.subject), predicate_key(claim.predicate)


def empty_graph() -> "networkx.MultiDiGraph[str]":
    """NetworkX is slow to import, so that waits until a graph is needed."""
    with unforked:
        import networkx

        return networkx.MultiDiGraph()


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
        self._predicates: defaultdict[str, list[str]] = defaultdict(list)
        self._by_length: defaultdict[int, list[str]] = defaultdict(list)
        self._terms: dict[str, tuple[str, ...]] = {}
        self._asked_by: dict[str, tuple[str, ...]] = {}

    def add(self, row: int, claim: Claim) -> None:
        """Note a claim."""
        subject, predicate = topic = topic_of(claim)
        if topic not in self.topics:
            self._predicates[subject].append(predicate)
        self.topics.setdefault(topic, []).append(row)
        if claim.states:
            self._unlinked.append(row)

    def predicates(self, subject: str) -> list[str]:
        """What has been claimed of a subject, whose key is given."""
        return self._predicates.get(subject, [])

    def rename(self, subject: str, name: str) -> list[Topic]:
        """Move the claims about a subject to the name that it turns out to have."""
        moved = []
        for predicate in self._predicates.pop(subject, ()):
            for row in self.topics.pop((subject, predicate)):
                claim = self._records[row].claim
                assert claim is not None
                self._records[row] = self._records[row]._replace(claim=claim._replace(subject=name))
                self.add(row, claim._replace(subject=name))
            moved += [(subject, predicate), (name_key(name), predicate)]
        if self._graph is not None and subject in self._graph:
            self._graph.remove_edges_from(list(self._graph.out_edges(subject, keys=True)))
        return moved

    @property
    def graph(self) -> "networkx.MultiDiGraph[str]":
        """The graph, brought up to date. `by_words` and `by_identifier` name its nodes."""
        if self._graph is None:
            self._graph = empty_graph()
        for row in self._unlinked:
            if claim := self._records[row].claim:
                subject, value = (self._node(name) for name in (claim.subject, claim.value or ""))
                self._graph.add_edge(subject, value, row, topic=predicate_key(claim.predicate))
        self._unlinked.clear()
        return self._graph

    def edges(self, entity: str, wanted: Callable[[str], object]) -> Iterator[Edge]:
        """The claims that an entity is part of, the newest first.

        If it is the subject of very many, only those whose predicate is `wanted` are read.
        """
        graph = self.graph
        sides = [(False, graph.pred[entity]), (True, graph.succ[entity])]
        if len(sides[1][1]) > _MANY_VALUES:
            sides.pop()
            for predicate in filter(wanted, self._predicates[entity]):
                for row in reversed(self.topics[entity, predicate][-_MANY_VALUES:]):
                    if (claim := self._records[row].claim) and claim.states:
                        yield Edge(row, predicate, name_key(claim.value or ""), True)
        for outgoing, adjacent in reversed(sides):
            for other in reversed(list(adjacent)):
                for row, data in adjacent[other].items():
                    yield Edge(int(row), data["topic"], other, outgoing)

    def names_like(self, name: str, slack: int = 1) -> list[str]:
        """The keys of `by_words` that are about as long as a name."""
        lengths = range(len(name) - slack, len(name) + slack + 1)
        return [known for length in lengths for known in self._by_length.get(length, ())]

    def terms_of_node(self, node: str) -> tuple[str, ...]:
        """The terms of an entity's name."""
        return self._terms[node]

    def terms_of_predicate(self, predicate: str) -> tuple[str, ...]:
        """The terms by which a question may ask for a predicate."""
        if predicate not in self._asked_by:
            words = f"{predicate} {predicate_words(predicate)}"
            self._asked_by[predicate] = tuple(count_terms(words)[0])
        return self._asked_by[predicate]

    def _node(self, name: str) -> str:
        node = name_key(name)
        if node not in self._terms:
            self._terms[node] = tuple(count_terms(name)[0])
            if 0 < len(words := split_words(name)) <= _LONGEST_NAME:
                spelt = " ".join(words)
                if spelt not in self.by_words:
                    self._by_length[len(spelt)].append(spelt)
                self.by_words[spelt].append(node)
                for identifier in find_identifiers(name):
                    spelling = name[identifier.start : identifier.end]
                    for key in {identifier.key, exact_key(identifier.key, spelling)}:
                        self.by_identifier[key].append(node)
        return node


class Validity:
    """A fact's row holds from `start` until `end`; a row that only repeats a claim never does."""

    def __init__(self, records: list[Record], facts: FactIndex) -> None:
        self._records = records
        self._facts = facts
        self.start = Column()
        self.end = Column()
        self.windows: dict[Topic, list[Window]] = {}
        self.window_of: dict[int, Window] = {}
        self.pinned: set[int] = set()

    def grow(self) -> None:
        """Make room for new records. Any but a fact holds for ever."""
        new = self._records[len(self.start.values) :]
        self.start.extend([FOREVER if record.claim else -FOREVER for record in new])
        self.end.extend(np.full(len(new), FOREVER))

    def forget(self, row: int) -> None:
        """A claim was erased."""
        self.grow()
        self.start.values[row] = FOREVER
        self.window_of.pop(row, None)

    def settle(self, topics: Iterable[Topic], withdrawn: set[int]) -> None:
        """Work these topics out again."""
        for topic in sorted(topics):
            rows = self._facts.topics.get(topic, [])
            self.start.values[rows] = FOREVER
            self.pinned.difference_update(rows)
            for row in rows:
                self.window_of.pop(row, None)
            in_log_order = sorted(rows, key=lambda row: self._records[row][:2])
            claims = ((r, self._records[r].claim) for r in in_log_order if r not in withdrawn)
            self.windows[topic] = windows((row, claim) for row, claim in claims if claim)
            for window in self.windows[topic]:
                self.window_of.update(dict.fromkeys(window.rows, window))
                if window.start < window.end:
                    leader = window.rows[0]
                    self.start.values[leader], self.end.values[leader] = window.start, window.end
                    if window.pinned:
                        self.pinned.add(leader)
