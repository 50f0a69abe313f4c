"""Turn a message into statements: match frames, keep the sincere ones, and date them."""

import re
from datetime import UTC, datetime
from typing import NamedTuple

from everwhen.text.english.dates import NamedTime, find_times
from everwhen.text.english.scanning import Scanner, compiled, either, lowered
from everwhen.text.english.statements import phrases, sincerity
from everwhen.text.english.statements.borrowing import borrowed_spans
from everwhen.text.english.statements.frames import FRAMES, Frame
from everwhen.text.english.statements.predicates import Op


class Stated(NamedTuple):
    """A change to one of the speaker's facts. `since` is set when its own clause dates it."""

    op: Op
    predicate: str
    value: str | None
    since: datetime | None
    start: int  # Where the words that say it begin.


_FRAMES = Scanner(FRAMES, reach=72)
_VALUE_REACH = 200


def find_statements(text: str, at: datetime) -> list[Stated]:
    """What the speaker clearly says of themselves in a message written at `at`, in its order."""
    if len(text) > sincerity.LONGEST_TYPED:
        return []
    folded = lowered(text)
    at = at if at.tzinfo else at.replace(tzinfo=UTC)
    found: list[Stated] = []
    for frame, match in sorted(_FRAMES.matches(folded), key=lambda one: one[1].start()):
        # A pattern that opened with \b would lose the fast search for its first letter.
        if not folded[match.start() - 1 : match.start()].isalnum():
            found += _read(text, at, match, frame)
    if not found or sincerity.is_borrowed(folded):
        return []
    borrowed = borrowed_spans(text)
    distinct: dict[object, Stated] = {}
    for one in found:
        if not any(start <= one.start < end for start, end in borrowed):
            distinct.setdefault(one[:4], one)
    return list(distinct.values())


def _read(text: str, at: datetime, match: re.Match[str], frame: Frame) -> list[Stated]:
    verb, rest = match[0], text[match.end() : match.end() + _VALUE_REACH]
    # Most matches lead to no value, and that is the cheapest thing to find out.
    if not (frame.read(rest) or _is_change(verb)):
        return []
    sentence = sincerity.sentence_before(match.string, match.start())
    opening = _date_before(sentence, at)
    lead = sentence[: opening.span[0]] if opening else sentence
    if not sincerity.is_asserted(match, lead, anywhere=frame.anywhere):
        return []
    closing = _date_after(verb, rest, at)
    if closing and not (_is_change(verb) or _bounds_a_state(rest, closing)):
        # "I'm working at Starbucks today" tells of no new job.
        if compiled(r"m (?:\w{1,12} )?(?:working|living)").search(verb):
            return []
        closing = None
    window = closing or opening or _start_of_duration(verb, rest, at)
    if window and window.start > at:
        # "Until June" ends a state that holds now; any other date ahead makes it a plan.
        if window.relation != "before":
            return []
        window = None
    elif window and window.relation == "before":
        return []
    changes = frame.read(rest[: closing.span[0]] if closing else rest)
    return [Stated(*change, window.start if window else None, match.start()) for change in changes]


_CHANGE = (
    r"\b"
    + either("moved relocated started got took landed joined quit left lost stopped resigned was")
    + r"\b"
)
_CLAUSE_ENDS = (
    r"[!?;\n]|\.\s(?!\d)|,\s(?:i|we|it|my)\b|\s"
    + either("and but so because when who which where while")
    + r"\s"
)
_BOUNDS_A_STATE = ("since", "ever since", "as of", "from", "until", "for the past", "for the last")
_DURATION = r"\bfor ((?:\w{1,10} ){1,4}?(?:day|week|month|year)s?)\b"


def _is_change(verb: str) -> bool:
    """Whether the verb tells of something that happened, as "moved" does and "live" does not."""
    return compiled(_CHANGE).search(verb) is not None


def _date_before(sentence: str, at: datetime) -> NamedTime | None:
    """The date just before the subject, as in "Last week, I moved"."""
    windows = find_times(sentence, at)
    return windows[-1] if windows and sincerity.is_filler(sentence[windows[-1].span[1] :]) else None


def _date_after(verb: str, rest: str, at: datetime) -> NamedTime | None:
    """The first date in the verb's own clause, with its span counted in `rest`."""
    # The verb goes along because its tense says which March is meant.
    for window in find_times(verb + phrases.until(rest, _CLAUSE_ENDS), at):
        start, end = (offset - len(verb) for offset in window.span)
        # In "I love October" the date is the value.
        if start > 0 or (start == 0 and verb.endswith("job ")):
            return window._replace(span=(start, end))
    return None


def _bounds_a_state(rest: str, window: NamedTime) -> bool:
    """As in "I like tea since March", and unlike "I like skiing in March"."""
    return lowered(rest[window.span[0] :]).startswith(_BOUNDS_A_STATE)


def _start_of_duration(verb: str, rest: str, at: datetime) -> NamedTime | None:
    """When "I've been living here for two years" began."""
    if not compiled(r"\b(?:been|lived|worked)\b").search(verb):
        return None
    duration = compiled(_DURATION).search(lowered(phrases.until(rest, _CLAUSE_ENDS)))
    return next(iter(find_times(f"{duration[1]} ago", at)), None) if duration else None


def holds_since(sentence: str, value: tuple[int, int], at: datetime) -> datetime | None:
    """The past time that a value's own clause names, as in "started at Kestrel on Monday"."""
    for named in find_times(sentence, at):
        between = sentence[min(named.span[1], value[1]) : max(named.span[0], value[0])]
        is_near = len(between) < 30 and not compiled(_CLAUSE_ENDS + "|,").search(lowered(between))
        if is_near and named.start <= at and named.relation != "before":
            return named.start
    return None
