"""Read the times in a chat file, however they are spelled, and never guess."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta, timezone

from everwhen.ingest.files.turns import BadFileError, Turn, shown

_MONTHS = (
    "January February March April May June July August September October November December"
).split()
_MONTH_NUMBERS = {"sept": 9} | {
    name.lower()[:length]: number for number, name in enumerate(_MONTHS, 1) for length in (3, 9)
}
# Left out: CST, IST, BST and others that name several zones.
_ZONES = {"z": 0, "utc": 0, "gmt": 0, "cet": 1, "cest": 2, "jst": 9}
_ZONES |= {"est": -5, "edt": -4, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7}
_LONGEST = 80
_FIRST_UNIX_SECOND, _LAST_UNIX_SECOND = 500_000_000, 5_000_000_000

_NUMBER = re.compile(r"\d+(?:[.,]\d+)?", re.ASCII)
_CLOCK = re.compile(
    r"(?:(?<=\d)t|(?<![\d:+]))(?P<hour>\d\d?)(?=:\d| ?[ap]\.?m)(?::(?P<minute>\d\d))?"
    r"(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?)?(?: ?(?P<half>[ap])\.?m\.?)?"
    r"(?: ?(?P<zone>[a-z]{1,4})\b)?(?: ?(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>\d\d)?)?"
    r"(?: \([a-z ]+\))?(?!\d)",
    re.ASCII,
)
_FILLER = re.compile(
    r"\b(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?|at|of)\b"
    r"|(?<=\d)(?:st|nd|rd|th)\b|[年月日]"
)
_DATE = re.compile(r"\W*(\d+|[a-z]+)\W*(\d+|[a-z]+)\W*(\d+)\W*", re.ASCII)
_PARTS = re.compile(r"\d+|[a-z]+")
_YEAR_LAST = re.compile(r"\b(\d\d?) ?[/.-] ?(\d\d?) ?[/.-] ?\d{4}\b", re.ASCII)
_LOOKS_LIKE_DATE = re.compile(r"\d{4}[/.-]\d\d?[/.-]\d\d?|\d\d?[/.-]\d\d?[/.-]\d{4}")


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
    """Each turn's time in UTC. One date such as 25/03/2025 settles the order for its file."""
    order = _order_shown(turns) if day_first is None else day_first
    times = []
    for turn in turns:
        try:
            times.append(None if turn.when is None else read_time(turn.when, order))
        except BadFileError as error:
            raise BadFileError(error.cause, turn.place) from None
    return times


def read_time(value: object, day_first: bool | None) -> datetime:
    """One time in UTC. No zone means UTC."""
    text = " ".join(str(value).split()).lstrip("'")
    try:
        if len(text) > _LONGEST:
            raise ValueError
        moment = _from_number(text) or _from_iso(text) or _from_words(text, day_first)
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError, KeyError):
        order = {None: "", True: " with the day first", False: " with the month first"}
        raise BadFileError(
            f"{shown(value)} can't be read as a date"
            f"{order[day_first] if _YEAR_LAST.search(text[:_LONGEST]) else ''}. "
            "Write it like 2025-03-01 or 2025-03-01T14:30:00Z."
        ) from None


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
    rest = text.lower()
    clock = _CLOCK.search(rest)
    if clock:
        rest = f"{rest[: clock.start()]} {rest[clock.end() :]}"
    rest = _FILLER.sub(" ", rest)
    parts = _PARTS.findall(rest)
    if len(parts) != 3 or not _DATE.fullmatch(rest) or not rest.isascii():
        raise ValueError
    day = datetime(*_year_month_day(text, parts, day_first), tzinfo=UTC)
    return _at_clock(day, clock) if clock else day


def _year_month_day(text: str, parts: list[str], day_first: bool | None) -> tuple[int, int, int]:
    first, second, last = parts
    if len(first) == 4 and first.isdigit():
        return int(first), _MONTH_NUMBERS.get(second) or int(second), int(last)
    if len(last) not in (2, 4):
        raise ValueError
    year = int(last) if len(last) == 4 else int(last) + (2000 if int(last) < 69 else 1900)
    if first.isalpha():
        return year, _MONTH_NUMBERS[first], int(second)
    if second.isalpha():
        return year, _MONTH_NUMBERS[second], int(first)
    one, two = int(first), int(second)
    if day_first is None and len(last) == 2:
        raise BadFileError(
            f"{shown(text)} has a two-digit year, so its order is unclear. If the year is last, "
            "pass --day-first or --month-first; if not, write it like 2025-03-01."
        )
    if day_first is None and one != two and 0 < one <= 12 and 0 < two <= 12:
        raise BadFileError(
            f"{shown(text)} could be {one} {_MONTHS[two - 1]} or {_MONTHS[one - 1]} {two}. "
            "Pass --day-first or --month-first."
        )
    return (year, two, one) if (one > 12 if day_first is None else day_first) else (year, one, two)


def _at_clock(day: datetime, clock: re.Match[str]) -> datetime:
    hour = int(clock["hour"])
    if clock["half"]:
        if hour > 12:
            raise ValueError
        hour = hour % 12 + (12 if clock["half"] == "p" else 0)
    if clock["zone"] and clock["zone"] not in _ZONES:
        raise BadFileError(
            f"the time zone {shown(clock['zone'].upper())} is unknown or names several zones. "
            "Write it as an offset, like +05:30."
        )
    offset = timedelta(hours=_ZONES[clock["zone"] or "z"])
    if clock["sign"]:
        offset = timedelta(hours=int(clock["hours"]), minutes=int(clock["minutes"] or 0))
    return day.replace(
        hour=hour,
        minute=int(clock["minute"] or 0),
        second=int(clock["second"] or 0),
        microsecond=int((clock["fraction"] or "").ljust(6, "0")[:6]),
        tzinfo=timezone(-offset if clock["sign"] == "-" else offset),
    )
