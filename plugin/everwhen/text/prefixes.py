"""Part a Hebrew or Arabic word from the short words that are written joined to its front.

"The" and "and" are dropped. "In", "to" and "from" are single letters that also begin many words
of their own, so such a word is indexed both ways: "hotel" must not become "balloon".
"""

import re

_DROPPED = {
    "hebrew": re.compile(r"(?:(?:כש|[שמ])?ה(?=\w{3})|ה(?=\w\w)|ו(?=\w{3}))*+"),
    "arabic": re.compile(r"(?:[وف]?(?:[بك]?ال|لل)(?=\w\w))*+"),
}
_POSSIBLE = {
    "hebrew": re.compile(r"(?:כש|ש)?[בלמכ]?"),
    "arabic": re.compile(r"[وف]?[بلك]?"),
}
JOINING_LANGUAGES = frozenset(_DROPPED)
_SHORTEST = 2


def without_article(word: str, language: str) -> str:
    """The word less the prefixes that are seldom a part of it."""
    prefix = _DROPPED[language].match(word)
    return word[prefix.end() :] if prefix else word


def other_readings(word: str, language: str) -> list[str]:
    """What the word is if its first letters are prefixes. After an article, none is."""
    if language == "hebrew":
        word = word.removeprefix("ו")
    prefix = _POSSIBLE[language].match(word)
    longest = min(prefix.end() if prefix else 0, len(word) - _SHORTEST)
    return [word[start:] for start in range(1, longest + 1)]
