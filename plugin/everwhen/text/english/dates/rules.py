"""What a rule for one kind of date expression is given, and what it gives back."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, tzinfo
from typing import Literal, NamedTuple

from everwhen.text.english.dates.periods import Period
from everwhen.text.english.scanning import compiled, either, triggers, words_of

Tense = Literal["past", "future", "unknown"]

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
    zone: tzinfo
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


_REACH = 120
_PAST = triggers(
    "was were did didn had been since ago went got saw met ran took came bought made said told "
    "gave left began ate drank flew drove wrote spent won lost found sold paid sent felt broke"
)
_FUTURE = triggers(
    "will ll shall gonna going planning plan plans hoping hope upcoming coming due scheduled "
    "booked planned deadline until till remind starts begins leaves opens expires arrives"
)
# With no clearer verb, "I'm flying on Friday" and "the exam is on Friday" lie ahead.
_PRESENT = triggers("am m im is are re let want need see have")
_NOT_VERBS = triggers("need indeed speed feed bed red wed hundred interested excited tired worried")


def tense_at(folded: str, start: int, end: int) -> Tense:
    """The nearest telling word of the sentence decides, and one before the date comes first."""
    sentence_end = compiled(r"[.!?;](?:\s|$)|\n")
    before = words_of(sentence_end.split(folded[max(0, start - _REACH) : start])[-1])
    after = words_of(sentence_end.split(folded[end : end + _REACH], maxsplit=1)[0])
    if b"did" in before:
        return "past"
    for word in reversed(before):
        if tense := _tense_of(word):
            return tense
    if _looks_ahead(before):
        return "future"
    for word in after:
        if tense := _tense_of(word):
            return tense
    return "future" if len(before) < 3 and _looks_ahead(after[:4]) else "unknown"


def _tense_of(word: bytes) -> Tense | None:
    if word in _FUTURE:
        return "future"
    if word in _PAST or (word.endswith(b"ed") and word not in _NOT_VERBS):
        return "past"
    return None


def _looks_ahead(words: list[bytes]) -> bool:
    # "What is the total for March?" is in the present tense and still looks back.
    asks = bool(words) and words[0] in (b"what", b"which", b"who", b"how", b"where")
    if asks and not any(word.endswith(b"ing") or word == b"have" for word in words):
        return False
    return not _PRESENT.isdisjoint(words)
