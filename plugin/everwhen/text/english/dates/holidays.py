"""Read dates that name a holiday."""

from collections.abc import Callable

from everwhen.text.english.dates import periods
from everwhen.text.english.dates.named import ANY_PREPOSITION, WHICH, YEAR
from everwhen.text.english.dates.periods import ONE_DAY, Period, day, days_from, first_weekday
from everwhen.text.english.dates.rules import Reading, Rule, Scene
from everwhen.text.english.scanning import triggers


def _on(month: int, number: int) -> Callable[[int], Period]:
    return lambda year: day(year, month, number)


def _first(weekday: int, month: int, number: int) -> Callable[[int], Period]:
    """The first such weekday on or after a date."""
    return lambda year: days_from(first_weekday(day(year, month, number).start, weekday))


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
    "good friday": lambda year: days_from(periods.easter(year).start - 2 * ONE_DAY),
    "mother day": _first(6, 5, 8),
    "memorial day": _first(0, 5, 25),
    "father day": _first(6, 6, 15),
    "independence day": _on(7, 4),
    "labor day": _first(0, 9, 1),
    "halloween": _on(10, 31),
    "thanksgiving": _first(3, 11, 22),
    "black friday": _first(4, 11, 23),
    "cyber monday": lambda year: days_from(_first(3, 11, 22)(year).start + 4 * ONE_DAY),
}
_HOLIDAY = "|".join(name.replace(" ", r"(?:'?s|\.)? ") for name in _HOLIDAYS)


def _skeleton(name: str) -> str:
    """The same for "New Year's Eve" and "new year eve"."""
    return "".join(letter for letter in name if letter.isalpha() and letter != "s")


_NAMES = {_skeleton(name): name for name in _HOLIDAYS}


def _holiday(scene: Scene) -> Reading | None:
    match = scene.match
    if scene.word_before() in ("chinese", "lunar", "a") or scene.followed_by(" island"):
        return None
    name = _NAMES[_skeleton(match["holiday"])]
    reading = scene.yearly(_HOLIDAYS[name])
    if match["which"] or match["year"] or match["day"] or name.endswith(("day", "eve")):
        return reading
    # "For Christmas" is a date and "for Christmas lights" is not.
    if scene.followed_by(r" (?:trees?|lights|gifts?|presents?|cards?|songs?|eggs?|costumes?)\b"):
        return None
    return reading._replace(
        needs=ANY_PREPOSITION - {"from"} if name == "valentine" else ANY_PREPOSITION
    )


_PATTERN = rf"\b(?:the )?{WHICH}(?P<holiday>{_HOLIDAY})(?:'?s)?(?P<day> day| sunday)?\b{YEAR}"
RULES = (
    Rule(
        triggers(
            "christmas xmas boxing nye valentine valentines patrick patricks easter friday "
            "mother mothers memorial father fathers independence labor halloween thanksgiving cyber"
        ),
        _PATTERN,
        _holiday,
    ),
    Rule(triggers("year years"), _PATTERN, _holiday, triggers("new")),
)
