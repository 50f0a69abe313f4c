"""Calendar arithmetic. Leaving the years 1 to 9999 raises ValueError or OverflowError."""

from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from dateutil.easter import easter as easter_sunday
from dateutil.relativedelta import relativedelta

ONE_DAY = timedelta(days=1)
ONE_HOUR = timedelta(hours=1)
SATURDAY = 5

_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12, "decade": 120}
_LENGTH_OF = {
    "minute": ONE_HOUR / 60,
    "hour": ONE_HOUR,
    "day": ONE_DAY,
    "week": 7 * ONE_DAY,
    "fortnight": 14 * ONE_DAY,
}


class Period(NamedTuple):
    """A stretch of time that includes its start and excludes its end."""

    start: datetime
    end: datetime


def midnight(moment: datetime) -> datetime:
    return datetime(moment.year, moment.month, moment.day, tzinfo=UTC)


def days_from(moment: datetime, count: int = 1) -> Period:
    start = midnight(moment)
    return Period(start, start + count * ONE_DAY)


def day(year: int, month: int, number: int) -> Period:
    return days_from(datetime(year, month, number, tzinfo=UTC))


def months(year: int, month: int, count: int = 1) -> Period:
    start = datetime(year, month, 1, tzinfo=UTC)
    return Period(start, start + relativedelta(months=count))


def shift(moment: datetime, unit: str, count: float) -> datetime:
    """Move by a number of units. A month after January 31 is the last day of February."""
    if unit in _LENGTH_OF:
        return moment + count * _LENGTH_OF[unit]
    whole, fraction = divmod(count * _MONTHS_IN[unit], 1)
    return moment + relativedelta(months=int(whole), days=round(30 * fraction))


def calendar_unit(moment: datetime, unit: str, offset: int = 0) -> Period:
    """The week (from Monday), month, quarter or year that is `offset` away from the moment's."""
    moment = shift(moment, unit, offset)
    if unit == "week":
        return days_from(moment - moment.weekday() * ONE_DAY, 7)
    length = _MONTHS_IN[unit]
    return months(moment.year, (moment.month - 1) // length * length + 1, length)


def first_weekday(moment: datetime, weekday: int) -> datetime:
    """The first such day of the week on or after the moment's day."""
    return midnight(moment) + (weekday - moment.weekday()) % 7 * ONE_DAY


def easter(year: int) -> Period:
    """Western Easter Sunday."""
    return day(*easter_sunday(year).timetuple()[:3])
