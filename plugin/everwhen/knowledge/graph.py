"""The entities of one scope and the facts between them, as a question looks them up."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from everwhen.index.columns import Bools, Ints
from everwhen.knowledge.account import Account
from everwhen.knowledge.table import StatementTable, hashed
from everwhen.text.words import name_key, predicate_key, split_words

_LONGEST_NAME = 6  # Words. A longer value is a description, which no question will spell out.
_MOST_MENTIONED = 8  # Times as many, since most facts hold a word for their own predicate.


class Edge(NamedTuple):
    """A fact, seen from one of its ends. `other` is the name at its other end."""

    number: int
    predicate: str
    other: str
    outgoing: bool


class Spellings:
    """Every subject and value that a table has had, by its words."""

    def __init__(self, table: StatementTable) -> None:
        self._table = table
        self._blocks_read = 0
        self._names: defaultdict[str, list[str]] = defaultdict(list)
        self._by_length: defaultdict[int, list[str]] = defaultdict(list)

    def names(self, words: str) -> list[str]:
        """The names that have these words."""
        self._catch_up()
        return self._names.get(words, [])

    def like(self, words: str, slack: int) -> list[str]:
        """The words of the names that are about as long."""
        self._catch_up()
        lengths = range(len(words) - slack, len(words) + slack + 1)
        return [known for length in lengths for known in self._by_length.get(length, ())]

    def _catch_up(self) -> None:
        for block in self._table.blocks[self._blocks_read :]:
            for name in {*block.column("subject").values, *block.column("value").values}:
                if 0 < len(words := split_words(name)) <= _LONGEST_NAME:
                    alike = self._names[spelt := " ".join(words)]
                    if not alike:
                        self._by_length[len(spelt)].append(spelt)
                    if name not in alike:
                        alike.append(name)
            self._blocks_read += 1


class Graph:
    """Each fact is an edge from its subject to its value. A node is a name's key."""

    def __init__(self, account: Account, spellings: Spellings) -> None:
        self._account = account
        self._spellings = spellings
        self._is_edge: Bools = account.is_valid & (account.keys.gives_value > 0)

    def __bool__(self) -> bool:
        return bool(self._is_edge.any())

    def __contains__(self, node: str) -> bool:
        keys, wanted = self._account.keys, hashed(node)
        return bool((self._is_edge & ((keys.subject == wanted) | (keys.value == wanted))).any())

    def nodes(self, words: str) -> list[str]:
        """The nodes whose names have these words."""
        return sorted(filter(self.__contains__, set(map(name_key, self._spellings.names(words)))))

    def spellings_like(self, words: str, slack: int = 1) -> list[str]:
        """The words of names that are about as long. `nodes` says which are still in use."""
        return self._spellings.like(words, slack)

    def facts_at(self, node: str, among: Bools) -> Ints:
        """Those of some facts that have a node at either end, the newest first."""
        keys, wanted = self._account.keys, hashed(node)
        numbers = np.flatnonzero(among & ((keys.subject == wanted) | (keys.value == wanted)))
        newest: Ints = numbers[np.lexsort((keys.seq[numbers], keys.said[numbers]))[::-1]]
        return newest

    def narrowed(
        self, numbers: Ints, is_asked: Callable[[str], object], mentioned: Bools, most: int
    ) -> Ints:
        """Of many facts, the first few of each asked predicate, and of those that are mentioned."""
        predicates, kept = self._account.keys.predicate[numbers], np.zeros(len(numbers), bool)
        is_mentioned = mentioned[numbers]
        for predicate, place in zip(*np.unique(predicates, return_index=True), strict=True):
            is_its = predicates == predicate
            kept[np.flatnonzero(is_its & is_mentioned)[: _MOST_MENTIONED * most]] = True
            if is_asked(predicate_key(self._account[int(numbers[place])].predicate)):
                kept[np.flatnonzero(is_its)[:most]] = True
        narrowed: Ints = numbers[kept]
        return narrowed

    def edges(self, node: str, numbers: Ints) -> Iterator[Edge]:
        """Some facts at a node, as seen from it."""
        for number in numbers.tolist():
            fact = self._account[number]
            subject, value = name_key(fact.subject), name_key(fact.value)
            other = value if subject == node else subject
            yield Edge(number, predicate_key(fact.predicate), other, subject == node)
