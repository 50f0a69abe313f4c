"""What a rule for one kind of date expression is given, and what it gives back."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from everwhen.text.dates.periods import Period
from everwhen.text.dates.tense import Tense, tense_at
from everwhen.text.scanning import compiled, either

_COUNTED = (
    r"\s?(?:[%€$£°]|"
    + either(
        "percent people persons users items words characters chars tokens lines rows pages steps "
        "points times bits bytes kb mb gb ms milliseconds seconds secs minutes mins hours hrs days "
        "weeks months years miles km meters metres feet ft inch inches mm cm kg g lb lbs oz ml cup "
        "cups tsp tbsp teaspoon tablespoon pound pounds dollars euros usd eur calories requests "
        "records files iterations epochs samples cases units pieces ways rpm px more bc bce of"
    )
    + r"\b)"
)


_HABIT = r"\b(?:every|each|usually|typically|normally)\b(?:(?!since|until|but)[^.!?\n])*\Z"


class Reading(NamedTuple):
    """A period, and how much support the words that name it need."""

    period: Period
    # One of these must come just before it: "in march" is a date and "march" is not.
    needs: frozenset[str] | None = None
    # It names no year or week, so the other end of a range may place it.
    floats: bool = False


@dataclass(slots=True)
class Scene:
    """A match of a rule in folded text, with the original text and the time it was written."""

    match: re.Match[str]
    original: str
    anchor: datetime
    forced: Tense | None = None

    def tense(self) -> Tense:
        return self.forced or tense_at(self.match.string, *self.match.span())

    def followed_by(self, pattern: str) -> bool:
        return compiled(pattern).match(self.match.string, self.match.end()) is not None

    def word_before(self) -> str:
        start = self.match.start()
        words = self.match.string[max(0, start - 16) : start].split()
        return words[-1] if words else ""

    def is_habit(self) -> bool:
        start = self.match.start()
        before = self.match.string[max(0, start - 48) : start]
        return compiled(_HABIT).search(before) is not None

    def opens_a_name(self) -> bool:
        """As the season does in "the Summer Olympics"."""
        after = self.original[self.match.end() : self.match.end() + 3]
        return len(after) == 3 and after[0] == " " and after[1].isupper() and after[2].islower()

    def counts_something(self) -> bool:
        return self.followed_by(_COUNTED)

    def capitalised(self, group: str) -> bool:
        return self.original[self.match.start(group)].isupper()

    def choose(self, periods: Iterable[Period], which: str | None = None) -> Period:
        """Pick among the repeats of a month, season or day, given in order, as the wording asks."""
        now, repeats = self.anchor, list(periods)
        if which in ("last", "past", "this past", "previous"):
            return [period for period in repeats if period.end <= now][-1]
        if which in ("next", "coming", "this coming"):
            return [period for period in repeats if period.start > now][0]  # noqa: RUF015
        tense = self.tense()
        begun = [period for period in repeats if period.start <= now]
        ahead = [period for period in repeats if period.end > now]
        if tense == "unknown" and which == "this":
            return ahead[0] if ahead[0].start - now <= now - begun[-1].start else begun[-1]
        return ahead[0] if tense == "future" else begun[-1]

    def yearly(self, make: Callable[[int], Period], reach: int = 2) -> Reading:
        """Place what comes once a year, by the match's `year` and `which` groups or its wording."""
        groups = self.match.groupdict()
        if written := groups.get("year"):
            return Reading(make(self._year(written)))
        repeats = []
        for year in range(self.anchor.year - reach, self.anchor.year + reach + 1):
            with suppress(ValueError, OverflowError):
                repeats.append(make(year))
        which = " ".join((groups.get("which") or "").split())
        return Reading(self.choose(repeats, which), floats=not which)

    def _year(self, written: str) -> int:
        if written.endswith("year"):
            return self.anchor.year + {"last": -1, "this": 0, "next": 1}[written[:4]]
        return full_year(written.lstrip("'"), self.anchor)


class Rule(NamedTuple):
    """A pattern, the cues without which it cannot match, and the function that reads a match."""

    cues: frozenset[bytes]
    pattern: str
    read: Callable[[Scene], Reading | None]
    # Where the cues are everyday words, one of these must be in the text too.
    also: frozenset[bytes] = frozenset()


def full_year(digits: str, anchor: datetime) -> int:
    """Two digits mean the latest such year up to ten years ahead."""
    if len(digits) > 2:
        return int(digits)
    return anchor.year + 10 - (anchor.year + 10 - int(digits)) % 100
