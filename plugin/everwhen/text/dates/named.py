"""Read dates that use a name: months, weekdays, seasons, quarters and holidays."""

from collections.abc import Callable
from datetime import datetime

from everwhen.text.dates import periods
from everwhen.text.dates.periods import DAY, Period, day, days_from, first_weekday, months
from everwhen.text.dates.rules import Reading, Rule, Scene
from everwhen.text.dates.scanning import cues, either

_MONTH_NAMES = (
    "january february march april may june july august september october november december "
    "jan feb mar apr jun jul aug sep sept oct nov dec"
)
_MONTH_ORDER = [name[:3] for name in _MONTH_NAMES.split()[:12]]
_ONLY_MONTHS = frozenset("january february july september october november december".split())
_WEEKDAY_NAMES = (
    "monday tuesday wednesday thursday friday saturday sunday "
    "mon tue tues wed weds thu thur thurs fri sat sun"
)
_WEEKDAY_ORDER = [name[:3] for name in _WEEKDAY_NAMES.split()[:7]]
_SEASON_STARTS = {"spring": 3, "summer": 6, "fall": 9, "autumn": 9, "winter": 12}
_QUARTERS = {"first": 1, "1st": 1, "second": 2, "2nd": 2, "third": 3, "3rd": 3}
_ORDINALS = (
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
    "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
)

_WHICH = r"(?:(?P<which>this past|this coming|last|next|this|coming) )?"
_YEAR = r"(?:,? (?:of |in )?(?P<year>(?:1[6-9]|2[01])\d\d|'\d\d|(?:last|this|next) year)(?![\w']))?"
_MONTH = rf"(?P<month>{either(_MONTH_NAMES)})\b"
_WEEKDAY = rf"(?P<weekday>{either(_WEEKDAY_NAMES)})\b"
_NTH = r"(?:st|nd|rd|th)"
_THROUGH = r"(?: ?[-–] ?| (?:to|through|until) (?:the )?)"

_FIRM = frozenset({"in", "during", "since", "until", "before", "after", "as of", "part"})
_ANY = _FIRM | {"on", "at", "for", "over", "by", "from", "around"}
_CLAUSE_GOES_ON = (
    r"\s?(?:$|[.,;:!?)\n])| "
    + either("i we and but so at to for with when because morning afternoon evening night")
    + r"\b"
)


def _month_number(scene: Scene) -> int:
    return _MONTH_ORDER.index(scene.match["month"][:3]) + 1


def _month_and_day(scene: Scene) -> Reading | None:
    match, month = scene.match, _month_number(scene)
    written = match["day"]
    number = int(written) if written.isdigit() else _ORDINALS.split().index(written) + 1
    bare = not (match["nth"] or match["year"])
    if bare and match.start("day") > match.start("month") and scene.counts_something():
        return None
    is_verb = match["month"] in ("may", "march", "mar") and not scene.capitalised("month")
    if is_verb and not match["year"] and scene.followed_by(r" (?:be|have|not|also|need|seem)\b"):
        return None
    length = max(1, int(match["last"] or 0) - number + 1)
    # February 29 may be eight years away.
    reach = 8 if (month, number) == (2, 29) else 2
    reading = scene.yearly(lambda year: days_from(day(year, month, number).start, length), reach)
    if is_verb and bare and not scene.followed_by(_CLAUSE_GOES_ON):
        return reading._replace(needs=_ANY)
    return reading


def _month(scene: Scene) -> Reading | None:
    match, month = scene.match, _month_number(scene)
    name, capitalised = match["month"], scene.capitalised("month")
    needs = None
    if not match["year"]:
        if name not in _ONLY_MONTHS and scene.followed_by(r" (?:said|says|told|asked|called)\b"):
            return None
        if match["which"] == "this" and name in ("may", "mar") and not capitalised:
            needs = _ANY
        elif not match["which"] and name not in _ONLY_MONTHS:
            # April, May, June, August and Jan are people too, who give and are given things.
            is_name = name in ("april", "may", "june", "august", "jan", "mar")
            if is_name and scene.followed_by("'s"):
                return None
            needs = _FIRM if is_name else _FIRM | {"for", "by", "from", "around"}
            if name == "may" and not capitalised and scene.followed_by(r" (?:be|have|not)\b"):
                return None
    return scene.yearly(lambda year: months(year, month))._replace(needs=needs)


def _weekday(scene: Scene) -> Reading | None:
    match = scene.match
    name, which = match["weekday"], " ".join((match["which"] or "").split())
    weekday = _WEEKDAY_ORDER.index(name[:3])
    if week := match["week"] or match["week_first"]:
        offset = {"last": -1, "this": 0, "next": 1}[week]
        monday = periods.calendar_unit(scene.anchor, "week", offset).start
        return Reading(days_from(monday + weekday * DAY))
    is_word = name in ("sat", "sun", "wed", "mon") and which not in ("last", "next")
    if is_word and not scene.followed_by(_CLAUSE_GOES_ON):
        return None
    coming = first_weekday(scene.anchor, weekday)
    period = scene.choose((days_from(coming + 7 * step * DAY) for step in (-1, 0, 1)), which)
    needs = None if which or name.endswith("day") else frozenset({"on", "since", "until", "by"})
    return Reading(period, needs, floats=not which)


