"""The source of plans to come, and of what was lately said to move or cancel one."""

from datetime import datetime, timedelta

import numpy as np

from everwhen.context.candidates import SENTENCES, Candidate, as_pieces
from everwhen.context.packing import Piece
from everwhen.context.pieces import Shelf
from everwhen.context.rendering import MARKS, PLAN, Entry, as_phrase
from everwhen.context.sources.companions import told
from everwhen.knowledge import table
from everwhen.knowledge.links import LinkKind
from everwhen.knowledge.status import DOUBTED, STATUSES
from everwhen.model.times import DAY, FOREVER, to_micros
from everwhen.recall.plans import Booking, plan_text, to_come
from everwhen.recall.query.question import period_of
from everwhen.recall.query.search import Search
from everwhen.recall.query.view import View
from everwhen.recall.rank.ranking import Scored
from everwhen.text.english.dates import find_times
from everwhen.text.words import terms_of

_LATELY = 30 * DAY
_DAYS_AHEAD, _LONGEST_STAY = 4, timedelta(7)
_LONGEST_TEXT = 480  # Characters.


def asked_plans(shelf: Shelf, search: Search, now: datetime, most: int) -> list[list[Piece]]:
    """Those of the asked days or matter first."""
    view, asked = search.view, {stem for term in search.terms for stem in term.stems}
    periods = list(map(period_of, find_times(search.question.text, now, "future")))

    def order(one: Booking) -> tuple[bool, bool]:
        is_then = any(
            to_micros(one.start) < end and to_micros(one.end) >= start
            for start, end in periods or [(0, FOREVER)]
        )
        return not is_then, asked.isdisjoint(terms_of(plan_text(view, one.number)))

    plans = sorted((one for one in to_come(view, now) if view.visible[one.row]), key=order)[:most]
    changes = _changes(view, to_micros(now), [one.number for one in plans])[: most // 4]
    changed = as_pieces(shelf, [told(view, number) for number in changes])
    dated = _naming_days_to_come(view, to_micros(now), periods)[: most // 2]
    unread = as_pieces(shelf, [Candidate([Scored(row, 0)], size=SENTENCES) for row in dated])
    return [*plan_pieces(shelf, plans), *changed, *unread]


def soon(view: View, now: datetime) -> list[Booking]:
    """The plans of the next few days. Whole days, so that they don't change from turn to turn."""
    return [
        one
        for one in to_come(view, now)
        if (one.start.date() - now.date()).days <= _DAYS_AHEAD
        and one.end - one.start <= _LONGEST_STAY
    ]


def plan_pieces(shelf: Shelf, plans: list[Booking]) -> list[list[Piece]]:
    """Each plan's line, which gives its date in full, with any sentence that doubts it."""
    view, pieces = shelf.view, shelf.pieces(one.row for one in plans)
    made = []
    for plan in (one for one in plans if one.row in pieces):
        message, status = pieces[plan.row], STATUSES[view.status[plan.number]]
        text = plan_text(view, plan.number)[:_LONGEST_TEXT]
        noted = " (the assistant's note)" if view.account[plan.number].origin == "assistant" else ""
        line = f"{message.hit.citation} coming up, {_when(plan)}: {text}{noted}{MARKS[status]}"
        entry = Entry(PLAN, (plan.start.timestamp(), message.place), as_phrase(line))
        is_doubted = view.status[plan.number] == DOUBTED
        doubts = view.later(plan.number, LinkKind.DOUBTS)[-1:] if is_doubted else []
        beside = as_pieces(shelf, [told(view, number) for number in doubts])
        piece = message.with_status(status)._replace(part=text, made=entry)
        made.append([piece, *(one[0] for one in beside)])
    return made


def _when(plan: Booking) -> str:
    start, length = plan.start, plan.end - plan.start
    if length > timedelta(1):
        return f"{start.date()} to {(plan.end - timedelta(1)).date()}"
    return f"{start:%a} {start.date()}" + ("" if length else f" {start:%H:%M}")


def _naming_days_to_come(view: View, now: int, periods: list[tuple[int, int]]) -> list[int]:
    """Messages in which no plan was read, though they name such a day. The soonest first."""
    index, keys = view.index, view.account.keys
    starts, ends = index.told_from.values, index.told_to.values
    is_ahead = view.visible & (starts < FOREVER) & (ends > now) & (ends - starts <= 7 * DAY)
    is_ahead[view.messages[(keys.kind == table.PLAN) & (keys.start < FOREVER)]] = False
    if periods:
        is_ahead &= np.any([(starts < end) & (ends > start) for start, end in periods], axis=0)
    rows = np.flatnonzero(is_ahead)
    return list(rows[np.argsort(starts[rows], kind="stable")].tolist())


def _changes(view: View, now: int, live: list[int]) -> list[int]:
    """The newest first. "Is it still on?" asks for these."""
    account, keys = view.account, view.account.keys
    lately = np.flatnonzero(account.live & (keys.kind == table.PLAN) & (keys.said > now - _LATELY))
    return [
        number
        for number in lately[np.argsort(-keys.said[lately], kind="stable")].tolist()
        if account[number].op != "add" and not account[number].corrects and number not in live
        if all(keys.due_end[one] > now for one in account.targets(number, LinkKind.REPLACES))
        if view.visible[view.messages[number]]
    ]
