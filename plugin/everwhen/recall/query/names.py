"""Find the speakers and the entities that a question names, allowing for a typo."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from everwhen.index.columns import Bools
from everwhen.index.scope.scope_index import ScopeIndex
from everwhen.knowledge.graph import Graph
from everwhen.recall.query.anchors import Anchors
from everwhen.recall.query.question import Question
from everwhen.recall.query.terms import Term
from everwhen.recall.query.view import View
from everwhen.text.identifiers import find_identifiers
from everwhen.text.keys import exact_key
from everwhen.text.words import name_key, split_words, term_of

_LONGEST_NAME = 6


class Entities(NamedTuple):
    """Nodes of the graph, and the words that named them. "I" names the node "user"."""

    nodes: set[str]
    words: set[str]


def find_speakers(question: Question, terms: list[Term], index: ScopeIndex) -> list[str]:
    """The speakers that the question names, in order, by any word of their name."""
    speakers = [name for name in index.labels["speaker"].codes if name]
    if not speakers:
        return []
    asked = {word: place for place, word in reversed(list(enumerate(question.words)))}
    typed_as = {stem: term.word for term in terms if term.is_typo for stem in term.stems}
    matched = {}
    for name in speakers:
        parts = [typed_as.get(term_of(part), part) for part in split_words(name)]
        found = {part for part in parts if part in asked and _may_be_a_name(part, question)}
        if len(parts) == 2 and len(found) == 1:  # "Ana Pereira" is not Ana Silva.
            found = set() if _names_another(question, parts, terms) else found
        if found:
            matched[name] = found
    # "Ana Silva" names her, and not Ana Costa as well.
    named = [name for name in matched if not any(matched[name] < o for o in matched.values())]
    return sorted(named, key=lambda name: min(asked[word] for word in matched[name]))


def find_entities(question: Question, terms: list[Term], anchors: Anchors, view: View) -> Entities:
    """The graph's entities that the question names. A longer name takes its words first."""
    if not (graph := view.graph):
        return Entities(set(), set())
    nodes = set(_identified(anchors, view))
    used = set(anchors.words)
    unknown = {term.word for term in terms if term.is_typo or not len(term.rows)}
    words = question.words
    starts = [n for n, word in enumerate(words) if _may_be_a_name(word, question) or word == "the"]
    for size in range(_LONGEST_NAME, 0, -1):
        for start in starts:
            run = words[start : start + size]
            if len(run) == size and used.isdisjoint(run):
                name = " ".join(run)
                if size <= 3 and not unknown.isdisjoint(run) and not graph.nodes(name):
                    name = _closest(name, graph)
                if alike := graph.nodes(name):
                    nodes.update([one for one in alike if one in question.text.casefold()] or alike)
                    used.update(run)
    if question.first_person and "user" in graph:
        nodes.add("user")
    return Entities(nodes, used)


def plain_names(question: Question, terms: list[Term]) -> list[str]:
    """The question's capitalised names that are no typos, whether or not they are entities."""
    typos = {term.word for term in terms if term.is_typo}
    return [name for name in question.names if typos.isdisjoint(name.split())]


def namesakes(names: Iterable[str], rows: list[int], view: View) -> Bools:
    """Which rows name someone with a similar name, and not the one that was asked about."""
    index = view.index

    def holding(name: str) -> Bools:
        stems = [*filter(None, map(term_of, name.split()))] or [""]
        held: Bools = np.all([np.isin(rows, index.words.postings(s)[0]) for s in stems], axis=0)
        return held

    asked = [name for name in (" ".join(split_words(one)) for one in names) if name != "user"]
    speakers = [" ".join(split_words(name)) for name in index.labels["speaker"].codes if name]
    found = np.zeros(len(rows), bool)
    for name in (one for one in asked if one.replace(" ", "").isalpha()):
        for other in _alike(name, speakers, view.graph).difference(asked):
            found |= holding(other)
    for name in asked if found.any() else ():
        found &= ~holding(name)
    return found


def _alike(name: str, speakers: list[str], graph: Graph) -> set[str]:
    """The speakers and entities that are a typo away from a name, or share one of its two words."""
    words = name.split()
    known = [*graph.spellings_like(name, slack=8 if len(words) == 2 else 1), *speakers]
    close = process.extract(name, known, scorer=OSA.distance, score_cutoff=1, limit=None)
    alike = {other for other, _, _ in close}
    if len(words) == 2:
        alike.update(other for other in known if _share_a_half(words, other.split()))
    return {other for other in alike if other in speakers or graph.nodes(other)}


def _identified(anchors: Anchors, view: View) -> Iterator[str]:
    """The subjects and values that hold an asked identifier."""
    rows = {row for key in anchors.keys for row in view.index.identifiers.holders.get(key, ())}
    facts = filter(None, map(view.fact, rows))
    for name in {name for fact in facts for name in (fact.subject, fact.value)}:
        for found in find_identifiers(name) if len(split_words(name)) <= _LONGEST_NAME else ():
            keys = {found.key, exact_key(found.key, name[found.start : found.end])}
            if keys & anchors.keys and name_key(name) in view.graph:
                yield name_key(name)


def _may_be_a_name(word: str, question: Question) -> bool:
    """A common word, such as "will", is a name only where it has a capital."""
    return bool(term_of(word)) or any(word in name.split() for name in question.names)


def _names_another(question: Question, name: list[str], terms: list[Term]) -> bool:
    """Whether the question has one half of a two-word name, with another other half."""
    pairs = (one.split() for one in plain_names(question, terms))
    return any(len(pair) == 2 and _share_a_half(pair, name) for pair in pairs)


def _share_a_half(ours: list[str], theirs: list[str]) -> bool:
    return len(ours) == len(theirs) == 2 and (ours[0] == theirs[0] or ours[1] == theirs[1])


def _closest(name: str, graph: Graph) -> str:
    """The one known name that is a typo away, if there is exactly one."""
    if len(name) < 3 or any(map(str.isdigit, name)):
        return name
    near = process.extract(name, graph.spellings_like(name), scorer=OSA.distance, score_cutoff=1)
    close = [words for words, _, _ in near if graph.nodes(words)]
    return close[0] if len(close) == 1 and len(close[0]) > 3 else name
