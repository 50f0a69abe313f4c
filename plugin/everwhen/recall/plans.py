"""Read a scope's plans as they stand at some moment."""

from datetime import datetime, tzinfo

from everwhen.index.scope.statement_table import Booking
from everwhen.model.events import cite
from everwhen.model.results import Plan
from everwhen.model.times import Clock
from everwhen.recall.query.view import View
from everwhen.text.words import count_terms


def to_come(view: View, now: datetime, until: datetime | None = None) -> list[Booking]:
    """The plans that have not passed, been moved or been called off, soonest first."""
    found = (
        one
        for one in view.index.statements.bookings
        if _in_zone(one.time.end, one, now.tzinfo) > now
        if until is None or _in_zone(one.time.start, one, until.tzinfo) <= until
        if view.has_seen(one.noted.row) and not (one.ended_by and view.has_seen(one.ended_by.row))
    )
    return sorted(found, key=lambda one: one.time.start)


def read_plans(view: View, now: datetime, until: datetime | None) -> list[Plan]:
    """As `to_come`, for a caller."""
    found = ((one, view.index.records[one.noted.row].event_id) for one in to_come(view, now, until))
    return [
        Plan(text=plan_text(one), when=plan_time(view, one), event_id=id_, citation=cite(id_))
        for one, id_ in found
    ]


def plan_text(booking: Booking) -> str:
    """The latest words about a plan, after its name if they lack that."""
    text = booking.noted.statement.text
    return (
        text
        if booking.noted.terms >= count_terms(booking.name)[0].keys()
        else f"{booking.name}: {text}"
    )


def plan_time(view: View, booking: Booking) -> datetime:
    """When it starts."""
    return _in_zone(booking.time.start, booking, view.clock.zone)


def _in_zone(moment: datetime, booking: Booking, zone: tzinfo | None) -> datetime:
    """A plan that was made in a zone keeps its hour there, though the clocks change before it."""
    is_local = zone and moment.utcoffset() == Clock(zone).local(booking.noted.at).utcoffset()
    return moment.replace(tzinfo=zone) if is_local else moment
