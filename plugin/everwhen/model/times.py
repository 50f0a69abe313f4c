"""Read the times that callers give, and convert them to and from the log's microseconds."""

import time
from datetime import UTC, date, datetime, timedelta

from everwhen.model.errors import InvalidArgumentError

When = datetime | date | str

DAY = 86_400_000_000
FOREVER = 2**62

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)


def parse_time(value: object, name: str) -> int:
    """Microseconds since 1970 for a datetime, a date or an ISO string. No zone means UTC."""
    try:
        moment = datetime.fromisoformat(value.strip()) if isinstance(value, str) else value
        if isinstance(moment, datetime):
            return to_micros(moment.astimezone(UTC) if moment.tzinfo else moment)
        if isinstance(moment, date):
            return to_micros(datetime(moment.year, moment.month, moment.day, tzinfo=UTC))
    except (ValueError, OverflowError):
        pass
    raise InvalidArgumentError(
        f"{name} must be a datetime, a date or an ISO date such as 2025-03-01 or "
        f"2025-03-01T14:30:00Z, not {value!r:.80}."
    )


def optional_time(value: object, name: str) -> int | None:
    """As `parse_time`, but None stays None."""
    return None if value is None else parse_time(value, name)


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
