"""Choose which ranked candidates deserve a place in a context."""

import numpy as np

from everwhen.index.scope_index import NO_ROW
from everwhen.recall.ranking import Ranking, Scored
from everwhen.recall.rules import ANSWERED
from everwhen.recall.search import Search
from everwhen.text.cues import ASKS, HEDGES

CONSIDERED = 40
MARGIN = 9.0  # Scores are log-odds: this far below the best, a passage is very unlikely.
_MOST_UNASKED = 8  # Facts about a named thing that the question's words don't point to.
_SHORT = 12  # Terms. "Yes, the blue one" means nothing without the turn before it.
_OTHER_PART = 0.6


def select(ranking: Ranking) -> list[list[Scored]]:
    """Groups of rows, best first. A group is a hit and what is needed to understand it."""
    search = ranking.evidence.search
    by_row = {one.row: one for one in ranking.scored}
    scored = [one for one in ranking.scored if not _is_rival(search, one.row)]
    facts = _facts(search, scored)
    others = [one for one in scored if one.row not in search.reached or _is_about_user(search, one)]
    if search.anchors.firm:
        others = _anchored(search, others, facts)
    else:
        others = _near_the_best(others)
    chosen = {one.row for one in (*facts, *others)}
    return [
        [one, *(by_row.get(row) or Scored(row, one.score) for row in _needed(search, one.row))]
        for one in scored
        if one.row in chosen
    ]


def _near_the_best(scored: list[Scored]) -> list[Scored]:
    """By similarity alone: a rule that lifts one hit says nothing against the others."""
    plain = [one.score - one.signals.get("graph", 0) for one in scored]
    return [one for one, score in zip(scored, plain, strict=True) if score >= max(plain) - MARGIN]


def _is_about_user(search: Search, one: Scored) -> bool:
    return search.view.index.records[one.row].role is not None and not search.anchors.firm


def _facts(search: Search, scored: list[Scored]) -> list[Scored]:
    """The facts that answer the question if there are any, else those around what it names."""
    reached = [(one, search.reached[one.row]) for one in scored if one.row in search.reached]
    best = max((reach.explains for _, reach in reached if reach.asked), default=0)
    if best > 0.99:
        return [one for one, reach in reached if reach.asked and reach.explains >= ANSWERED]
    # What was read from chat competes by its score, as the message itself does.
    stated = [(one, reach) for one, reach in reached if not _is_about_user(search, one)]
    asked = [one for one, reach in stated if reach.asked]
    return asked + [one for one, reach in stated if not reach.asked][:_MOST_UNASKED]


def _anchored(search: Search, others: list[Scored], facts: list[Scored]) -> list[Scored]:
    """What holds an asked identifier, and what answers a part of the question that these don't."""
    holders = [one for one in others if one.signals.get("identifier")]
    rest = [term for term in search.terms if term.word not in search.anchors.words]
    covered = [one.row for one in (*holders, *facts)]
    missing = [term for term in rest if not np.isin(covered, term.rows).any()]
    if len(missing) < 2:
        return holders
    loose = [one for one in others if not search.view.index.records[one.row].identifiers]
    rows = [one.row for one in loose]
    held = sum(term.weight * np.isin(rows, term.rows) for term in missing)
    enough = np.asarray(held) >= _OTHER_PART * sum(term.weight for term in missing)
    return holders + [one for one, fits in zip(loose, enough, strict=True) if fits][:2]


def _is_rival(search: Search, row: int) -> bool:
    """Whether it, or the turn that it answers, is about a neighbour of an asked identifier."""
    if not search.anchors.firm or row in search.reached:
        return False
    index = search.view.index
    held, before = index.records[row].identifiers, int(index.before.values[row])
    if not held and before != NO_ROW:
        held = index.records[before].identifiers
    return search.anchors.is_rival(held)


def _needed(search: Search, row: int) -> list[int]:
    index = search.view.index
    record = index.records[row]
    needed = list(search.reached[row].path) if row in search.reached else []
    if record.claim and record.role:  # Read from a message, which may say more.
        needed.append(index.first_row[record.event_id])
    before, after = int(index.before.values[row]), int(index.after.values[row])
    is_short = record.length <= _SHORT
    if before != NO_ROW and is_short and index.records[before].flags & ASKS:
        needed += [before] if index.records[before].length <= 2 * _SHORT else []
    names_it = search.anchors.firm and not search.anchors.keys.isdisjoint(record.identifiers)
    asks = record.flags & ASKS and is_short and not search.question.asks_decision
    if after != NO_ROW and (asks or (names_it and record.flags & (ASKS | HEDGES))):
        needed.append(after)
    return [one for one in needed if search.view.visible[one] and not _is_rival(search, one)]
