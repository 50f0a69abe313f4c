"""Look a question's words up in a scope: their terms, their rarity and the rows that hold them."""

import math
from dataclasses import dataclass

import numpy as np

from everwhen.index.columns import Ints
from everwhen.index.embedding.encoding import Floats
from everwhen.index.scope.scope_index import ScopeIndex
from everwhen.recall.query.question import Question
from everwhen.text.english.decisions import DECISION_WORDS
from everwhen.text.english.questions import ASKING
from everwhen.text.words import term_of

_MOST_TERMS = 24
# Imagined further records that hold no asked word, so that rarity means something to a new user.
_BACKGROUND = 30
TYPO_SHARE = 0.6
ASKING_SHARE = 0.35
DATE_SHARE = 0.35

_ASKING = frozenset(map(term_of, ASKING))


@dataclass(frozen=True)
class Term:
    """One asked word. `weight` is its rarity, lowered if it only shapes the question."""

    word: str
    stems: tuple[str, ...]
    weight: float
    rows: Ints
    counts: Floats
    is_typo: bool


def find_terms(question: Question, index: ScopeIndex) -> list[Term]:
    """The question's distinct terms, those that the scope lacks included."""
    terms: dict[str, Term] = {}
    for word in dict.fromkeys(question.words):
        stem = term_of(word, question.language)
        if stem and stem not in terms:
            terms[stem] = _term(word, stem, question, index)
    by_use = sorted(terms.values(), key=lambda term: (not len(term.rows), -term.weight))
    return by_use[:_MOST_TERMS]


def rarity(records: int, holding: int) -> float:
    """BM25's inverse document frequency."""
    return math.log(1 + (records + _BACKGROUND - holding + 0.5) / (holding + 0.5))


def _term(word: str, stem: str, question: Question, index: ScopeIndex) -> Term:
    # A short text's language is a guess, so the word is tried in each that the scope has.
    guesses = {stem, *(term_of(word, language) for language in index.languages)}
    stems = sorted(guess for guess in guesses if guess in index.words)
    if not question.is_english:  # Their stemmers often cut two forms of a word differently.
        stems = sorted({*stems, *index.words.kin(stem)})
    is_typo = not stems and stem not in _ASKING
    if is_typo:
        stems = index.words.near(stem) or index.words.near(word) or index.words.kin(stem)
    rows, counts = _postings(stems, index)
    weight = rarity(index.size, len(rows))
    if stem in _ASKING or (question.asks_decision and word in DECISION_WORDS):
        weight *= ASKING_SHARE
    elif word in question.date_words:
        weight *= DATE_SHARE
    return Term(word, (stem, *stems), weight, rows, counts, is_typo and bool(stems))


def _postings(stems: list[str], index: ScopeIndex) -> tuple[Ints, Floats]:
    if len(stems) < 2:
        return index.words.postings(stems[0] if stems else "")
    rows, counts = map(np.concatenate, zip(*map(index.words.postings, stems), strict=True))
    order = np.argsort(rows, kind="stable")  # Sorted runs, which this only has to merge.
    starts = np.flatnonzero(np.diff(rows[order], prepend=-1))
    return rows[order][starts], np.add.reduceat(counts[order], starts)
