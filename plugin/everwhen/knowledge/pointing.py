"""Guess what a request to forget, or not to mention, points to. To hide too much costs least."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from everwhen.index.columns import Bools
from everwhen.index.scope.scope_index import NO_ROW, ScopeIndex
from everwhen.knowledge.repeats import Texts, holders, replies_in_turn
from everwhen.model.events import NOTE
from everwhen.model.times import PAUSE
from everwhen.reading.statement import Statement
from everwhen.reading.telling import telling_terms
from everwhen.text.english.privacy import ASKING, EVERYTHING, POINTS_BACK, THIS_CHAT, told_part

_ANY_WORD = 0.25  # The least that a word of the request itself counts for.
_BESIDE_IT = 0.7  # The share for a word around the request, or in a reply.
_A_MATCH, _AS_GOOD = 0.25, 0.6  # The least score, and the least share of the best one.
_TELLS_SOMETHING = 1.2  # The weight of the words of a turn that may be what "that" is.
_TURNS_BACK = 3
_SURE, _RARE = 0.9, 0.8  # Only a sure request for a rare word hides more than a few messages.
_A_FEW = 4


class Pointed(NamedTuple):
    """Messages' rows, and the terms that name the matter. If `is_whole`, all in them is meant."""

    rows: list[int]
    terms: frozenset[str] = frozenset()
    is_whole: bool = True


def pointed_at(
    index: ScopeIndex, request: Statement, row: int, texts: Texts, states: bool
) -> Pointed:
    """`row` is its own message, which is never among the result. That `states` something or not."""
    earlier = _said_before(index, row)
    if EVERYTHING.search(request.text) and request.sureness >= _SURE:
        return Pointed(np.flatnonzero(earlier).tolist())
    sitting = _sitting(index, row, earlier)
    if THIS_CHAT.search(request.text) and not _subject(request.value).keys() - {"happen"}:
        return Pointed(sitting)
    replies = list(replies_in_turn(index, row))[-1:]
    read = texts([row, *replies, *sitting[:_TURNS_BACK]])
    lead_in = read.get(row, "")[: request.text_start + len(request.text)]
    named = {term: max(weight, _ANY_WORD) for term, weight in _subject(request.value).items()}
    around = _subject(
        "\n".join([told_part(lead_in), *(read.get(one, "")[:300] for one in replies)])
    )
    weights = {term: _BESIDE_IT * weight for term, weight in around.items()} | named
    rows, matched = _matching(index, weights, earlier)
    if request.sureness < _SURE or max(map(weights.__getitem__, matched), default=0) < _RARE:
        rows = sorted(rows, key=index.at.values.__getitem__)[-_A_FEW:]
    naming = sum(named[term] for term in matched & named.keys())
    if naming >= (_TELLS_SOMETHING / 2 if POINTS_BACK.search(request.value) else _ANY_WORD):
        return Pointed(rows, matched, is_whole=False)
    own = _subject(told_part(read.get(row, "").replace(request.value, "")))
    agreed = _subject(" ".join(read.get(one, "")[:300] for one in replies))
    if states or sum(own[term] for term in own.keys() & agreed.keys()) >= _TELLS_SOMETHING / 2:
        return Pointed(rows, matched)  # It tells the thing itself, and then takes it back.
    is_found = set(rows) & set(sitting) and sum(map(weights.__getitem__, matched)) > _BESIDE_IT / 2
    for turn in () if is_found and not naming else sitting[:_TURNS_BACK]:
        rows.append(turn)
        if _weight(told_part(read.get(turn, ""))) >= _TELLS_SOMETHING:
            break
    return Pointed(rows, matched.union(named))


def _subject(text: str) -> dict[str, float]:
    return {term: weight for term, weight in telling_terms(text).items() if term not in ASKING}


def _weight(text: str) -> float:
    return sum(max(weight, _ANY_WORD) for weight in _subject(text).values())


def _said_before(index: ScopeIndex, row: int) -> Bools:
    """The speaker's own earlier messages, and the assistant's notes."""
    at, labels = index.at.values, index.labels
    is_own = labels["role"].is_any(["user"]) & labels["speaker"].is_any(
        [index.records[row].speaker]
    )
    is_own |= labels["metadata"].is_any(
        [one for one in labels["metadata"].codes if NOTE in str(one)]
    )
    is_earlier = (at < at[row]) | ((at == at[row]) & (index.seq.values < index.seq.values[row]))
    earlier: Bools = is_own & is_earlier & labels["kind"].is_any(["message"]) & index.current.values
    return earlier


def _sitting(index: ScopeIndex, row: int, earlier: Bools) -> list[int]:
    """The speaker's turns before a row in its conversation, the latest first."""
    session, at = index.records[row].session, index.at.values
    near = (
        earlier & index.labels["session"].is_any([session]) & index.labels["role"].is_any(["user"])
    )
    rows = np.flatnonzero(near if session else near & (at > at[row] - PAUSE))
    return list(rows[np.lexsort((rows, at[rows]))][::-1].tolist())


def _matching(
    index: ScopeIndex, weights: dict[str, float], earlier: Bools
) -> tuple[list[int], frozenset[str]]:
    """The messages that have the most of some terms, and those terms.

    A fact that was read in a message counts as its words do, and the reply to it for less.
    """
    held: defaultdict[int, dict[str, float]] = defaultdict(dict)
    for term, weight in weights.items():
        rows = holders(index, term)
        answered = index.before.values[rows[index.labels["role"].is_any(["assistant"], rows)]]
        for found, share in ((answered, _BESIDE_IT), (index.rows_at(index.seq.values[rows]), 1)):
            for row in found[(found != NO_ROW) & earlier[found]].tolist():
                held[row][term] = weight * share
    scores = {row: sum(terms.values()) for row, terms in held.items()}
    least = max(_A_MATCH, _AS_GOOD * max(scores.values(), default=0))
    best = sorted(row for row, score in scores.items() if score >= least)
    return best, frozenset(term for row in best for term in held[row])
