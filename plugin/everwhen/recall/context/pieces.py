"""Read what may go into a context: pinned facts, current facts, and what a question recalled."""

from dataclasses import replace

import numpy as np

from everwhen.index.scope.scope_index import ScopeIndex
from everwhen.log.event_log import EventLog
from everwhen.model.times import FOREVER, to_datetime
from everwhen.recall.context.packing import Piece
from everwhen.recall.context.selection import select
from everwhen.recall.hits import read_hits
from everwhen.recall.query.question import Question
from everwhen.recall.query.request import Request
from everwhen.recall.query.view import View
from everwhen.recall.rank.ranking import Ranking, Scored


def pinned_pieces(log: EventLog, index: ScopeIndex, request: Request) -> list[Piece]:
    """The pinned facts that hold. They are in every context, whatever its filters."""
    if not (pinned := index.validity(request.known_at).pinned):
        return []
    view = View(index, replace(request, where={}, metadata={}, exclude=()))
    holding = [Scored(row, 0) for row in sorted(pinned) if view.visible[row]]
    return list(_read(log, view, holding).values())


def current_pieces(log: EventLog, index: ScopeIndex, request: Request, most: int) -> list[Piece]:
    """The facts that hold: single-valued ones first, since likes can run to hundreds."""
    view = View(index, request)
    rows = np.flatnonzero(view.visible & index.labels["kind"].is_any(["fact"]))
    claims = (index.records[row].claim for row in rows.tolist())
    weighty = [bool(claim and (claim.op == "set" or claim.said is None)) for claim in claims]
    order = np.lexsort((rows, index.at.values[rows], np.array(weighty, bool)))[::-1][:most]
    return list(_read(log, view, [Scored(row, 0) for row in rows[order].tolist()]).values())


def recalled_groups(log: EventLog, ranking: Ranking) -> list[list[Piece]]:
    """The hits that deserve a place, each with what is needed to understand it."""
    search, groups = ranking.evidence.search, select(log, ranking)
    # A row may lead one group and support another; it keeps its own score.
    rows = {one.row: one for group in groups for one in group[1:]}
    rows |= {group[0].row: group[0] for group in groups}
    pieces = _read(log, search.view, list(rows.values()), search.question)
    return [
        [pieces[one.row] for one in group if one.row in pieces]
        for group in groups
        if group[0].row in pieces
    ]


def _read(
    log: EventLog, view: View, scored: list[Scored], question: Question | None = None
) -> dict[int, Piece]:
    about_reply = bool(question and question.about_reply)
    day_matters = bool(question and question.tells_days_apart)
    pieces = {}
    for row, hit in read_hits(log, view, scored).items():
        window = view.validity.window_of.get(row)
        until = to_datetime(window.end) if window and window.end != FOREVER else None
        is_aside = hit.kind == "message" and hit.role != "user" and not about_reply
        pieces[row] = Piece(hit, row, until, is_aside, day_matters)
    return pieces
