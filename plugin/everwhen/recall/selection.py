"""Choose which ranked candidates deserve a place in a context."""

from everwhen.index.records import ASKS
from everwhen.index.scope_index import NO_ROW
from everwhen.recall.evidence import Search
from everwhen.recall.ranking import Ranking, Scored

CONSIDERED = 40
MARGIN = 6.0  # Scores are log-odds: this far below the best, a passage is 400 times less likely.
_SHORT_ANSWER = 4  # Terms. "Yes, the blue one" means nothing without the turn before it.


def select(ranking: Ranking) -> list[list[Scored]]:
    """Groups of rows, best first. A group is a hit and what is needed to understand it."""
    search = ranking.evidence.search
    index, anchors = search.view.index, search.anchors
    scored = ranking.scored
    if anchors.known:
        scored = [
            one
            for one in scored
            if one.row in search.reached or not anchors.is_rival(index.records[one.row].identifiers)
        ]
    best = max((one.score for one in scored), default=0)
    by_row = {one.row: one for one in ranking.scored}
    return [
        [one, *(by_row.get(row) or Scored(row, one.score) for row in _needed(search, one.row))]
        for one in scored
        if one.score >= best - MARGIN
    ]


def _needed(search: Search, row: int) -> list[int]:
    index = search.view.index
    record = index.records[row]
    needed = list(search.reached[row].path) if row in search.reached else []
    if record.claim and record.role:  # Read from a message, which may say more.
        needed.append(index.first_row[record.event_id])
    before, after = int(index.before.values[row]), int(index.after.values[row])
    if before != NO_ROW and record.length <= _SHORT_ANSWER and index.records[before].flags & ASKS:
        needed.append(before)
    if after != NO_ROW and record.flags & ASKS and not record.flags & ~ASKS:
        needed.append(after)
    return [
        one
        for one in needed
        if search.view.visible[one]
        and (one in search.reached or not search.anchors.is_rival(index.records[one].identifiers))
    ]
