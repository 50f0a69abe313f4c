"""Prepare text so that patterns run only where a word of theirs occurs, and keep their offsets."""

import re
from functools import cache

_LETTERS_ALONE = bytes(
    byte if chr(byte).isascii() and chr(byte).isalpha() else 32 for byte in range(256)
)
_DIGITS_AS_ZEROS = bytes(48 if 48 <= byte <= 57 else byte for byte in range(256))


def fold(text: str) -> str:
    """Lower the case and straighten apostrophes, leaving every character at its offset."""
    # İ is the one character whose lower case is longer than itself.
    return text.replace("İ", "I").lower().replace("’", "'")


def words_of(folded: str) -> list[bytes]:
    """The runs of ASCII letters. As bytes they are split several times faster than by a pattern."""
    return folded.encode("ascii", "replace").translate(_LETTERS_ALONE).split()


def digit_shapes(folded: str) -> bytes:
    """The text with every digit as 0, so that `b"0000" in shapes` looks for any year."""
    return folded.encode("ascii", "replace").translate(_DIGITS_AS_ZEROS)


def cues(words: str) -> frozenset[bytes]:
    """Words, separated by spaces or bars, in the form that `words_of` gives."""
    return frozenset(words.replace("|", " ").encode().split())


def either(words: str) -> str:
    """A pattern for any of the words, which are separated by spaces. `_` joins a phrase."""
    longest_first = sorted(words.split(), key=len, reverse=True)
    return "(?:" + "|".join(longest_first).replace("_", " ") + ")"


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    """Compile on first use, which keeps the import fast. A space stands for up to three."""
    return re.compile(pattern.replace(" ", r"(?:[^\S\n]{1,3}+)"))
