"""Turn text into windows: run the rules, attach prepositions, join ranges, settle overlaps."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from typing import Literal, NamedTuple

from everwhen.text.english.dates import holidays, named, numeric, relative
from everwhen.text.english.dates.parts import PART, narrow
from everwhen.text.english.dates.periods import ONE_DAY, Period
from everwhen.text.english.dates.rules import Reading, Rule, Scene, Tense
from everwhen.text.english.scanning import Scanner, compiled, digit_shapes, either, lowered

Relation = Literal["in", "before", "after"]


class NamedTime(NamedTuple):
    """A named period, start included and end excluded, and where the text names it.

    "Before March" is March with the relation "before". The span includes the preposition.
    """

    start: datetime
    end: datetime
    relation: Relation
    span: tuple[int, int]


_WORD_RULES = Scanner((*holidays.RULES, *named.RULES, *relative.RULES), reach=48)
_SAME_AS = {
    "till": "until",
    "til": "until",
    "up to": "until",
    "up until": "until",
    "prior to": "before",
    "ever since": "since",
    "as at": "as of",
    "back in": "in",
    "within": "in",
    "throughout": "during",
}
_RELATIONS: dict[str, Relation] = {
    "before": "before",
    "until": "before",
    "since": "after",
    "after": "after",
}
_PREPOSITION = either(
    "in on at during over for by from between around as_of before until since after every each "
    + " ".join(words.replace(" ", "_") for words in _SAME_AS)
)
_LEAD = rf"\b(?=\w)(?:(?P<preposition>{_PREPOSITION}) )?{PART}?\Z"

_LEAD_ENDINGS = frozenset(
    "in on at during over for by from between around of before until since after every each till "
    "til to within throughout early earlier late later mid mid-".split()
)
_RANGE_LINK = r" ?[-–] ?| (?:to|until|till|through|thru|(?P<and>and)) "
# The year 1 has no "last year", and no year has a February 30.
_NO_SUCH_DATE = (ValueError, OverflowError, IndexError)


class _Mention(NamedTuple):
    begin: int
    finish: int
    preposition: str
    reading: Reading
    rule: Rule
    scene: Scene
    part: re.Match[str] | None

    @property
    def supported(self) -> bool:
        needs = self.reading.needs
        if self.preposition in ("every", "each"):
            return False
        return needs is None or self.preposition in needs or bool(self.part and "part" in needs)


def find_times(text: str, anchor: datetime, tense: Tense | None = None) -> list[NamedTime]:
    """The periods that the text names, in its order. Relative ones count from the anchor's day.

    `tense` says which Friday or March is meant, where the wording would have to.
    """
    found = list(_matches(lowered(text)))
    if not found:
        return []
    # The rules count on the wall clock, so a day stays a day across a change to summer time.
    zone, wall = anchor.tzinfo or UTC, anchor.replace(tzinfo=UTC)
    mentions = (_mention(rule, Scene(match, text, wall, zone, tense)) for rule, match in found)
    return [
        one._replace(start=one.start.replace(tzinfo=zone), end=one.end.replace(tzinfo=zone))
        for one in _windows(_longest([mention for mention in mentions if mention]))
    ]


def _matches(folded: str) -> Iterator[tuple[Rule, re.Match[str]]]:
    """Run each rule whose cues are in the text, and only on the stretch that holds them."""
    yield from _WORD_RULES.matches(folded)
    shapes = digit_shapes(folded)
    for rule in numeric.RULES if b"0" in shapes else ():
        for cue in rule.cues:
            if cue in shapes:
                start, end = max(0, shapes.find(b"0") - 12), shapes.rfind(b"0") + 24
                yield from ((rule, m) for m in compiled(rule.pattern).finditer(folded, start, end))
                break


def _mention(rule: Rule, scene: Scene) -> _Mention | None:
    begin, finish = scene.match.span()
    folded = scene.match.string
    if _in_identifier(folded, begin, finish):
        return None
    lead = _lead(scene)
    preposition = " ".join((lead["preposition"] or "").split()) if lead else ""
    part = lead if lead and lead.lastgroup not in (None, "preposition") else None
    try:
        reading = rule.read(scene)
        if reading is None:
            return None
        if part:
            reading = reading._replace(period=narrow(reading.period, part, scene.anchor))
    except _NO_SUCH_DATE:
        return None
    preposition = _SAME_AS.get(preposition, preposition)
    return _Mention(
        lead.start() if lead else begin, finish, preposition, reading, rule, scene, part
    )


def _lead(scene: Scene) -> re.Match[str] | None:
    """The preposition, and words like "the end of", that come just before a match."""
    word, begin = scene.word_before().lstrip("(\"'"), scene.match.start()
    if word not in _LEAD_ENDINGS:
        return None
    # Only a few last words can close more than two, so the search is mostly short.
    reach = 40 if word in ("of", "in", "on", "before", "after") else 22
    return compiled(_LEAD).search(scene.match.string, max(0, begin - reach), begin)


def _in_identifier(folded: str, begin: int, finish: int) -> bool:
    """As in `date.today()`, `/reports/october` and `friday@example.com`."""
    if begin and folded[begin - 1] in "/\\@#_":
        return True
    if begin > 1 and folded[begin - 1] == "." and folded[begin - 2] != ".":
        return True
    return compiled(r"[@(_]|[./]\w").match(folded, finish) is not None


def _longest(mentions: list[_Mention]) -> list[_Mention]:
    """Of mentions that overlap, keep a supported one, and among those the longest."""
    kept: list[_Mention] = []
    for mention in sorted(mentions, key=lambda mention: (mention.begin, -mention.finish)):
        if not kept or mention.begin >= kept[-1].finish:
            kept.append(mention)
        elif _weight(mention) > _weight(kept[-1]):
            kept[-1] = mention
    return kept


def _weight(mention: _Mention) -> tuple[bool, int]:
    habitual = mention.preposition in ("every", "each")
    return mention.supported or habitual, mention.finish - mention.begin


def _windows(mentions: list[_Mention]) -> Iterator[NamedTime]:
    index = 0
    while index < len(mentions):
        first = mentions[index]
        joined = _join(first, mentions[index + 1]) if index + 1 < len(mentions) else None
        index += 2 if joined else 1
        if joined:
            yield joined
        elif first.supported:
            yield _window(first, first, first.reading.period)


def _window(first: _Mention, last: _Mention, period: Period) -> NamedTime:
    return NamedTime(*period, _RELATIONS.get(first.preposition, "in"), (first.begin, last.finish))


def _join(first: _Mention, second: _Mention) -> NamedTime | None:
    """One window for "from March to May" and for "Monday, May 3"."""
    second_begins = second.scene.match.start() if second.preposition == "until" else second.begin
    if second_begins - first.finish > 12 or first.preposition in ("every", "each"):
        return None
    between = first.scene.match.string[first.finish : second_begins]
    if first.scene.match.groupdict().get("weekday") and between.strip() in ("", ","):
        period = second.reading.period
        is_day = period.end - period.start <= ONE_DAY and not second.scene.match.groupdict().get(
            "weekday"
        )
        return _window(first, second, period) if is_day else None
    link = compiled(_RANGE_LINK).fullmatch(between)
    if not link or (link["and"] and first.preposition != "between"):
        return None
    if first.preposition not in ("from", "between") and not (first.supported and second.supported):
        return None
    start, end = first.reading.period.start, second.reading.period.end
    if second.reading.floats:
        end = _placed(second, start, "future").end
    elif first.reading.floats:
        start = _placed(first, second.reading.period.start, "past").start
    return _window(first, second, Period(start, end)) if start < end else None


def _placed(mention: _Mention, anchor: datetime, tense: Literal["past", "future"]) -> Period:
    """Read one end of a range again, counting from the other end."""
    again = _mention(mention.rule, replace(mention.scene, anchor=anchor, forced=tense))
    return (again or mention).reading.period
