"""Turn a message into statements: match frames, keep the sincere ones, and date them."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import NamedTuple

from everwhen.text.dates import Window, find_windows
from everwhen.text.dates.scanning import compiled, fold, words_of
from everwhen.text.statements import attributes, phrases, sincerity
from everwhen.text.statements.frames import FRAMES, Change, Op


class Statement(NamedTuple):
    """A change to one of the speaker's facts. `since` is set when its own clause dates it."""

    op: Op
    predicate: str
    value: str | None
    since: datetime | None


_CUES = frozenset({b"my"}).union(*(frame.cues for frame in FRAMES))
_MY = (
    r"my(?<!\wmy) (?P<noun>(?:[\w'-]{1,20} ){0,3}?[\w'-]{1,20}?)"
    r"(?: (?:is|are|(?:has )?changed to)|(?<=name)'s):? "
    r"(?:(?:now|actually|still|currently|definitely|probably) )?(?P<called>(?:called|named) )?"
)
_VALUE_REACH = 160


def find_statements(text: str, at: datetime) -> list[Statement]:
    """What the speaker clearly says of themselves in a message written at `at`, in its order."""
    if len(text) > sincerity.LONGEST_TYPED:
        return []
    folded = fold(text)
    at = at if at.tzinfo else at.replace(tzinfo=UTC)
    statements: list[Statement] = []
    for match in sorted(_openings(folded), key=lambda found: found[0].start()):
        statements += _read(text, at, *match)
    if statements and sincerity.is_borrowed(folded):
        return []
    return list(dict.fromkeys(statements))


def _openings(folded: str) -> Iterator[tuple[re.Match[str], object]]:
    found = _CUES.intersection(words_of(folded))
    for frame in FRAMES:
        if not found.isdisjoint(frame.cues):
            for match in compiled(r"\b" + frame.pattern).finditer(folded):
                yield match, frame.read
    if b"my" in found:
        for match in compiled(_MY).finditer(folded):
            yield match, None


def _read(text: str, at: datetime, match: re.Match[str], read) -> list[Statement]:
    folded, (start, end) = match.string, match.span()
    rest = text[end : end + _VALUE_REACH]
    changes: list[Change]
    if read is None:
        noun = " ".join(match["noun"].split())
        if match["called"] and not attributes.names_one(noun):
            return []
        found = attributes.attribute(noun + " name" if match["called"] else noun, rest)
        changes = [("set" if found[2] else "add", found[0], found[1])] if found else []
        dated: list[Window] = []
    else:
        dated = find_windows(
            phrases.until(rest, r"[.!?;,\n]\s|\s(?:and|but|so|because|when)\s"), at
        )[:1]
        changes = read(rest[: dated[0].span[0]] if dated else rest)
    if not changes or not sincerity.is_asserted(folded, start, end):
        return []
    lead = sincerity.clause_before(sincerity.sentence_before(folded, start))
    if opening := find_windows(lead, at)[:1]:
        lead = lead[: opening[0].span[0]] + lead[opening[0].span[1] :]
    if not sincerity.is_filler(lead):
        return []
    window = next(iter(dated or opening), None)
    if window and (window.start > at or window.relation == "before"):
        return []
    return [Statement(*change, window.start if window else None) for change in changes]
