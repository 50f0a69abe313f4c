"""Read the times that callers give, and convert them to and from the log's microseconds."""

import time
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo
from typing import NamedTuple
from zoneinfo import ZoneInfo

from everwhen.model.errors import InvalidArgumentError

When = datetime | date | str

DAY = 86_400_000_000
FOREVER = 2**62
PAUSE = 30 * 60 * 1_000_000  # After so long a silence, a conversation is over.

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)


class Clock(NamedTuple):
    """Counts days in one zone, or without one in each time's own offset."""

    zone: tzinfo | None = None

    @classmethod
    def named(cls, name: object) -> "Clock":
        """The clock of an IANA zone."""
        if name is None:
            return cls()
        with suppress(KeyError, ValueError, TypeError, OSError):
            return cls(ZoneInfo(name))  # type: ignore[arg-type]
        raise InvalidArgumentError(
            f'timezone must be an IANA name such as "Europe/Lisbon", not {name!r:.80}.'
        )

    def moment(self, value: object, name: str) -> datetime:
        """A datetime, a date or an ISO string as local time. None is the present."""
        if value is None:
            return self.local(now_micros())
        with suppress(ValueError, OverflowError):
            moment = datetime.fromisoformat(value.strip()) if isinstance(value, str) else value
            if isinstance(moment, date) and not isinstance(moment, datetime):
                moment = datetime.combine(moment, datetime.min.time())
            if isinstance(moment, datetime):
                moment = moment if moment.tzinfo else moment.replace(tzinfo=self.zone or UTC)
                return moment.astimezone(UTC).astimezone(self.zone or moment.tzinfo)
        raise InvalidArgumentError(
            f"{name} must be a datetime, a date or an ISO date such as 2025-03-01 or "
            f"2025-03-01T14:30:00Z, not {value!r:.80}."
        )

    def micros(self, value: object, name: str) -> int | None:
        """As `moment`, in microseconds since 1970, but None stays None."""
        return None if value is None else to_micros(self.moment(value, name))

    def local(self, micros: int, offset: int = 0) -> datetime:
        """A stored time, whose own offset from UTC is so many seconds."""
        try:
            return to_datetime(micros).astimezone(self.zone or timezone(timedelta(seconds=offset)))
        except OverflowError:  # Within a day of the year 1 or 9999.
            return to_datetime(micros)


def parse_time(value: object, name: str) -> int:
    """Microseconds since 1970 for a datetime, a date or an ISO string. No zone means UTC."""
    return to_micros(Clock().moment("" if value is None else value, name))


def offset_of(moment: datetime) -> int:
    """The seconds by which a moment's clock is ahead of UTC."""
    return int((moment.utcoffset() or timedelta()).total_seconds())


def to_micros(moment: datetime) -> int:
    """Microseconds since 1970."""
    return ((moment if moment.tzinfo else moment.replace(tzinfo=UTC)) - _EPOCH) // _MICROSECOND


def to_datetime(micros: int) -> datetime:
    """The moment in UTC."""
    return _EPOCH + timedelta(microseconds=micros)


def now_micros() -> int:
    """The present."""
    return time.time_ns() // 1000


def iso_time(micros: int) -> str:
    """The moment as payloads store it."""
    return to_datetime(micros).isoformat()


def iso_stretch(text: str) -> tuple[datetime, datetime]:
    """The start and end of an ISO month or day. With a time of day, both are that moment."""
    if len(text) == len("2025-03"):
        first = datetime.fromisoformat(f"{text}-01")
        return first, (first + timedelta(31)).replace(day=1)
    start = datetime.fromisoformat(text).replace(tzinfo=None)
    return start, start + timedelta(days=len(text) <= len("2025-03-09"))
