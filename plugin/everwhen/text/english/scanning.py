"""Prepare text so that patterns run only where a word of theirs occurs, and keep their offsets."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Generic, Protocol, TypeVar

_LETTERS_ALONE = bytes(
    byte if chr(byte).isascii() and chr(byte).isalpha() else 32 for byte in range(256)
)
_DIGITS_AS_ZEROS = bytes(48 if 48 <= byte <= 57 else byte for byte in range(256))


def lowered(text: str) -> str:
    """Lower the case and straighten apostrophes, leaving every character at its offset."""
    # İ is the one character whose lower case is longer than itself.
    return text.replace("İ", "I").lower().replace("’", "'")


def words_of(folded: str) -> list[bytes]:
    """The runs of ASCII letters. As bytes they are split several times faster than by a pattern."""
    return _letters(folded).split()


def _letters(folded: str) -> bytes:
    return folded.encode("ascii", "replace").translate(_LETTERS_ALONE)


def digit_shapes(folded: str) -> bytes:
    """The text with every digit as 0, so that `b"0000" in shapes` looks for any year."""
    return folded.encode("ascii", "replace").translate(_DIGITS_AS_ZEROS)


def triggers(words: str) -> frozenset[bytes]:
    """Words, separated by spaces, in the form that `words_of` gives."""
    return frozenset(words.encode().split())


def either(words: str) -> str:
    """A pattern for any of the words, which are separated by spaces. `_` joins a phrase."""
    longest_first = sorted(words.split(), key=len, reverse=True)
    return "(?:" + "|".join(longest_first).replace("_", " ") + ")"


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    """Compile on first use, which keeps the import fast. A space stands for up to three."""
    return re.compile(pattern.replace(" ", r"(?:[^\S\n]{1,3}+)"))


class Cued(Protocol):
    """A pattern that cannot match without one of its `cues`, and one of `also` if it has any."""

    @property
    def cues(self) -> frozenset[bytes]: ...
    @property
    def also(self) -> frozenset[bytes]: ...
    @property
    def pattern(self) -> str: ...


_C = TypeVar("_C", bound=Cued)


class Scanner(Generic[_C]):
    """Runs each of many patterns only if its cues occur, and within `reach` characters of them."""

    def __init__(self, patterns: Sequence[_C], reach: int) -> None:
        self._patterns, self._reach = patterns, reach
        self._cued_by: dict[bytes, list[int]] = {}
        for index, pattern in enumerate(patterns):
            for word in pattern.cues:
                self._cued_by.setdefault(word, []).append(index)
        self._words = frozenset(self._cued_by).union(*(pattern.also for pattern in patterns))

    def matches(self, folded: str) -> Iterator[tuple[_C, re.Match[str]]]:
        """Every match, pattern by pattern in the order that they were given."""
        letters = b" %b " % _letters(folded)
        words = self._words.intersection(letters.split())
        stretches: dict[int, tuple[int, int]] = {}
        for word in words:
            for index in self._cued_by.get(word, ()):
                also = self._patterns[index].also
                if also and words.isdisjoint(also):
                    continue
                spaced = b" %b " % word
                first, last = letters.find(spaced), letters.rfind(spaced)
                if other := stretches.get(index):
                    first, last = min(first, other[0]), max(last, other[1])
                stretches[index] = first, last
        for index in sorted(stretches):
            pattern, (first, last) = self._patterns[index], stretches[index]
            start, end = max(0, first - self._reach), last + self._reach
            for match in compiled(pattern.pattern).finditer(folded, start, end):
                yield pattern, match
