"""Find the replies that repeat what a message told."""

from collections.abc import Callable, Iterable, Iterator, Mapping

import numpy as np

from everwhen.index.columns import Ints
from everwhen.index.scope.scope_index import NO_ROW, ScopeIndex
from everwhen.reading.telling import telling_terms
from everwhen.text.english.privacy import ADDRESSES, told_part
from everwhen.text.sentences import split_sentences
from everwhen.text.words import terms_of

Texts = Callable[[Iterable[int]], Mapping[int, str]]  # Reads messages, by their rows.

# The weight of a message's words that one sentence must have: in the message's own turn, later and
# said to the person, and later and said of anything.
_IN_ITS_TURN, _TO_THEM, _OF_ANYTHING = 0.45, 0.7, 1.0
_IN_A_LONG_REPLY, _LONG = 2, 80  # So many terms hold some rare word by chance, so it takes more.
_ANY_WORD = 0.15  # Several plain words together tell as much as a rare one.
_SAYS_SOMETHING = 6  # Terms.
_MOST_READ = 200


def replies_in_turn(index: ScopeIndex, row: int) -> Iterator[int]:
    """All that follows a message until a person speaks again."""
    while (row := int(index.after.values[row])) != NO_ROW and index.records[row].role != "user":
        yield row


def repeating(index: ScopeIndex, row: int, texts: Texts) -> list[int]:
    """The rows of replies, notes and tools' results that give a person's message away."""
    message = texts([row]).get(row, "")
    told = telling_terms(told_part(message) or message)
    told = {term: max(weight, _ANY_WORD) for term, weight in told.items()}
    own = set(replies_in_turn(index, row))
    unprompted = _unprompted(index, row, told)
    rows = sorted(unprompted, key=lambda one: -sum(told[term] for term in unprompted[one]))
    read = texts([*own, *rows[:_MOST_READ]])

    # An answer to "is that common?" is about what was told, in whatever words.
    asked = {term: one for term, one in telling_terms(message).items() if term not in told}
    is_its_matter = "?" in message and sum(asked.values()) < _IN_ITS_TURN

    def repeats(reply: int) -> bool:
        if reply in own and is_its_matter and index.records[reply].length >= _SAYS_SOMETHING:
            return True
        if reply in own:
            return sum(told.get(term, 0) for term in _with_kin(read[reply], told)) >= _IN_ITS_TURN
        more = _IN_A_LONG_REPLY if index.records[reply].length > _LONG else 1
        return any(
            sum(told[term] for term in _with_kin(sentence, told) & unprompted[reply])
            >= more * (_TO_THEM if ADDRESSES.search(sentence) else _OF_ANYTHING)
            for sentence in (read[reply][start:end] for start, end in split_sentences(read[reply]))
        )

    return sorted(filter(repeats, read))


def holders(index: ScopeIndex, term: str) -> Ints:
    """The rows that hold a term, or one with another ending."""
    found = [index.words.postings(one)[0] for one in (term, *index.words.kin(term))]
    return np.unique(np.concatenate(found))


def _unprompted(index: ScopeIndex, row: int, told: Iterable[str]) -> dict[int, set[str]]:
    """Later replies, each with the message's terms that nobody else had brought up with it."""
    at, threads, kinds, roles = (
        index.at.values,
        index.thread.values,
        *(index.labels[name] for name in ("kind", "role")),
    )
    found: dict[int, set[str]] = {}
    for term in told:
        rows = holders(index, term)
        rows = rows[kinds.is_any(["message"], rows) & (rows != row)]
        is_said = roles.is_any(["user", "system"], rows)
        is_later = (at[rows] > at[row]) | ((at[rows] == at[row]) & (rows > row))
        if (~is_later & ~is_said).any():  # The assistant used the word before it was told.
            continue
        for reply in rows[~is_said & ~np.isin(threads[rows], threads[rows[is_said]])].tolist():
            found.setdefault(reply, set()).add(term)
    return found


def _with_kin(text: str, terms: Iterable[str]) -> set[str]:
    """Those of some terms that a text has, be it with another ending."""
    held = terms_of(text)
    starts = {one[:6] for one in held if one.isalpha()}
    return {term for term in terms if term in held or (len(term) > 5 and term[:6] in starts)}
