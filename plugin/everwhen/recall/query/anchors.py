"""Tie the identifiers in a question to those that a scope holds."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from everwhen.index.scope.identifier_index import are_neighbours
from everwhen.index.scope.scope_index import ScopeIndex
from everwhen.recall.query.question import Question
from everwhen.text.english.questions import ASKS_AFTER
from everwhen.text.keys import groups_of, numerals, split_groups
from everwhen.text.words import split_words, term_of

_TELLING_NUMBER = re.compile(r"(?!(?:19|20)\d\d$)\d{4,}(?<!00)")  # No year, and not round.
_LONGEST_RUN = 6  # Words that may spell one identifier.
_MOST_WORDS = 100  # Of a longer prompt, only identifiers that are written as such count.


@dataclass
class Anchors:
    """`known` maps each asked identifier to the rows that hold it; `unknown` has the others.

    `firm` says that a known one can't be mere prose. `words` are those that spelt them all.
    """

    known: dict[str, list[int]] = field(default_factory=dict)
    unknown: list[str] = field(default_factory=list)
    keys: set[str] = field(default_factory=set)
    firm: bool = False
    words: set[str] = field(default_factory=set)

    def is_rival(self, held: tuple[str, ...], only_unknown: bool = False) -> bool:
        """Whether a record holds a neighbour of an asked identifier, and no asked one like it."""
        for asked in self.unknown if only_unknown else (*self.keys, *self.unknown):
            alike = [key for key in held if key == asked or are_neighbours(asked, key)]
            if alike and self.keys.isdisjoint(alike):
                return True
        return False


class _Mention(NamedTuple):
    places: range  # In the question's words.
    asked: str
    stored: list[str]
    firm: bool


def find_anchors(question: Question, index: ScopeIndex) -> Anchors:
    """Of mentions that overlap, the longest counts: `user 15 theme` is not just `user 15`."""
    anchors, taken = Anchors(), set[int]()
    mentions = list(_written(question, index))
    judged = {mention.places for mention in mentions if mention.firm}
    mentions += [
        one
        for one in _spelt_out(question, index)
        if one.places not in judged or one.asked in one.stored
    ]
    if any(mention.firm for mention in mentions):
        mentions = [mention for mention in mentions if mention.firm]
    for mention in sorted(mentions, key=lambda one: (-len(one.places), not one.stored)):
        if not taken.isdisjoint(mention.places):
            continue
        taken.update(mention.places)
        anchors.words.update(question.words[mention.places.start : mention.places.stop])
        if not mention.stored:
            anchors.unknown.append(mention.asked)
            continue
        rows = [row for key in mention.stored for row in index.identifiers.holders[key]]
        # Written in one piece and in lower case, it was indexed as a word and no more.
        squashed = term_of(mention.stored[0].replace("|", "").replace(".", ""))
        rows += index.words.postings(squashed)[0].tolist() if len(squashed) > 5 else []
        rows += _by_number_alone(mention.stored[0], min(rows), index) if mention.firm else []
        anchors.known[mention.stored[0]] = sorted(set(rows))
        anchors.keys.update(mention.stored)
        anchors.firm |= mention.firm
    return anchors


def _by_number_alone(key: str, first: int, index: ScopeIndex) -> list[int]:
    """Once JIRA-4821 has been named, people just say "4821 is fixed"."""
    number = key.partition("|")[2]
    if not _TELLING_NUMBER.fullmatch(number):
        return []
    rows = index.words.postings(number)[0].tolist()
    later = ((row, index.records[row]) for row in rows if row > first)
    return [row for row, one in later if one.kind == "message" and not one.identifiers]


def _written(question: Question, index: ScopeIndex) -> Iterator[_Mention]:
    for found in question.identifiers:
        start = len(split_words(question.text[: found.start]))
        spelling = question.text[found.start : found.end]
        places = range(start, start + len(split_words(spelling)))
        stored = index.identifiers.resolve(found.key, spelling)
        serial = _is_serial(found.key) and bool(stored or index.identifiers.knows_family(found.key))
        if found.numbered and index.identifiers.knows_several(found.key):
            # "Draft chapter 3" needs the other chapters, but "how is patient 17?" no other patient.
            serial |= bool(stored or ASKS_AFTER.search(question.text, 0, found.start))
        if stored or found.firm or serial or found.key.startswith("|"):
            yield _Mention(places, found.key, stored, found.firm or serial)


def _spelt_out(question: Question, index: ScopeIndex) -> Iterator[_Mention]:
    """Known identifiers in separate words, such as "get user by id" or "usser 0058 theme"."""
    words = (
        question.words if index.identifiers.holders and len(question.words) <= _MOST_WORDS else []
    )
    groups = [[word] if word.isalpha() else groups_of(word) for word in words]
    telling = [bool(term_of(word)) for word in words]
    for start, first in enumerate(words):
        if first.isdigit() or not telling[start]:
            continue
        run: list[str] = []
        for end in range(start, min(start + _LONGEST_RUN, len(words))):
            run += groups[end]
            halves = split_groups(run)
            letters, digits = "".join(halves[0]), ".".join(halves[1])
            key, size = f"{letters}|{digits}", end - start + 1
            in_series = (
                len(run) == 2 and digits.isdigit() and index.identifiers.knows_series(letters)
            )
            firm = _is_serial(key) or (size > 2 and len(key) > 10)
            if key in index.identifiers.holders:
                stored = [key] if firm or in_series or (len(key) > 5 and not digits) else []
            elif in_series and not firm:
                stored = index.identifiers.resolve(key, " ".join(run))
            elif firm and (digits or size < 5) and telling[end]:
                stored = index.identifiers.misspelt(key, " ".join(run))
            else:
                continue
            if stored or (in_series and not firm):
                yield _Mention(range(start, end + 1), key, stored, firm or in_series)


def _is_serial(key: str) -> bool:
    """Whether it has too many digits to be prose, as "Formula 1" and "H2O" are."""
    letters, _, digits = key.partition("|")
    return len(digits if len(letters) > 1 else numerals(key)) > 2