def _season(scene: Scene) -> Reading | None:
    match = scene.match
    month = _SEASON_STARTS[match["season"]]
    if scene.followed_by(r" (?:boot|framework|rolls?|onions?|water|squash|asleep|apart)\b"):
        return None
    # "Winter 2024" is the one that holds January 2024.
    back = int(month == 12 and bool(match["year"]))
    reading = scene.yearly(lambda year: months(year - back, month, 3))
    if match["which"] or match["year"]:
        return reading
    # "I swim in the summer" is about every summer.
    general = scene.tense() == "unknown" or scene.followed_by(r" (?:of|months)\b")
    return None if general else reading._replace(needs=_FIRM | {"over"})


def _quarter(scene: Scene) -> Reading | None:
    match = scene.match
    if match["nth"] and not match["year"]:
        return None
    number = int(match["number"]) if match["number"] else _QUARTERS.get(match["nth"], 4)
    reading = scene.yearly(lambda year: months(year, 3 * number - 2, 3))
    return reading if match["year"] else reading._replace(needs=_FIRM | {"for", "by"})


def _on(month: int, number: int) -> Callable[[int], Period]:
    return lambda year: day(year, month, number)


def _first(weekday: int, month: int, number: int) -> Callable[[int], Period]:
    def make(year: int) -> Period:
        start: datetime = day(year, month, number).start
        return days_from(first_weekday(start, weekday))

    return make


# Holidays whose date differs between countries follow the United States.
_HOLIDAYS = {
    "christmas eve": _on(12, 24),
    "christmas": _on(12, 25),
    "xmas eve": _on(12, 24),
    "xmas": _on(12, 25),
    "boxing day": _on(12, 26),
    "new year eve": _on(12, 31),
    "nye": _on(12, 31),
    "new year": _on(1, 1),
    "valentine": _on(2, 14),
    "st patrick day": _on(3, 17),
    "easter": periods.easter,
    "good friday": lambda year: days_from(periods.easter(year).start - 2 * DAY),
    "mother day": _first(6, 5, 8),
    "memorial day": _first(0, 5, 25),
    "father day": _first(6, 6, 15),
    "independence day": _on(7, 4),
    "labor day": _first(0, 9, 1),
    "halloween": _on(10, 31),
    "thanksgiving": _first(3, 11, 22),
    "black friday": _first(4, 11, 23),
    "cyber monday": lambda year: days_from(_first(3, 11, 22)(year).start + 4 * DAY),
}
_HOLIDAY = "|".join(name.replace(" ", r"(?:'?s|\.)? ") for name in _HOLIDAYS)


def _holiday(scene: Scene) -> Reading | None:
    match = scene.match
    if scene.word_before() in ("chinese", "lunar", "a") or scene.followed_by(" island"):
        return None
    name = " ".join(
        word if word.endswith("mas") else word.rstrip("s.").rstrip("'")
        for word in match["holiday"].split()
    )
    reading = scene.yearly(_HOLIDAYS[name])
    if match["which"] or match["year"] or match["day"] or name.endswith(("day", "eve")):
        return reading
    # "For Christmas" is a date and "for Christmas lights" is not.
    if scene.followed_by(r" (?:trees?|lights|gifts?|presents?|cards?|songs?|eggs?|costumes?)\b"):
        return None
    return reading._replace(needs=_ANY - {"from"} if name == "valentine" else _ANY)


_MONTH_CUES = cues(_MONTH_NAMES)
RULES = (
    Rule(
        _MONTH_CUES,
        rf"\b{_MONTH}\.? (?:the )?(?P<day>\d\d?)(?P<nth>{_NTH})?"
        rf"(?:{_THROUGH}(?P<last>\d\d?){_NTH}?(?! ?[ap]m| {either(_MONTH_NAMES)}\b))?"
        rf"\b(?![:.,/]\d){_YEAR}",
        _month_and_day,
    ),
    Rule(
        _MONTH_CUES,
        rf"\b(?<![$#.:/-])(?:the )?(?P<day>\d\d?|{either(_ORDINALS)}(?= of))(?P<nth>{_NTH})?"
        rf"(?:{_THROUGH}(?P<last>\d\d?){_NTH}?)? (?:of )?{_MONTH}{_YEAR}",
        _month_and_day,
    ),
    Rule(_MONTH_CUES, rf"\b(?:the month of )?{_WHICH}{_MONTH}{_YEAR}", _month),
    Rule(
        cues(_WEEKDAY_NAMES),
        rf"\b(?:(?P<week_first>last|this|next) week,? (?:on )?)?{_WHICH}{_WEEKDAY}"
        r"(?: (?:of )?(?P<week>last|this|next) week\b)?",
        _weekday,
    ),
    Rule(
        cues(" ".join(_SEASON_STARTS)),
        rf"\b(?:the )?{_WHICH}(?P<season>{'|'.join(_SEASON_STARTS)})\b{_YEAR}",
        _season,
    ),
    Rule(
        cues("q quarter"),
        r"\b(?:q(?P<number>[1-4])|(?:the )?(?P<nth>first|second|third|fourth|last|[1-4]"
        rf"{_NTH}) quarter)\b{_YEAR}",
        _quarter,
    ),
    Rule(
        cues(
            "christmas xmas boxing nye new valentine valentines patrick patricks easter friday "
            "mother mothers memorial father fathers independence labor halloween thanksgiving cyber"
        ),
        rf"\b(?:the )?{_WHICH}(?P<holiday>{_HOLIDAY})(?:'?s)?(?P<day> day| sunday)?\b{_YEAR}",
        _holiday,
    ),
)
