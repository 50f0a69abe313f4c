"""Tie a question to the identifiers, entities and speakers that it names in a scope."""

from dataclasses import dataclass, field
from functools import cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

from everwhen.index.anchors import are_neighbours
from everwhen.index.scope_index import ScopeIndex
from everwhen.recall.question import Question
from everwhen.recall.terms import Term
from everwhen.text.identifiers import key_of
from everwhen.text.words import split_words, term_of

_LONGEST_RUN = 6  # Words that may spell one identifier or name.


@dataclass
class Anchors:
    """`known` maps each asked identifier to the rows that hold it; `unknown` has the others."""

    known: dict[str, list[int]] = field(default_factory=dict)
    unknown: list[str] = field(default_factory=list)
    keys: set[str] = field(default_factory=set)
    firm: bool = False
    words: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        self._resembles = cache(self._resembles_uncached)

    def is_rival(self, held: tuple[str, ...]) -> bool:
        """Whether a record with these identifiers is about a neighbour of an asked one."""
        return self.keys.isdisjoint(held) and any(map(self._resembles, held))

    def _resembles_uncached(self, key: str) -> bool:
        return any(are_neighbours(asked, key) for asked in (*self.keys, *self.unknown))


def find_anchors(question: Question, index: ScopeIndex) -> Anchors:
    """Resolve the identifiers as written, then any that are spelt out in separate words."""
    anchors = Anchors()
    for found in question.identifiers:
        words = split_words(question.text[found.start : found.end])
        if keys := index.anchors.resolve(found.key):
            _note(anchors, index, keys, words, found.firm)
        elif found.firm or (index.anchors.knows_family(found.key) and _is_serial(found.key)):
            anchors.unknown.append(found.key)
            anchors.words.update(words)
    start = 0
    while start < len(question.words):
        start += _spelt_out(question.words[start : start + _LONGEST_RUN], anchors, index)
    return anchors


def find_speakers(question: Question, terms: list[Term], index: ScopeIndex) -> list[str]:
    """The speakers that the question names, in order, by any word of their name or a typo of it."""
    names = {name: split_words(name) for name in index.labels["speaker"].codes if name}
    meant = {stem: term.word for term in terms if term.is_typo for stem in term.stems}
    asked = {word: place for place, word in reversed(list(enumerate(question.words)))}
    matched = {
        name: {
            word
            for part in parts
            if (word := meant.get(term_of(part), part)) in asked and term_of(word)
        }
        for name, parts in names.items()
    }
    # "Ana Silva" names her, and not Ana Costa as well.
    named = [
        n for n, words in matched.items() if words and not any(words < o for o in matched.values())
    ]
    return sorted(named, key=lambda name: min(asked[word] for word in matched[name]))


def find_entities(
    question: Question, terms: list[Term], anchors: Anchors, index: ScopeIndex
) -> tuple[set[str], set[str]]:
    """The graph's entities that the question names, longest name first, and the words used up."""
    facts = index.facts
    if not facts.topics:
        return set(), set()
    graph = facts.graph
    entities = {node for key in anchors.keys for node in facts.by_identifier.get(key, ())}
    used = set(anchors.words)
    unknown = {term.word for term in terms if term.is_typo or not len(term.rows)}
    for size in range(_LONGEST_RUN, 0, -1):
        for start in range(len(question.words) - size + 1):
            run = question.words[start : start + size]
            if used.isdisjoint(run) and any(map(term_of, run)):
                name = " ".join(run)
                if name not in facts.by_words and size <= 3 and not unknown.isdisjoint(run):
                    name = _closest(name, index)
                if nodes := facts.by_words.get(name):
                    exact = [node for node in nodes if node in question.text.casefold()]
                    entities.update(exact or nodes)
                    used.update(run)
    if question.first_person and "user" in graph:
        entities.add("user")
    return entities, used


def _closest(name: str, index: ScopeIndex) -> str:
    """The one known name that is a typo away, if there is exactly one."""
    if len(name) < 4 or any(map(str.isdigit, name)):
        return name
    close = process.extract(name, index.facts.by_words.keys(), scorer=OSA.distance, score_cutoff=1)
    return close[0][0] if len(close) == 1 else name


def _is_serial(key: str) -> bool:
    return len(key.partition("|")[2]) > 2


def _spelt_out(words: list[str], anchors: Anchors, index: ScopeIndex) -> int:
    """Match the longest run that starts here, such as "get user by id". Return its length."""
    if not term_of(words[0]) or words[0].isdigit():
        return 1
    for size in range(len(words), 0, -1):
        run = words[:size]
        key = key_of(" ".join(run))
        letters, _, digits = key.partition("|")
        specific = _is_serial(key) or (size > 2 and len(letters) > 9) or (not digits and size == 1)
        if key in index.anchors.holders and specific and len(letters + digits) > 4:
            if key not in anchors.keys and not anchors.words.issuperset(run):
                _note(anchors, index, [key], run, firm=bool(digits) or size > 2)
            return size
    return 1


def _note(
    anchors: Anchors, index: ScopeIndex, keys: list[str], words: list[str], firm: bool
) -> None:
    rows = [row for key in keys for row in index.anchors.holders[key]]
    letters, _, digits = keys[0].partition("|")
    # Written in one piece and in lower case, it is not seen as an identifier, only as a word.
    rows += index.words.postings(term_of(letters + digits.replace(".", "")))[0].tolist()
    anchors.known[keys[0]] = sorted(set(rows))
    anchors.keys.update(keys)
    anchors.words.update(words)
    anchors.firm |= firm
