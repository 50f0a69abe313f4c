"""Read dates that use a name: months, weekdays, seasons and quarters."""

from everwhen.text.english import calendar
from everwhen.text.english.dates import periods
from everwhen.text.english.dates.periods import ONE_DAY, day, days_from, first_weekday, months
from everwhen.text.english.dates.rules import Reading, Rule, Scene
from everwhen.text.english.scanning import either, triggers

_MONTH_NAMES = f"{calendar.MONTHS} {calendar.SHORT_MONTHS}"
_MONTH_ORDER = [name[:3] for name in _MONTH_NAMES.split()[:12]]
_ONLY_MONTHS = frozenset("january february july september october november december".split())
_WEEKDAY_NAMES = f"{calendar.WEEKDAYS} {calendar.SHORT_WEEKDAYS}"
_WEEKDAY_ORDER = [name[:3] for name in _WEEKDAY_NAMES.split()[:7]]

_SEASON_STARTS = {"spring": 3, "summer": 6, "fall": 9, "autumn": 9, "winter": 12}
_QUARTERS = {"first": 1, "1st": 1, "second": 2, "2nd": 2, "third": 3, "3rd": 3}
_ORDINALS = (
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
    "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
)

WHICH = r"(?:(?P<which>this past|this coming|last|next|this|coming) )?"
YEAR = (
    r"(?:(?:, ?| )(?:of |in )?"
    r"(?P<year>(?:1[6-9]|2[01])\d\d|'\d\d|(?:last|this|next) year)(?![\w']))?"
)
_MONTH = rf"(?P<month>{either(_MONTH_NAMES)})\b"
_WEEKDAY = rf"(?P<weekday>{either(_WEEKDAY_NAMES)})\b"
_NTH = r"(?:st|nd|rd|th)"
_THROUGH = r"(?: ?[-–] ?| (?:to|through|until) (?:the )?)"

_FIRM = frozenset({"in", "during", "since", "until", "before", "after", "as of", "part"})
ANY_PREPOSITION = _FIRM | {"on", "at", "for", "over", "by", "from", "around"}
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
        return reading._replace(needs=ANY_PREPOSITION)
    return reading


def _month(scene: Scene) -> Reading | None:
    match, month = scene.match, _month_number(scene)
    name, capitalised = match["month"], scene.capitalised("month")
    needs = None
    if not match["year"]:
        # "February 30" is a mistake, and not all of February.
        if scene.followed_by(r" \d\d?(?:st|nd|rd|th)?\b(?! \w)"):
            return None
        if name not in _ONLY_MONTHS and scene.followed_by(r" (?:said|says|told|asked|called)\b"):
            return None
        if match["which"] == "this" and name in ("may", "mar") and not capitalised:
            needs = ANY_PREPOSITION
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
        return Reading(days_from(monday + weekday * ONE_DAY))
    is_word = name in ("sat", "sun", "wed", "mon") and which not in ("last", "next")
    if is_word and not scene.followed_by(_CLAUSE_GOES_ON):
        return None
    needs = None if which or name.endswith("day") else frozenset({"on", "since", "until", "by"})
    if not which and scene.is_habit():
        return None
    coming = first_weekday(scene.anchor, weekday)
    # Nobody says "I went on Friday" of the day on which they say it.
    if not which and weekday == scene.anchor.weekday() and scene.tense() == "past":
        return Reading(days_from(coming - 7 * ONE_DAY), needs, floats=True)
    period = scene.choose((days_from(coming + 7 * step * ONE_DAY) for step in (-1, 0, 1)), which)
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
    general = (
        scene.tense() == "unknown" or scene.opens_a_name() or scene.followed_by(r" (?:of|months)\b")
    )
    return None if general else reading._replace(needs=_FIRM | {"over"})


def _quarter(scene: Scene) -> Reading | None:
    match = scene.match
    if match["nth"] and not match["year"]:
        return None
    number = int(match["number"]) if match["number"] else _QUARTERS.get(match["nth"], 4)
    reading = scene.yearly(lambda year: months(year, 3 * number - 2, 3))
    return reading if match["year"] else reading._replace(needs=_FIRM | {"for", "by"})


_MONTH_CUES = triggers(_MONTH_NAMES)
RULES = (
    Rule(
        _MONTH_CUES,
        rf"\b{_MONTH}\.? (?:the )?(?P<day>\d\d?)(?P<nth>{_NTH})?"
        rf"(?:{_THROUGH}(?P<last>\d\d?){_NTH}?(?! ?[ap]m| {either(_MONTH_NAMES)}\b))?"
        rf"\b(?![:./]\d|,\d{{3}}\b){YEAR}",
        _month_and_day,
    ),
    Rule(
        _MONTH_CUES,
        rf"\b(?<![$#.:/-])(?:the )?(?P<day>\d\d?|{either(_ORDINALS)}(?= of))(?P<nth>{_NTH})?"
        rf"(?:{_THROUGH}(?P<last>\d\d?){_NTH}?)? (?:of )?{_MONTH}{YEAR}",
        _month_and_day,
    ),
    Rule(_MONTH_CUES, rf"\b(?:the month of )?{WHICH}{_MONTH}{YEAR}", _month),
    Rule(
        triggers(_WEEKDAY_NAMES),
        rf"\b(?:(?P<week_first>last|this|next) week,? (?:on )?)?{WHICH}{_WEEKDAY}"
        r"(?: (?:of )?(?P<week>last|this|next) week\b)?",
        _weekday,
    ),
    Rule(
        triggers(" ".join(_SEASON_STARTS)),
        rf"\b(?:the )?{WHICH}(?P<season>{'|'.join(_SEASON_STARTS)})\b{YEAR}",
        _season,
    ),
    Rule(
        triggers("q quarter"),
        r"\b(?:q(?P<number>[1-4])|(?:the )?(?P<nth>first|second|third|fourth|last|[1-4]"
        rf"{_NTH}) quarter)\b{YEAR}",
        _quarter,
    ),
)
