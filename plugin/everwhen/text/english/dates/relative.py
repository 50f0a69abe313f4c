"""Read dates that count from the time of writing: "yesterday", "last week", "2 months ago"."""

from everwhen.text.english.dates import periods
from everwhen.text.english.dates.periods import (
    ONE_DAY,
    ONE_HOUR,
    SATURDAY,
    Period,
    days_from,
    midnight,
    shift,
)
from everwhen.text.english.dates.rules import Reading, Rule, Scene
from everwhen.text.english.scanning import either, triggers

_NUMBER_WORDS = (
    "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_VALUES = (
    {word: index + 1.0 for index, word in enumerate(_NUMBER_WORDS.split())}
    | {word: 10 * index + 20.0 for index, word in enumerate(_TENS.split())}
    | {"half": 0.5}
)
_VAGUE = {"couple": (2.0, 3.0), "few": (2.0, 5.0), "several": (3.0, 7.0), "some": (2.0, 7.0)}
_UNITS = {
    spelling + plural: names.split()[0]
    for names in (
        "minute min,hour hr h,day d,week wk w,fortnight,month mo mth,quarter,year yr y,decade"
    ).split(",")
    for spelling in names.split()
    for plural in (("", "s") if len(spelling) > 1 else ("",))
}
_DAY_OFFSETS = {"today": 0, "yesterday": -1, "yday": -1, "tomorrow": 1, "tmrw": 1, "tmr": 1}
_HOURS_OF = {"morning": (0, 12), "afternoon": (12, 18), "evening": (17, 24), "night": (18, 30)}

_EXACT = (
    rf"(?:\d{{1,3}}(?:\.\d)?|{either(_TENS)}(?:[-\s]{either(_NUMBER_WORDS)})?"
    rf"|{either(_NUMBER_WORDS)})"
)
_AMOUNT = (
    rf"(?:(?P<low>{_EXACT})(?:(?: or | to |-)(?P<high>{_EXACT}))?(?P<half> and a half)? ?"
    r"|(?:a )?(?P<vague>couple|few|several|some)(?: of)? |(?P<article>half an?|an?) )"
)
_UNIT = rf"(?P<unit>{either(' '.join(_UNITS))})\b(?P<half_after> and a half)?"
_ABOUT = r"(?:(?:about|around|roughly|almost|nearly|over|just|like|exactly) )?"
_OWNERS = frozenset("my your his her our their its".split())


def _amounts(scene: Scene) -> tuple[float, float]:
    """The least and the most that the amount may mean."""
    match = scene.match
    if match["vague"]:
        return _VAGUE[match["vague"]]
    half = 0.5 if match["half"] or match["half_after"] else 0.0
    low = _number(match["low"] or match["article"] or "one") + half
    high = _number(match["high"]) if match["high"] else low
    return min(low, high), max(low, high)


def _number(written: str) -> float:
    if written[0].isdigit():
        return float(written)
    return sum(_VALUES.get(word, 0) for word in written.replace("-", " ").split()) or 1.0


def _around(scene: Scene, direction: int) -> Reading:
    """People round, so the window reaches half a unit to each side of the point."""
    unit, now = _UNITS[scene.match["unit"]], scene.anchor
    first, last = sorted(direction * amount for amount in _amounts(scene))
    if unit == "day":
        return Reading(
            Period(midnight(now + first * ONE_DAY), midnight(now + (last + 1) * ONE_DAY))
        )
    slack = min(0.5, abs(first) / 2) or 0.5
    if unit in ("minute", "hour"):
        return Reading(Period(shift(now, unit, first - slack), shift(now, unit, last + slack)))
    noon = midnight(now) + 12 * ONE_HOUR
    start, end = shift(noon, unit, first - slack), shift(noon, unit, last + slack)
    return Reading(Period(midnight(start), midnight(end + 12 * ONE_HOUR)))


def _ago(scene: Scene) -> Reading | None:
    if scene.match["way"] == "back" and scene.followed_by(r"(?: |-)to(?: |-)back"):
        return None
    return _around(scene, -1 if scene.match["way"] in ("ago", "back") else 1)


def _ahead(scene: Scene) -> Reading | None:
    # "I read it in two days" is how long it took.
    return _around(scene, 1) if scene.tense() == "future" else None


def _stretch(scene: Scene) -> Reading | None:
    """Tell "the past month", which ends today, from "last month", a page of the calendar."""
    match, now = scene.match, scene.anchor
    which, unit = match["which"], _UNITS[match["unit"]]
    if scene.followed_by(r" of\b") or scene.word_before() in _OWNERS or len(match["unit"]) == 1:
        return None
    counted = bool(match["low"] or match["vague"] or match["article"])
    plural = match["unit"].endswith("s")
    if not (counted or plural or match["the"] or which == "past"):
        if unit not in ("week", "month", "quarter", "year"):
            return None
        offset = {"last": -1, "previous": -1, "this": 0}.get(which, 1)
        return Reading(periods.calendar_unit(now, unit, offset))
    if which == "this":
        return None
    count = _VAGUE["few"][1] if plural and not counted else _amounts(scene)[1]
    exact = unit in ("minute", "hour")
    # "The next day" and "the last day" of a story count from the story.
    told = not counted and (which != "past" and (unit == "day" or which == "next"))
    needs = frozenset({"in", "over", "for", "during"}) if told else None
    if which in ("next", "coming"):
        end = shift(now, unit, count)
        return Reading(
            Period(now, end) if exact else Period(midnight(now), days_from(end).end), needs
        )
    start = shift(now, unit, -count)
    return Reading(
        Period(start, now + ONE_HOUR / 60)
        if exact
        else Period(midnight(start), days_from(now).end),
        needs,
    )


