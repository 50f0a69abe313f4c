"""Book, move and cancel plans, as statements tell of them."""

from datetime import datetime

from everwhen.index.embedding.encoding import Floats
from everwhen.index.heads.network import bars
from everwhen.index.scope.scope_index import ScopeIndex
from everwhen.index.scope.statement_table import Booking, Noted
from everwhen.model.times import PAUSE, Clock
from everwhen.text.english.dates.appointments import Appointment, find_appointment, named_days
from everwhen.text.english.dates.periods import ONE_DAY
from everwhen.text.words import count_terms

_MOST_CONSIDERED = 200


def note_plan(index: ScopeIndex, noted: Noted, likeness: Floats) -> None:
    """`likeness` says how likely the statement is to be about each earlier one's matter."""
    statement, table = noted.statement, index.statements
    books, changes = (
        "plan" in statement.kinds,
        not {"!plan", "correction"}.isdisjoint(statement.kinds),
    )
    if not (books or changes):
        return
    said = Clock().local(noted.at, index.records[noted.row].offset)
    name = frozenset(count_terms(statement.thing)[0])
    live = [
        one
        for one in table.bookings[-_MOST_CONSIDERED:]
        if one.ended_by is None and one.noted.at <= noted.at and one.time.end > said - ONE_DAY
        if index.current.values[one.noted.row] and one.noted.row != noted.row
    ]
    old = _meant(noted, name, live, likeness, said) if changes else None
    time = _time(noted, said, old) if books or "!plan" not in statement.kinds else None
    if old is None and time is not None:
        if not books:
            return
        again = (b for b in live if b.time.start.date() == time.start.date() and name & _words(b))
        old = next(again, None)
    if old is not None and (time is not None or "!plan" in statement.kinds):
        old.ended_by = noted
        if time is None or time.start.date() != old.time.start.date() or changes:
            old.noted.replaced_by = noted
            index.superseded.setdefault(old.noted.row, []).append(noted.row)
        elif time.start != time.end:  # Mentioned again in passing, without its hour.
            old.ended_by = None
            return
    if time is not None:
        first, title = (old.first, old.name) if old else (noted, statement.thing)
        table.bookings.append(Booking(noted, first, title, time))


def _words(booking: Booking) -> frozenset[str]:
    return booking.first.terms | booking.noted.terms


def _time(noted: Noted, said: datetime, old: Booking | None) -> Appointment | None:
    statement, before = noted.statement, old.time if old else None
    wordings = (statement.when, statement.right, statement.text)
    return next(filter(None, (find_appointment(w, said, before) for w in wordings if w)), None)


def _meant(
    noted: Noted, name: frozenset[str], live: list[Booking], likeness: Floats, said: datetime
) -> Booking | None:
    """The plan that a move or a cancellation is about."""
    statement = noted.statement
    days = {
        day.date() for day in named_days(statement.text.replace(statement.when or "\0", ""), said)
    }

    def score(booking: Booking) -> float:
        alike = max(likeness[booking.first.number], likeness[booking.noted.number])
        shared = len(name & _words(booking)) / len(name) if name else 0
        named = frozenset(count_terms(booking.name)[0])
        shared = max(shared, len(named & noted.terms) / len(named) if named else 0)
        is_fresh = not name and noted.at - booking.noted.at < PAUSE  # "It" is what was just said.
        return float(
            alike + 0.3 * shared + 0.15 * (booking.time.start.date() in days) + 0.3 * is_fresh
        )

    best = max(reversed(live), key=score, default=None)
    # What is called off was most likely booked. A correction may be about anything.
    bar = bars()["replaces"] * (0.5 if "!plan" in statement.kinds else 1)
    return (
        best if best and (score(best) >= bar or (not name and "!plan" in statement.kinds)) else None
    )
