"""Gather the rows worth scoring: by words, by meaning, by date, by identifier and by the graph."""

from dataclasses import dataclass

import numpy as np

from everwhen.index.chroma_job import ChromaJob
from everwhen.index.columns import Bools, Ints
from everwhen.index.encoding import Floats, QuestionEncoding
from everwhen.index.scope_index import NO_ROW, ScopeIndex
from everwhen.index.vector_table import VectorTable
from everwhen.model.times import DAY
from everwhen.recall.terms import TYPO_SHARE, Term

BY_WORDS = 150
BY_MEANING = 60
BY_DATE = 30
WITH_NEIGHBOURS = 60
# Up to this many vectors an exact scan is faster than asking Chroma, and misses nothing.
EXACT_SCAN = 4000
SATURATION, LENGTH_SHARE = 1.2, 0.6  # BM25's k1 and b.
TOLD_WITHIN = 7 * DAY  # People tell of a thing up to about this long after it.


@dataclass(frozen=True)
class Meaning:
    """A question's encoding, and the scope's vectors to compare it with."""

    question: QuestionEncoding
    table: VectorTable
    zero: float  # The cosine that this embedder gives to unrelated texts.
    chroma: ChromaJob | None


def saturate(counts: Floats, lengths: Floats, usual: float) -> Floats:
    """BM25's worth of a term's count: one for a single use in a text of the usual length."""
    damping = SATURATION * (1 - LENGTH_SHARE + LENGTH_SHARE * lengths / max(usual, 1))
    worth: Floats = counts * (SATURATION + 1) / (counts + damping)
    return worth


def trust(term: Term) -> float:
    """What a match of this term is worth."""
    return term.weight * (TYPO_SHARE if term.is_typo else 1)


def in_periods(index: ScopeIndex, periods: list[tuple[int, int]], rows: Ints | slice) -> Bools:
    """Which rows were said in, or just after, one of these periods."""
    at = index.at.values[rows]
    found = np.zeros(len(at), bool)
    for start, end in periods:
        found |= (at >= start) & (at < end + min(TOLD_WITHIN, max(end - start, DAY)))
    return found


def gather(
    index: ScopeIndex,
    visible: Bools,
    terms: list[Term],
    periods: list[tuple[int, int]],
    meaning: Meaning | None,
    narrowed: bool,
    named: Ints,
    wanted: int,
) -> Ints:
    """The candidate rows, in order. `named` are those that an identifier or the graph gave."""
    scores = np.zeros(len(index), np.float32)
    for term in terms:
        worth = saturate(
            term.counts, index.length.values[term.rows], index.total_length / len(index)
        )
        scores[term.rows] += trust(term) * worth
    matching = np.flatnonzero((scores > 0) & visible)
    lists = [_best(matching, scores[matching], max(BY_WORDS, wanted))]
    if meaning is not None:
        lists.append(_nearest(index, visible, meaning, narrowed, max(BY_MEANING, wanted)))
    leading = np.concatenate([rows[:WITH_NEIGHBOURS] for rows in lists])
    lists += [index.before.values[leading], after := index.after.values[leading]]
    lists.append(index.after.values[after[after != NO_ROW]])
    if periods:
        dated = np.flatnonzero(in_periods(index, periods, slice(None)) & visible)
        lists.append(_best(dated, scores[dated], BY_DATE))
        if meaning is not None and len(dated) <= EXACT_SCAN:
            slots = meaning.table.slots(dated)
            lists.append(_scan(meaning, slots[slots >= 0], BY_DATE))
    named = named[visible[named]]
    lists.append(_best(named, scores[named], max(BY_WORDS, wanted)))
    rows = np.unique(np.concatenate(lists))
    rows = rows[rows != NO_ROW]
    found: Ints = rows[visible[rows]]
    return found


def _best(rows: Ints, scores: Floats, count: int) -> Ints:
    """The rows with the highest scores, best first, and of equals the newest."""
    if len(rows) > count:
        kept = scores >= np.partition(scores, -count)[-count]
        rows, scores = rows[kept], scores[kept]
    best: Ints = rows[np.lexsort((rows, scores))[: -count - 1 : -1]]
    return best


def _nearest(
    index: ScopeIndex, visible: Bools, meaning: Meaning, narrowed: bool, count: int
) -> Ints:
    table, slots = meaning.table, np.empty(0, np.int64)
    unindexed = 0
    if len(table) > EXACT_SCAN and not narrowed and meaning.chroma is not None:
        ids, through = meaning.chroma.nearest(index.scope, meaning.question.vector, 2 * count)
        unindexed = int(np.searchsorted(table.seq.values, through, "right"))
        slots = table.find(ids)
        slots = slots[slots < unindexed]
    slots = np.concatenate([slots, np.arange(unindexed, len(table))])
    return _scan(meaning, slots[visible[table.row.values[slots]]], count)


def _scan(meaning: Meaning, slots: Ints, count: int) -> Ints:
    cosines = meaning.table.cosines(meaning.question.vector, slots)
    return _best(meaning.table.row.values[slots], cosines, count)