def _before_last(scene: Scene) -> Reading:
    offset = -2 if scene.match["before"] else 2
    return Reading(periods.calendar_unit(scene.anchor, scene.match["unit"], offset))


def _current(scene: Scene) -> Reading:
    period = periods.calendar_unit(scene.anchor, scene.match["unit"])
    return Reading(period, needs=frozenset({"part"}))


def _weekend(scene: Scene) -> Reading | None:
    match = scene.match
    if scene.followed_by(r" of\b") or scene.word_before() in _OWNERS:
        return None
    saturday = periods.first_weekday(scene.anchor - ONE_DAY, SATURDAY)
    weekends = [days_from(saturday + 7 * step * ONE_DAY, 2) for step in (-1, 0, 1)]
    if match["count"]:
        last = scene.choose(weekends, "last").start
        return Reading(days_from(last - 7 * (_number(match["count"]) - 1) * ONE_DAY, 2))
    which = " ".join((match["which"] or "").split())
    if which == "this" and scene.tense() != "past":
        return Reading(weekends[1])
    if which == "next":
        return Reading(weekends[1 if scene.anchor.weekday() < 3 else 2])
    if which != "the":
        return Reading(scene.choose(weekends, which))
    if scene.tense() == "unknown":
        return None
    return Reading(scene.choose(weekends), frozenset({"over", "at", "on", "during", "since"}))


def _near_day(scene: Scene) -> Reading | None:
    match = scene.match
    if scene.followed_by(r"'s (?:\w{1,12} )?(?:world|society|age|economy|market|standards)\b"):
        return None
    offset = _DAY_OFFSETS[match["day"]] * (2 if match["further"] else 1)
    return _part_of_day(scene, offset, match["part"])


def _this_part(scene: Scene) -> Reading | None:
    if scene.followed_by(r" of\b") or scene.word_before() in _OWNERS | {"the"}:
        return None
    return _part_of_day(scene, -1 if scene.match["last"] else 0, scene.match["part"] or "night")


def _part_of_day(scene: Scene, offset: int, part: str | None) -> Reading:
    start = midnight(scene.anchor) + offset * ONE_DAY
    first, last = _HOURS_OF[part] if part else (0, 24)
    return Reading(Period(start + first * ONE_HOUR, start + last * ONE_HOUR))


def _other_day(scene: Scene) -> Reading:
    return Reading(days_from(scene.anchor - 7 * ONE_DAY, 7))


_UNIT_CUES = triggers(" ".join(unit for unit in _UNITS if unit != "d")) | triggers("ago")
_CALENDAR = "(?P<unit>week|month|quarter|year)"
RULES = (
    Rule(
        triggers("ago back now today"),
        rf"\b(?<![.,$]){_ABOUT}{_AMOUNT}{_UNIT}(?: or so)? (?P<way>ago|back|from now|from today)\b",
        _ago,
        _UNIT_CUES,
    ),
    Rule(
        triggers("minutes hour hours day days week weeks wks month months year years"),
        rf"in(?<!\win) {_ABOUT}{_AMOUNT}{_UNIT}(?! (?:ago|back|of)\b)(?:'? time)?",
        _ahead,
        triggers("in"),
    ),
    Rule(
        triggers("last past previous next coming this"),
        r"\b(?:(?P<the>the|these|this) )?(?P<which>last|past|previous|next|coming|this) "
        rf"{_AMOUNT}?{_UNIT}",
        _stretch,
        _UNIT_CUES,
    ),
    Rule(
        triggers("last next"),
        rf"the {_CALENDAR} (?:(?P<before>before last)|after next)\b(?! (?:week|month|year))",
        _before_last,
        triggers("before after"),
    ),
    Rule(
        triggers("end start beginning middle earlier later"),
        rf"the {_CALENDAR}\b(?! of)",
        _current,
        triggers("week month quarter year"),
    ),
    Rule(
        triggers("weekend weekends"),
        r"\b(?:(?:the )?(?P<which>this past|this coming|last|past|next|coming|this|the) weekend"
        rf"|(?P<count>{_EXACT}) weekends ago)\b",
        _weekend,
    ),
    Rule(
        triggers(" ".join(_DAY_OFFSETS)),
        r"\b(?P<further>(?:the )?day (?:before(?= y)|after(?= t[om][mr])) )?"
        rf"(?P<day>{either(' '.join(_DAY_OFFSETS))})(?: (?P<part>{'|'.join(_HOURS_OF)}))?\b",
        _near_day,
    ),
    Rule(
        triggers("morning afternoon evening night nite tonight tonite"),
        r"\b(?:this (?P<part>morning|afternoon|evening)|(?P<last>last) (?:night|nite|evening)"
        r"|tonight|tonite)\b",
        _this_part,
        triggers("this last tonight tonite"),
    ),
    Rule(triggers("other"), r"the other (?:day|night)\b", _other_day, triggers("day night")),
)
