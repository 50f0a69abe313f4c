"""Read dates that are written in digits, and leave other numbers alone."""

from contextlib import suppress
from datetime import UTC, datetime, timedelta

from everwhen.text.english.dates.periods import Period, day, months, shift
from everwhen.text.english.dates.rules import Reading, Rule, Scene, full_year
from everwhen.text.english.scanning import either

# Digits that touch these belong to an identifier, version, path, price or longer number.
_ALONE = r"(?<![\w$€£#@=+/.:\\-])"
_ENDS = r"(?![\w%]|[-/.,:]\w)"
_YEAR = r"(?:19|20)\d\d"
_LABELS = frozenset(
    "version v release build port invoice inv order ticket issue id no. number ref goal".split()
)
_BEFORE_A_DAY = frozenset({"on", "since", "until", "by", "before", "after", "as of"})
_BEFORE_A_YEAR = frozenset({"in", "during", "since", "until", "before", "after", "as of", "part"})


def _iso(scene: Scene) -> Reading | None:
    match = scene.match
    if not match["time"]:
        if scene.word_before() in ("version", "v"):
            return None
        return Reading(day(int(match["y"]), int(match["m"]), int(match["d"])))
    date = f"{match['y']}-{match['m']:0>2}-{match['d']:0>2}"
    moment = datetime.fromisoformat(f"{date}T{match['time']}{match['zone'] or ''}".upper())
    start = (moment.astimezone(scene.zone) if moment.tzinfo else moment).replace(tzinfo=UTC)
    return Reading(Period(start, start + timedelta(seconds=1 if match["seconds"] else 60)))


def _year_and_month(scene: Scene) -> Reading | None:
    if scene.word_before() in _LABELS:
        return None
    return Reading(months(int(scene.match["y"]), int(scene.match["m"])))


def _day_and_month(scene: Scene) -> Reading | None:
    match = scene.match
    month, number = int(match["first"]), int(match["second"])
    if month > 12 or match["mark"] == ".":
        month, number = number, month
    if match["y"]:
        # 1.2.10 is a version, and 10-12-14 may be anything.
        if scene.word_before() in _LABELS or (match["mark"] != "/" and len(match["y"]) == 2):
            return None
        return Reading(day(full_year(match["y"], scene.anchor), month, number))
    if match["mark"] != "/" or match[0] == "24/7" or scene.counts_something():
        return None
    return scene.yearly(lambda year: day(year, month, number))._replace(needs=_BEFORE_A_DAY)


def _year(scene: Scene) -> Reading | None:
    match = scene.match
    if scene.counts_something() or scene.followed_by(r" (?:to|and|or) (?!19\d\d|20\d\d)\d"):
        return None
    # "The 2008 crisis" names a crisis.
    if match[0].startswith("the") and not (match["named"] or match["decade"]):
        return None
    first = int(match["y"])
    years = 10 if match["decade"] else int(match["last"] or first) - first + 1
    if years < 1:
        return None
    needs = _BEFORE_A_YEAR | {"from"} if match["last"] else _BEFORE_A_YEAR
    return Reading(months(first, 1, 12 * years), None if match["named"] else needs)


def _day_of_month(scene: Scene) -> Reading:
    repeats = []
    for step in range(-2, 3):
        with suppress(ValueError):
            month = shift(scene.anchor, "month", step)
            repeats.append(day(month.year, month.month, int(scene.match["d"])))
    return Reading(scene.choose(repeats), _BEFORE_A_DAY, floats=True)


# The cues of these rules are shapes, in which 0 stands for any digit.
RULES = (
    Rule(
        frozenset({b"0000-0", b"0000/0", b"0000.00.00"}),
        rf"{_ALONE}(?P<y>\d{{4}})(?<=[12]\d\d\d)(?P<mark>[-/]|\.(?=\d\d\.\d\d))(?P<m>\d\d?)(?P=mark)"
        r"(?P<d>\d\d?)(?:(?:t| )(?P<time>\d\d:\d\d(?P<seconds>:\d\d)?)(?:\.\d{1,9})?"
        rf"(?P<zone>z|[+-]\d\d(?::?\d\d)?)?)?{_ENDS}",
        _iso,
    ),
    Rule(frozenset({b"0000-00"}), rf"{_ALONE}(?P<y>{_YEAR})-(?P<m>\d\d){_ENDS}", _year_and_month),
    Rule(frozenset({b"00/0000"}), rf"{_ALONE}(?P<m>\d\d)/(?P<y>{_YEAR}){_ENDS}", _year_and_month),
    Rule(
        frozenset({b"0/0", b"0.0000", b"0-0000"}),
        rf"{_ALONE}(?P<first>\d\d?)(?P<mark>[-/.])(?P<second>\d\d?)"
        rf"(?:(?P=mark)(?P<y>{_YEAR}|\d\d))?{_ENDS}",
        _day_and_month,
    ),
    Rule(
        frozenset({b"0000"}),
        rf"(?:{_ALONE}|(?<=mid-))(?:the (?P<named>year )?)?(?P<y>{_YEAR})"
        rf"(?:(?P<decade>(?<=0)'?s)|[-–](?P<last>{_YEAR}))?{_ENDS}",
        _year,
    ),
    Rule(
        frozenset({b"0st", b"0nd", b"0rd", b"0th"}),
        r"the (?P<d>\d\d?)(?:st|nd|rd|th)(?=\s?(?:$|[.,;!?)\n])| "
        + either("i we and but at to for with when")
        + r"\b)",
        _day_of_month,
    ),
)
