"""Read a scope's plans as they stand at some moment."""

from datetime import datetime, tzinfo
from typing import NamedTuple

import numpy as np

from everwhen.knowledge.links import LinkKind
from everwhen.knowledge.status import OUTDATED
from everwhen.knowledge.table import PLAN
from everwhen.model.events import cite
from everwhen.model.results import Plan
from everwhen.model.times import DAY, FOREVER, Clock, to_micros
from everwhen.recall.query.view import View
from everwhen.text.words import terms_of


class Booking(NamedTuple):
    """A plan's statement and its message's row. It is due from `start` until `end`, locally."""

    number: int
    row: int
    start: datetime
    end: datetime


def to_come(view: View, now: datetime, until: datetime | None = None) -> list[Booking]:
    """The plans that have not passed, been moved or been called off, soonest first."""
    keys = view.account.keys
    is_open = (keys.kind == PLAN) & (keys.start < FOREVER) & (keys.due_end > to_micros(now) - DAY)
    numbers = np.flatnonzero(is_open & view.account.leads & (view.status != OUTDATED)).tolist()
    zone = view.clock.zone or now.tzinfo
    found = (_booking(view, number, zone) for number in numbers)
    kept = [
        one
        for one in found
        if one.end > now and (until is None or one.start <= until) and view.has_seen(one.row)
    ]
    return sorted(kept, key=lambda one: (one.start, keys.said[one.number]))


def read_plans(view: View, now: datetime, until: datetime | None) -> list[Plan]:
    """As `to_come`, for a caller."""
    return [
        Plan(text=plan_text(view, one.number), when=one.start, event_id=id_, citation=cite(id_))
        for one in to_come(view, now, until)
        for id_ in [view.account[one.number].message]
    ]


def plan_text(view: View, number: int) -> str:
    """The latest words about a plan, after its name if they lack that."""
    account, first = view.account, number
    while moved := account.targets(first, LinkKind.REPLACES):
        first = moved[0]
    text, name = account[number].text, account[first].value
    return text if terms_of(text) >= terms_of(name) else f"{name}: {text}"


def _booking(view: View, number: int, zone: tzinfo | None) -> Booking:
    """A plan that was made in a zone keeps its hour there, though the clocks change before it."""
    keys, plan = view.account.keys, view.account[number]
    start, end = (Clock().local(int(one[number]), plan.offset) for one in (keys.due, keys.due_end))
    if zone and start.utcoffset() == Clock(zone).local(plan.said).utcoffset():
        start, end = start.replace(tzinfo=zone), end.replace(tzinfo=zone)
    return Booking(number, int(view.known.rows[number]), start, end)
