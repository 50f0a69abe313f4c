"""Read when something is to happen: its day, its time of day, and a move from an earlier time."""

import re
from calendar import monthrange
from datetime import datetime, time
from typing import NamedTuple

from everwhen.text.english import calendar
from everwhen.text.english.dates.finding import NamedTime, find_times
from everwhen.text.english.dates.periods import ONE_DAY, shift
from everwhen.text.english.scanning import compiled, either, lowered

_CLOCK = (
    r"(?P<lead>\bat |@ ?)?(?P<half>\bhalf (?:past )?|\bquarter (?:past|to) )?"
    r"(?<![\w/.:$£€-])(?P<hour>[01]?\d|2[0-3])"
    r"(?:(?P<mark>[:.h])?(?P<minute>[0-5]\d))?(?: ?(?P<part>[ap])\.?m\b|(?P<oclock> o'?clock)|\b)"
)
_HOURS = "one two three four five six seven eight nine ten eleven twelve".split()
_SPELT_HOUR = (
    r"(?:(?<=\bat\s)|(?<=\bhalf\s)|(?<=[fr]\spast\s)|(?<=quarter\sto\s))"
    rf"({'|'.join(_HOURS)})\b(?! of\b)"
    rf"|\b({'|'.join(_HOURS)})(?= o'?clock| ?[ap]m\b)"
)
_FROM_TO = (
    r"(?<![\w/.:-])(1[0-2]|[1-9])([:.]\d\d)? ?(?:-|–|to|till|until) ?"
    r"(\d\d?)(?:[:.]\d\d)? ?([ap])m\b"
)
_ADDRESS = (
    r"\b\d+(?= (?:(?!on |at |in |[ap]m )[a-z]+ ){1,2}(?:street|st|road|rd|avenue|ave|lane)\b)"
)
_WEEKDAY = either(f"{calendar.WEEKDAYS} {calendar.SHORT_WEEKDAYS}")
_ORDINAL = r"(?:the )?\b(\d\d?(?:st|nd|rd|th))\b"
_MONTH = either(f"{calendar.MONTHS} {calendar.SHORT_MONTHS}")
_FULL_DATE = (
    rf"\b(?:(?P<before>\d\d?)(?:st|nd|rd|th)? (?:of )?)?(?P<month>{_MONTH})\b"
    r"(?(before)|\.? (?:the )?(?P<after>\d\d?)(?:st|nd|rd|th)?\b)(?:,? (?P<year>\d{4,})\b)?"
)
_LAST_CLOCK = 2359  # Up to this, four digits after a date may be its time of day.
_COUNTS = {"a": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "ten": 10}
_STEP = rf"(?P<count>\d\d?|{'|'.join(_COUNTS)}) (?P<unit>day|week|fortnight|month)s?\b"
_SHIFT = rf"\b(?:forward|up|back|out|off|by|postponed|delayed|slipped|another|extra) {_STEP}"
_SHIFT_AFTER = rf"\b{_STEP} (?:later|late|earlier|early|sooner)\b"
_FROM_NOW = (
    rf"\bin (?P<count>\d\d?|an|{'|'.join(_COUNTS)}) (?P<unit>minute|hour|day|week|fortnight)s?\b"
    r"(?! and| or)"
)
_FROM_A_DAY = rf"\b{_STEP} (?:on |from )?(?={_WEEKDAY}\b|to(?:day|morrow)\b)"
_LONGEST = 93 * ONE_DAY  # "Next year" is a hope, and no date.


class Appointment(NamedTuple):
    """From `start` until `end`, in local time. With a time of day, both are that moment."""

    start: datetime
    end: datetime


def find_appointment(words: str, said: datetime, old: Appointment | None) -> Appointment | None:
    """The time to come that some words name. If they move a plan, `old` fills in what they omit."""
    folded = lowered(words)
    day = _counted(folded, said) or _day(folded, said, old)
    clock = _time_of_day(folded, is_moved=old is not None)
    day = old if day is None and clock else day
    if day is None:
        return None
    if clock is None and old and old.start == old.end and "same time" in folded:
        clock = old.start.time()
    if clock is not None and day.end - day.start <= ONE_DAY:
        moment = datetime.combine(day.start.date(), clock, said.tzinfo)
        day = Appointment(moment, moment)
    return day if day.end > said else None


def shifted(words: str, old: Appointment) -> Appointment | None:
    """The time after a move such as "back a week" or "two days earlier"."""
    folded = lowered(words)
    if not (step := _step(folded)):
        return None
    count = _COUNTS.get(step["count"]) or int(step["count"])
    is_sooner = compiled(r"\b(?:earlier|sooner|early|forward|up)\b").search(folded, 0, step.end())
    return Appointment(
        *(shift(moment, step["unit"], -count if is_sooner else count) for moment in old)
    )


def is_shift(words: str) -> bool:
    """Whether `shifted` would find a move in them."""
    return _step(lowered(words)) is not None


def is_no_date(words: str) -> bool:
    """Whether they give a day that its month lacks, or a year too far off to be a plan's."""
    for date in compiled(_FULL_DATE).finditer(lowered(words)):
        month = [name[:3] for name in calendar.MONTHS.split()].index(date["month"][:3]) + 1
        is_in_month = 0 < int(date["before"] or date["after"]) <= monthrange(2000, month)[1]
        if not is_in_month or int(date["year"] or 0) > _LAST_CLOCK:
            return True
    return False


