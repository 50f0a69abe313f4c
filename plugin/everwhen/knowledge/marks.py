"""Give a stretch of a message the status of the statements in it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from everwhen.knowledge.status import STATUSES
from everwhen.model.results import Status
from everwhen.reading.statement import Statement, overlap
from everwhen.text.english.statements.sincerity import CLAUSE_BREAK
from everwhen.text.sentences import split_sentences
from everwhen.text.words import terms_of

_LEAD = 16  # Characters before a value, so that it is not taken for the same word elsewhere.
_NEXT_CLAUSE = re.compile(f"{CLAUSE_BREAK.pattern}| (?:and|but) ")
_FEWEST_TERMS = 3  # Fewer say nothing by themselves.


class Part(NamedTuple):
    """A statement's clause, and the words in it after which its mark belongs."""

    clause: str
    words: str
    status: Status


def part_of(statement: Statement, status: Status) -> Part:
    """A value is marked by itself, and anything else as a clause."""
    start, end = (place - statement.text_start for place in statement.span)
    if statement.kind == "quotation" and (words := _clause_at(statement.text, start, end)):
        return Part(words, words, status)
    is_value = statement.kind in ("fact", "correction") and 0 <= start < end
    rest = re.match(r"\S*?(?=\W*(?:\s|$))", statement.text[end:])
    end += rest.end() if rest else 0
    words = statement.text[max(start - _LEAD, 0) : end] if is_value else statement.clause
    return Part(statement.clause, words, status)


def _clause_at(sentence: str, start: int, end: int) -> str:
    """Even a short sentence may go on to something that has not changed."""
    if not 0 <= start < end <= len(sentence):
        return ""
    before = [found.end() for found in CLAUSE_BREAK.finditer(sentence, 0, start)]
    after = _NEXT_CLAUSE.search(sentence, end)
    return sentence[before[-1] if before else 0 : after.start() if after else None].rstrip(" .")


def would_mark(changed: Statement, current: Statement) -> bool:
    """Whether the mark of one fact would be read as that of another, whose value stands there."""
    if not (changed.gives_value and current.gives_value and overlap(changed.span, current.span)):
        return False
    has_its_own_words = changed.value.casefold() in changed.text.casefold()
    return changed.span[1] == current.span[1] or not has_its_own_words


def status_of(text: str, parts: Sequence[Part]) -> Status:
    """Current, if any of it is: a statement, or other words than a question."""
    shown = [part for part in parts if part.words in text]
    if not shown:
        return "current"
    for part in shown:
        text = text.replace(part.clause, "")
    rest = (text[start:end] for start, end in split_sentences(text))
    if any(len(terms_of(one)) >= _FEWEST_TERMS and not one.endswith("?") for one in rest):
        return "current"
    return min((part.status for part in shown), key=STATUSES.index)
