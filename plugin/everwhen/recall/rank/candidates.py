"""Gather the rows worth scoring: by words, by meaning, by date, by identifier and by the graph."""

import numpy as np
import numpy.ma  # np.unique would load it during a recall, and a fork then would hang the child.

from everwhen.index.analysis.records import UNDATED
from everwhen.index.columns import Bools, Ints
from everwhen.index.embedding.encoding import Floats
from everwhen.index.scope.scope_index import NO_ROW, ScopeIndex
from everwhen.index.vectors.vector_table import EXACT_SCAN, ExactScan
from everwhen.model.times import DAY, FOREVER
from everwhen.recall.query.search import Meaning, Search
from everwhen.text.english.remarks import DECIDES, HEDGES

BY_WORDS = 150
BY_MEANING = 60
BY_DATE = 30
WITH_NEIGHBOURS = 60
SATURATION, LENGTH_SHARE = 1.2, 0.6  # BM25's k1 and b.
TOLD_WITHIN = 7 * DAY  # People tell of a thing up to about this long after it.


def saturate(counts: Floats, lengths: Floats, usual: float) -> Floats:
    """BM25's worth of a term's count: one for a single use in a text of the usual length."""
    damping = SATURATION * (1 - LENGTH_SHARE + LENGTH_SHARE * lengths / max(usual, 1))
    worth: Floats = counts * (SATURATION + 1) / (counts + damping)
    return worth


def in_periods(index: ScopeIndex, periods: list[tuple[int, int]], rows: Ints | slice) -> Bools:
    """Which rows were said in, or just after, one of these periods."""
    at = np.where(index.flags.values[rows] & UNDATED, -FOREVER, index.at.values[rows])
    found = np.zeros(len(at), bool)
    for start, end in periods:
        found |= (at >= max(start, 1 - FOREVER)) & (
            at < end + min(TOLD_WITHIN, max(end - start, DAY))
        )
    return found


def gather(search: Search, wanted: int = 0) -> Ints:
    """The candidate rows, in order. `wanted` asks for more than is usual."""
    index, visible, meaning = search.view.index, search.view.visible, search.meaning
    scores = np.zeros(len(index), np.float32)
    usual = index.usual_length
    for term, trust in zip(search.terms, search.trusts, strict=True):
        scores[term.rows] += trust * saturate(term.counts, index.length.values[term.rows], usual)
    matching = np.flatnonzero((scores > 0) & visible)
    lists = [_best(matching, scores[matching], max(BY_WORDS, wanted))]
    if meaning is not None:
        lists.append(_nearest(search, meaning, max(BY_MEANING, wanted)))
    leading = np.concatenate([rows[:WITH_NEIGHBOURS] for rows in lists])
    lists += [index.before.values[leading], after := index.after.values[leading]]
    lists.append(index.after.values[after[after != NO_ROW]])
    if search.question.asks_decision:
        lists.append(_statements_in(index, index.thread.values[leading]))
    if search.is_recap:
        lists.append(np.flatnonzero(visible)[-BY_DATE:])
    if periods := search.question.periods:
        dated = np.flatnonzero(in_periods(index, periods, slice(None)) & visible)
        lists.append(_best(dated, scores[dated], BY_DATE))
        if meaning is not None and len(dated) <= EXACT_SCAN:
            slots = meaning.table.slots(dated)
            lists.append(_scan(meaning, slots[slots >= 0], BY_DATE))
    for named in filter(None, (list(search.reached), *search.anchors.known.values())):
        seen = np.array(named)[visible[named]]
        lists.append(_best(seen, scores[seen], max(BY_WORDS, wanted)))
    rows = np.unique(np.concatenate(lists))
    rows = rows[rows != NO_ROW]
    found: Ints = rows[visible[rows]]
    return found


def _statements_in(index: ScopeIndex, threads: Ints) -> Ints:
    """The turns of these sessions that may settle something, though they hold no asked word."""
    rows = np.flatnonzero(np.isin(index.thread.values, threads, kind="table"))
    rows = rows[index.labels["role"].is_any(["user"], rows)]
    flags = index.flags.values[rows]
    return _best(rows, (2 * (flags & DECIDES > 0) + (flags & HEDGES == 0)).astype("f4"), BY_WORDS)


def _best(rows: Ints, scores: Floats, count: int) -> Ints:
    """The rows with the highest scores, best first, and of equals the newest."""
    if len(rows) > count:
        kept = scores >= np.partition(scores, -count)[-count]
        rows, scores = rows[kept], scores[kept]
    best: Ints = rows[np.lexsort((rows, scores))[: -count - 1 : -1]]
    return best


def _nearest(search: Search, meaning: Meaning, count: int) -> Ints:
    view, table = search.view, meaning.table
    vectors = meaning.index if len(table) > EXACT_SCAN and not view.is_narrowed else ExactScan()
    slots = vectors.slots_near(view.index.scope, table, meaning.question.vector, 2 * count)
    return _scan(meaning, slots[view.visible[table.row.values[slots]]], count)


def _scan(meaning: Meaning, slots: Ints, count: int) -> Ints:
    cosines = meaning.table.cosines(meaning.question.vector, slots)
    return _best(meaning.table.row.values[slots], cosines, count)
