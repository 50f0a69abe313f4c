"""Book, move and cancel plans, as statements tell of them."""

import math

from everwhen.index.embedding.encoding import Floats
from everwhen.index.heads.network import bars
from everwhen.index.scope.scope_index import ScopeIndex
from everwhen.index.scope.statement_table import Booking, Noted
from everwhen.index.statements.past import terms_of
from everwhen.model.times import PAUSE, Clock
from everwhen.text.english.dates.appointments import (
    Appointment,
    find_appointment,
    is_shift,
    named_days,
    shifted,
)
from everwhen.text.english.dates.periods import ONE_DAY
from everwhen.text.english.statements.people import is_a_relation_s, is_relation
from everwhen.text.words import split_words

_MOST_CONSIDERED = 200
_FAINTEST = 0.04  # A statement less likely than this to move or cancel a plan does neither.
# How alike a plan must be to be the one that is changed, in multiples of the usual bar: so much if
# the change is sure, and more with the logarithms of its doubt and of the number of live plans.
_SURE, _SLOPE, _CROWD = -0.5, 0.6, 0.6
_NAMELESS, _FEW_TERMS = 0.2, 1  # A date with so few other words is this likely to be a move.
_FRESH = 0.3  # What it adds to a likeness that "it" may be the plan just mentioned.


def note_plans(index: ScopeIndex, noted: Noted, likeness: Floats) -> None:
    """`likeness` says how likely the statement is to be about each earlier one's matter."""
    statement = noted.statement
    if statement.moves >= _FAINTEST or not {"plan", "correction"}.isdisjoint(statement.kinds):
        for thing, when in statement.plans:
            _Mention(index, noted, likeness, thing, when).apply()


class _Mention:
    """One thing that a statement books, moves or calls off."""

    def __init__(
        self, index: ScopeIndex, noted: Noted, likeness: Floats, thing: str, when: str
    ) -> None:
        self._index, self._noted, self._likeness = index, noted, likeness
        self._statement, self._thing, self._when = noted.statement, thing, when
        self._rivals = 1
        self._name = terms_of(thing)
        self._said = Clock().local(noted.at, index.records[noted.row].offset)
        self._days = {
            day.date()
            for day in named_days(self._statement.text.replace(when or "\0", ""), self._said)
        }

    def apply(self) -> None:
        noted, kinds, bookings = self._noted, self._statement.kinds, self._index.statements.bookings
        live = [
            one
            for one in bookings[-_MOST_CONSIDERED:]
            if one.ended_by is None
            and one.noted.at <= noted.at
            and one.time.end > self._said - ONE_DAY
            if self._index.current.values[one.noted.row] and one.noted.row != noted.row
        ]
        self._rivals = len(live)
        old = max(reversed(live), key=self._nearness, default=None)
        time, is_dated = (
            self._time(old),
            bool("plan" in kinds or self._when or "correction" in kinds)
            or is_shift(self._statement.text),
        )
        if old is not None and time is not None and time.start.date() == old.time.start.date():
            is_news = time.start == time.end and time != old.time
            if self._nearness(old) >= bars()["replaces"] and (
                is_news or "!plan" not in kinds or "plan" in kinds
            ):
                if is_news:
                    self._end(old)
                    bookings.append(Booking(noted, old.first, old.name, time))
                return  # Else it was only mentioned again.
        if old is not None and self._changes(old, is_dated and time is not None):
            self._end(old)
            if time is not None and is_dated and time.start.date() != old.time.start.date():
                bookings.append(Booking(noted, old.first, old.name, time))
        elif "plan" in kinds and (time := self._time(None)):
            bookings.append(Booking(noted, noted, self._thing, time))

    def _changes(self, old: Booking, has_date: bool) -> bool:
        """The surer it is that a plan is moved or off, the less it need resemble this one."""
        moves = self._statement.moves
        if is_a_relation_s(self._statement.text, self._thing) and not any(
            map(is_relation, split_words(old.first.statement.text.replace("'s", "")))
        ):
            return False  # Somebody else's.
        if has_date:
            moves = max(
                moves,
                0.6 * ("correction" in self._statement.kinds),
                _NAMELESS * (not self._name and len(self._noted.terms) <= _FEW_TERMS),
                0.01,
            )
        if moves < _FAINTEST and not has_date:
            return False
        return self._nearness(old) >= bars()["replaces"] * (
            _SURE - _SLOPE * math.log(moves) + _CROWD * math.log(self._rivals)
        )

    def _nearness(self, booking: Booking) -> float:
        alike = max(self._likeness[booking.first.number], self._likeness[booking.noted.number])
        named, words = (
            terms_of(booking.name),
            booking.first.terms | booking.noted.terms,
        )
        if len(booking.first.statement.plans) > 1:  # Its sentence names another plan as well.
            words = named
        shared = len(self._name & words) / len(self._name) if self._name else 0
        if len(self._statement.plans) == 1:
            shared = max(shared, len(named & self._noted.terms) / len(named) if named else 0)
        is_fresh = (
            not self._name and self._noted.at - booking.noted.at < PAUSE
        )  # "It" was just said.
        if self._name and named and not shared:
            alike -= bars()["replaces"] * (1 - self._statement.moves / self._rivals**0.5)
        return float(
            alike
            + 0.2 * shared
            + 0.15 * (booking.time.start.date() in self._days)
            + _FRESH * is_fresh * self._statement.moves**0.5
        )

    def _time(self, old: Booking | None) -> Appointment | None:
        wordings = (self._when, self._statement.right, self._statement.text)
        if (
            old
            and (moved := shifted(self._statement.text, old.time))
            and not named_days(self._when, self._said)
        ):
            return moved
        found = (
            find_appointment(one, self._said, old.time if old else None) for one in wordings if one
        )
        return next(filter(None, found), None)

    def _end(self, old: Booking) -> None:
        old.ended_by = self._noted
        # A sentence that tells of two plans is not outdated while one of them stands.
        if all(
            one.ended_by
            for one in self._index.statements.bookings[-_MOST_CONSIDERED:]
            if one.noted is old.noted
        ):
            old.noted.replaced_by = self._noted
            self._index.superseded.setdefault(old.noted.row, []).append(self._noted.row)
