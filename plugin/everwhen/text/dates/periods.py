"""Calendar arithmetic. Leaving the years 1 to 9999 raises ValueError or OverflowError."""

from calendar import monthrange
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

DAY = timedelta(days=1)
HOUR = timedelta(hours=1)
SATURDAY = 5

_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12, "decade": 120}
_LENGTH_OF = {"minute": HOUR / 60, "hour": HOUR, "day": DAY, "week": 7 * DAY, "fortnight": 14 * DAY}


class Period(NamedTuple):
    """A stretch of time that includes its start and excludes its end."""

    start: datetime
    end: datetime


def midnight(moment: datetime) -> datetime:
    return datetime(moment.year, moment.month, moment.day, tzinfo=UTC)


def days_from(moment: datetime, count: int = 1) -> Period:
    start = midnight(moment)
    return Period(start, start + count * DAY)


def day(year: int, month: int, number: int) -> Period:
    return days_from(datetime(year, month, number, tzinfo=UTC))


def months(year: int, month: int, count: int = 1) -> Period:
    years, last = divmod(month - 1 + count, 12)
    return Period(
        datetime(year, month, 1, tzinfo=UTC), datetime(year + years, last + 1, 1, tzinfo=UTC)
    )


def shift(moment: datetime, unit: str, count: float) -> datetime:
    """Move by a number of units. A month after January 31 is the last day of February."""
    if unit in _LENGTH_OF:
        return moment + count * _LENGTH_OF[unit]
    whole, fraction = divmod(count * _MONTHS_IN[unit], 1)
    year, month = divmod(moment.year * 12 + moment.month - 1 + int(whole), 12)
    number = min(moment.day, monthrange(year, month + 1)[1])
    return moment.replace(year=year, month=month + 1, day=number) + round(30 * fraction) * DAY


def calendar_unit(moment: datetime, unit: str, offset: int = 0) -> Period:
    """The week (from Monday), month, quarter or year that is `offset` away from the moment's."""
    moment = shift(moment, unit, offset)
    if unit == "week":
        return days_from(moment - moment.weekday() * DAY, 7)
    length = _MONTHS_IN[unit]
    return months(moment.year, (moment.month - 1) // length * length + 1, length)


def first_weekday(moment: datetime, weekday: int) -> datetime:
    """The first such day of the week on or after the moment's day."""
    return midnight(moment) + (weekday - moment.weekday()) % 7 * DAY


def easter(year: int) -> Period:
    """Western Easter Sunday, by the anonymous Gregorian algorithm."""
    golden, (century, rest) = year % 19, divmod(year, 100)
    lunar = (century - (century + 8) // 25 + 1) // 3
    moon = (19 * golden + century - century // 4 - lunar + 15) % 30
    sunday = (32 + 2 * (century % 4) + 2 * (rest // 4) - moon - rest % 4) % 7
    month, number = divmod(
        moon + sunday - 7 * ((golden + 11 * moon + 22 * sunday) // 451) + 114, 31
    )
    return day(year, month, number + 1)
