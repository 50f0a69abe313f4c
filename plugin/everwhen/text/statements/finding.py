"""Turn a message into statements: match frames, keep the sincere ones, and date them."""

import re
from datetime import UTC, datetime
from typing import NamedTuple

from everwhen.text.scanning import Scanner, compiled, fold
from everwhen.text.statements import dating, sincerity
from everwhen.text.statements.frames import FRAMES, Frame
from everwhen.text.statements.predicates import Op


class Statement(NamedTuple):
    """A change to one of the speaker's facts. `since` is set when its own clause dates it."""

    op: Op
    predicate: str
    value: str | None
    since: datetime | None


_FRAMES = Scanner(FRAMES, reach=72)
_VALUE_REACH = 200


def find_statements(text: str, at: datetime) -> list[Statement]:
    """What the speaker clearly says of themselves in a message written at `at`, in its order."""
    if len(text) > sincerity.LONGEST_TYPED:
        return []
    folded = fold(text)
    at = at if at.tzinfo else at.replace(tzinfo=UTC)
    statements: list[Statement] = []
    for frame, match in sorted(_FRAMES.matches(folded), key=lambda found: found[1].start()):
        # A pattern that opened with \b would lose the fast search for its first letter.
        if not folded[match.start() - 1 : match.start()].isalnum():
            statements += _read(text, at, match, frame)
    if statements and sincerity.is_borrowed(folded):
        return []
    return list(dict.fromkeys(statements))


def _read(text: str, at: datetime, match: re.Match[str], frame: Frame) -> list[Statement]:
    verb, rest = match[0], text[match.end() : match.end() + _VALUE_REACH]
    # Most matches lead to no value, and that is the cheapest thing to find out.
    if not (frame.read(rest) or dating.is_change(verb)):
        return []
    sentence = sincerity.sentence_before(match.string, match.start())
    opening = dating.date_before(sentence, at)
    lead = sentence[: opening.span[0]] if opening else sentence
    if not sincerity.is_asserted(match, lead, anywhere=frame.anywhere):
        return []
    closing = dating.date_after(verb, rest, at)
    if closing and not (dating.is_change(verb) or dating.bounds_a_state(rest, closing)):
        # "I'm working at Starbucks today" tells of no new job.
        if compiled(r"m (?:\w{1,12} )?(?:working|living)").search(verb):
            return []
        closing = None
    window = closing or opening or dating.start_of_duration(verb, rest, at)
    if window and window.start > at:
        # "Until June" ends a state that holds now; any other date ahead makes it a plan.
        if window.relation != "before":
            return []
        window = None
    elif window and window.relation == "before":
        return []
    changes = frame.read(rest[: closing.span[0]] if closing else rest)
    return [Statement(*change, window.start if window else None) for change in changes]
