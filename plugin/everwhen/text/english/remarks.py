"""Spot what kind of English remark a message is: a question, an amount, a decision, a doubt."""

import re

from everwhen.text.english.decisions import announces_decision

ASKS, TELLS_TIME, FIRST_PERSON, HAS_AMOUNT, DECIDES, HEDGES = (1 << bit for bit in range(6))

_FIRST_PERSON = frozenset("i im ive my we our".split())
_AMOUNTS = frozenset(
    "two three four five six seven eight nine ten eleven twelve twenty thirty hundred thousand "
    "once twice couple dozen half".split()
)
_DOUBTS = frozenset(
    "maybe perhaps might could if unless whether either unsure leaning torn undecided yet "
    "considering wondering thinking".split()
)
_DIGIT = re.compile(r"\d")


def remark_flags(text: str, words: set[str]) -> int:
    """The flags of a person's message, whose folded `words` are given."""
    flags = FIRST_PERSON * (not _FIRST_PERSON.isdisjoint(words))
    flags += HAS_AMOUNT * (not _AMOUNTS.isdisjoint(words) or bool(_DIGIT.search(text)))
    flags += HEDGES * ("?" in text or not _DOUBTS.isdisjoint(words))
    return flags + DECIDES * announces_decision(text, words)