def lead_in(text: str, start: int) -> int:
    """Where the words of a time begin, with any "this" or "May" before the part at `start`."""
    first = max(start - 12, 0)
    lead = compiled(rf"\b(?:this|next|{_MONTH}) \Z").search(lowered(text[first:start]))
    return first + lead.start() if lead else start


def named_days(words: str, said: datetime) -> list[datetime]:
    """Every day to come that some words name, be it the old one or the new."""
    return [one.start for one in _times(lowered(words), said) if one.end - one.start <= ONE_DAY]


def _step(folded: str) -> re.Match[str] | None:
    return compiled(_SHIFT_AFTER).search(folded) or compiled(_SHIFT).search(folded)


def _counted(folded: str, said: datetime) -> Appointment | None:
    """For a plan "in two weeks" is one day, and so is "a week on Friday"."""
    if step := compiled(_FROM_A_DAY).search(folded):
        day = _day(folded[step.end() :], said, None)
        is_move = compiled(_SHIFT).search(folded)  # "Back a week from Friday" is `shifted`.
        start = day.start if day and not is_move and step["unit"] != "day" else None
    elif (step := compiled(_FROM_NOW).search(folded)) and len(_times(folded, said)) == 1:
        start = said if step["unit"] in ("minute", "hour") else _midnight(said)
    else:
        return None
    if start is None:
        return None
    count = int(step["count"]) if step["count"].isdigit() else _COUNTS.get(step["count"], 1)
    start = shift(start, step["unit"], count)
    return Appointment(start, start if step["unit"] in ("minute", "hour") else start + ONE_DAY)


def _midnight(moment: datetime) -> datetime:
    return datetime.combine(moment.date(), time(), moment.tzinfo)


def _day(folded: str, said: datetime, old: Appointment | None) -> Appointment | None:
    anchor = said
    # "Moved to Friday" and "moved to the 16th" mean the one near the old date.
    if old and not compiled(rf"\b(?:{_MONTH}|this|next|to(?:day|morrow|night))\b").search(folded):
        is_numbered = compiled(_ORDINAL).search(folded)
        if is_numbered or compiled(rf"\b{_WEEKDAY}\b").search(folded):
            anchor = max(said, old.start - (14 if is_numbered else old.start.weekday()) * ONE_DAY)
    found = [
        one for one in _times(folded, anchor) if one.end > said and one.end - one.start <= _LONGEST
    ]
    if old is not None:  # "From Tuesday to Friday" is then no stretch of days.
        found = [one for one in found if one.start.date() != old.start.date()] or found
    if not found:
        return None
    best = min(found, key=lambda one: max(one.end - one.start, ONE_DAY))
    if not compiled(_ORDINAL).search(folded) and best.start.date() == said.date():
        is_next = compiled(rf"(?<!this\s)\b{_WEEKDAY}\b").search(folded) and "today" not in folded
        if is_next:  # Nobody says "on Friday" of the day on which they say it.
            return Appointment(best.start + 7 * ONE_DAY, best.end + 7 * ONE_DAY)
    return Appointment(best.start, best.end)


def _times(folded: str, anchor: datetime) -> list[NamedTime]:
    """Here a bare "16th" or "fri" is a date, so each gets the words that show it."""
    folded = compiled(rf"\b{_WEEKDAY},? (?={_ORDINAL}|\d\d? {_MONTH}|{_MONTH} \d)").sub("", folded)
    if not compiled(rf"\b{_MONTH}\b").search(folded):
        folded = compiled(_ORDINAL).sub(r"; on the \1;", folded)
    folded = compiled(rf"\b{either(calendar.SHORT_WEEKDAYS)}\b").sub(_spelt_out, folded)
    return find_times(folded, anchor, "future") or find_times(f"on {folded}", anchor, "future")


def _spelt_out(short: re.Match[str]) -> str:
    return next(day for day in calendar.WEEKDAYS.split() if day.startswith(short[0][:3]))


def _time_of_day(folded: str, is_moved: bool) -> time | None:
    if compiled(r"\b(?:noon|midday)\b").search(folded):
        return time(12)
    folded = compiled(_SPELT_HOUR).sub(lambda hour: str(_HOURS.index(hour[0]) + 1), folded)
    folded = compiled(_ADDRESS).sub("", folded)
    if not (is_moved and "from" in folded):  # "From 3 to 4pm" is then the old hour and the new.
        folded = compiled(_FROM_TO).sub(_first_hour, folded)
    for match in compiled(_CLOCK).finditer(folded):
        if (
            match["lead"]
            or match["half"]
            or match["part"]
            or match["oclock"]
            or match["mark"] == ":"
        ):
            hour, part = int(match["hour"]), match["part"]
            is_bare = hour < 12 and not match["hour"].startswith("0")
            # Few things begin before eight in the morning.
            is_late = compiled(r"afternoon|evening|night").search(folded) or hour < 8
            if part or (is_bare and is_late and "morning" not in folded):
                hour = hour % 12 + 12 * (part != "a")
            if not (fraction := match["half"]):
                return time(hour, int(match["minute"] or 0))
            if "to" in fraction:
                return time((hour - 1) % 24, 45)
            return time(hour, 30 if "half" in fraction else 15)
    return None


def _first_hour(hours: re.Match[str]) -> str:
    """Of "3-4pm" and "9 to 5pm", when they begin: "3pm" and "9am"."""
    crosses_noon = int(hours[1]) % 12 > int(hours[3]) % 12
    return f"{hours[1]}{hours[2] or ''}{'p' if (hours[4] == 'p') != crosses_noon else 'a'}m"
