"""Read the times in a chat file, however they are spelled, and never guess."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta, timezone

from dateutil import parser

from everwhen.ingest.files.turns import BadFileError, Turn, shown

# Left out: CST, IST, BST and others that name several zones.
_ZONES = {"CET": 1, "CEST": 2, "JST": 9}
_ZONES |= {"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_LONGEST = 80
_FIRST_UNIX_SECOND, _LAST_UNIX_SECOND = 500_000_000, 5_000_000_000

_NUMBER = re.compile(r"\d+(?:[.,]\d+)?", re.ASCII)
# What dateutil refuses, or reads backwards: to it, GMT+1 is an hour behind.
_IN_THE_WAY = re.compile(r"\([A-Z ]+\)|(?:GMT|UTC) ?(?=[+-]\d)|\b(?:TUES|THURS?)\b|[年月日]")
_NEEDLESS_PM = re.compile(r"(?<![\d:])((?:1[3-9]|2[0-3])(?::\d\d){1,2}(?:\.\d+)?) ?PM\b")
_NUMERIC = re.compile(r"(?<![\d:])(\d{4}|\d\d?) ?[/. -] ?(\d\d?) ?[/. -] ?(\d{4}|\d\d?)(?![\d:])")
_YEAR_LAST = re.compile(r"\b(\d\d?) ?[/.-] ?(\d\d?) ?[/.-] ?\d{4}\b", re.ASCII)
_LOOKS_LIKE_DATE = re.compile(r"\d{4}[/.-]\d\d?[/.-]\d\d?|\d\d?[/.-]\d\d?[/.-]\d{4}")
# dateutil fills in what is missing from a default, so a whole date is the same under both.
_DEFAULTS = (datetime.fromisoformat("2000-01-01"), datetime.fromisoformat("2004-03-02"))


def looks_like_date(value: object) -> bool:
    """Whether a value is plainly a date, perhaps with a time."""
    if not isinstance(value, str) or not _LOOKS_LIKE_DATE.match(value):
        return False
    for day_first in (True, False):
        try:
            return bool(read_time(value, day_first))
        except BadFileError:
            continue
    return False


def read_times(turns: Sequence[Turn], day_first: bool | None) -> list[datetime | None]:
    """Each turn's time. One date such as 25/03/2025 settles the order for its file."""
    order = _order_shown(turns) if day_first is None else day_first
    times = []
    for turn in turns:
        try:
            times.append(None if turn.when is None else read_time(turn.when, order))
        except BadFileError as error:
            raise BadFileError(error.cause, turn.place) from None
    return times


def read_time(value: object, day_first: bool | None) -> datetime:
    """One time with the offset that it was written in, or naive if it names no zone."""
    text = " ".join(str(value).split()).lstrip("'")
    try:
        if len(text) > _LONGEST:
            raise ValueError
        moment = _from_number(text) or _from_iso(text) or _from_words(text, day_first)
        in_utc(moment)  # The first and last days of the calendar may have no such time.
        return moment
    except (ValueError, ArithmeticError):
        order = {None: "", True: " with the day first", False: " with the month first"}
        raise BadFileError(
            f"{shown(value)} can't be read as a date"
            f"{order[day_first] if _YEAR_LAST.search(text[:_LONGEST]) else ''}. "
            "Write it like 2025-03-01 or 2025-03-01T14:30:00Z."
        ) from None


def in_utc(moment: datetime) -> datetime:
    """A time for keys and for order, which must not depend on the memory's time zone."""
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


def _order_shown(turns: Sequence[Turn]) -> bool | None:
    proofs: dict[bool, Turn] = {}
    for turn in turns:
        if isinstance(turn.when, str) and (date := _YEAR_LAST.search(turn.when[:_LONGEST])):
            first, second = int(date[1]) > 12, int(date[2]) > 12
            if first != second:
                proofs.setdefault(first, turn)
            if len(proofs) == 2:
                other = proofs[not first]
                raise BadFileError(
                    f"{shown(turn.when)} and {shown(other.when)} ({other.place}) put day and "
                    "month in different orders. Write all dates like 2025-03-01.",
                    turn.place,
                )
    return next(iter(proofs), None)


def _from_number(text: str) -> datetime | None:
    if not _NUMBER.fullmatch(text):
        return None
    if len(text) in (8, 12, 14) and text.isdigit() and text.startswith(("19", "20")):
        return datetime.fromisoformat(f"{text[:8]}T{text[8:] or '00'}")
    number = float(text.replace(",", "."))
    for per_second in (1, 1e3, 1e6, 1e9):
        if _FIRST_UNIX_SECOND <= number / per_second < _LAST_UNIX_SECOND:
            return datetime.fromtimestamp(number / per_second, UTC)
    raise BadFileError(
        f"the number {text} is not a Unix time. If a spreadsheet wrote it, format the column as "
        "dates like 2025-03-01 14:30."
    )


def _from_iso(text: str) -> datetime | None:
    # fromisoformat takes any character before the time, and reads 14.30 as a fraction of a second.
    if not re.fullmatch(r"[\d-]{8,10}(?:[T ]\d\d:?\d\d[\d:.,+Z-]*)?", text):
        return None
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        return None


def _from_words(text: str, day_first: bool | None) -> datetime:
    rest = _IN_THE_WAY.sub(" ", text.upper().replace(".M.", "M"))
    rest = _NEEDLESS_PM.sub(r"\1", rest)
    if date := _NUMERIC.search(rest):
        rest = rest.replace(date[0], _in_iso_order(text, date, day_first), 1)
    one, other = (parser.parse(rest, default=default, tzinfos=_zone) for default in _DEFAULTS)
    if one != other:
        raise ValueError
    return one


def _in_iso_order(text: str, date: re.Match[str], day_first: bool | None) -> str:
    """Left to itself, dateutil swaps day and month wherever that makes a date."""
    one, two, last = map(int, date.groups())
    if len(date[1]) == 4:
        return f"{datetime(one, two, last, tzinfo=UTC).date()}"
    if day_first is None and len(date[3]) < 4:
        raise BadFileError(
            f"{shown(text)} has a two-digit year, so its order is unclear. If the year is last, "
            "pass --day-first or --month-first; if not, write it like 2025-03-01."
        )
    if day_first is None and one != two and 0 < one <= 12 and 0 < two <= 12:
        months = [names[-1] for names in parser.parserinfo.MONTHS]
        raise BadFileError(
            f"{shown(text)} could be {one} {months[two - 1]} or {months[one - 1]} {two}. "
            "Pass --day-first or --month-first."
        )
    day, month = (one, two) if (one > 12 if day_first is None else day_first) else (two, one)
    year = parser.parserinfo().convertyear(last, len(date[3]) == 4)
    return f"{datetime(year, month, day, tzinfo=UTC).date()}"


def _zone(name: str | None, seconds: int | None) -> timezone | None:
    if seconds is None and name and name not in _ZONES:
        raise BadFileError(
            f"the time zone {shown(name)} is unknown or names several zones. "
            "Write it as an offset, like +05:30."
        )
    if seconds is not None:
        return timezone(timedelta(seconds=seconds))
    return timezone(timedelta(hours=_ZONES[name])) if name else None
