"""Adjust a period by the words before it: "end of", "mid-", "two days before"."""

import re
from datetime import datetime

from everwhen.text.english import calendar
from everwhen.text.english.dates.periods import (
    ONE_DAY,
    SATURDAY,
    Period,
    days_from,
    first_weekday,
    midnight,
)

_WEEKDAYS = calendar.WEEKDAYS.split()
_NTH = {"first": 0, "1st": 0, "second": 1, "2nd": 1, "third": 2, "3rd": 2, "fourth": 3, "4th": 3}
_COUNTS = {"a": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6}
_THIRDS = {"early": 0, "start": 0, "beginning": 0, "mid": 1, "middle": 1, "late": 2, "end": 2}

PART = (
    r"(?:(?:the )?(?P<edge>start|beginning|middle|end) of "
    r"|(?P<stage>early|earlier|late|later|mid)(?: in | on | |-)"
    rf"|(?:the )?(?P<nth>{'|'.join(_NTH)}|last|final) "
    rf"(?P<piece>day|weekend|week|half|{'|'.join(_WEEKDAYS)}) (?:of|in) "
    r"|(?:the )?(?P<around>weekend|week) of "
    rf"|(?P<count>the|\d\d?|{'|'.join(_COUNTS)}) "
    rf"(?P<step>day|night|weekend|week|{'|'.join(_WEEKDAYS)})s? "
    r"(?P<side>before|after) )"
)


def narrow(period: Period, words: re.Match[str], anchor: datetime) -> Period:
    """The time in or beside the period that a match of `PART` names."""
    start, end = period
    if words["side"]:
        return _beside(period, words)
    if words["around"]:
        if words["around"] == "week":
            return days_from(start - start.weekday() * ONE_DAY, 7)
        return days_from(first_weekday(start - ONE_DAY, SATURDAY), 2)
    if end - start < 7 * ONE_DAY:
        return period
    if words["nth"]:
        return _nth_piece(period, _NTH.get(words["nth"], -1), words["piece"])
    stage = words["edge"] or words["stage"]
    if stage in ("earlier", "later"):
        if not start <= anchor < end:
            return period
        today = days_from(anchor)
        return Period(start, today.end) if stage == "earlier" else Period(today.start, end)
    third, index = (end - start) / 3, _THIRDS[stage]
    return Period(midnight(start + index * third), midnight(end - (2 - index) * third))


def _beside(period: Period, words: re.Match[str]) -> Period:
    """As in "two days before Christmas" and "the Sunday after May 3"."""
    step, count = words["step"], words["count"]
    number = int(count) if count.isdigit() else _COUNTS.get(count, 1)
    length = 1 if step in ("day", "night") else 7
    if words["side"] == "before":
        start = period.start - number * length * ONE_DAY
    else:
        start = period.end + (number - 1) * length * ONE_DAY
    if step in ("day", "night", "week"):
        # "The week before" is those seven days; "a week before" is around the first of them.
        slack = 3 * ONE_DAY if step == "week" and count != "the" else 0 * ONE_DAY
        return days_from(start + (slack if words["side"] == "after" else -slack), length)
    weekday = SATURDAY if step == "weekend" else _WEEKDAYS.index(step)
    return days_from(first_weekday(start, weekday), 2 if step == "weekend" else 1)


def _nth_piece(period: Period, index: int, piece: str) -> Period:
    start, end = period
    if piece == "half":
        # Half a year is six months, which is not half its days.
        whole_year = (end - start).days in (365, 366) and start.month == 1
        middle = start.replace(month=7) if whole_year else midnight(start + (end - start) / 2)
        return Period(start, middle) if index == 0 else Period(middle, end)
    if piece in ("day", "week"):
        length = 1 if piece == "day" else 7
        return days_from((end if index < 0 else start) + index * length * ONE_DAY, length)
    weekday = SATURDAY if piece == "weekend" else _WEEKDAYS.index(piece)
    first = first_weekday((end if index < 0 else start) + 7 * index * ONE_DAY, weekday)
    return days_from(first, 2 if piece == "weekend" else 1)
