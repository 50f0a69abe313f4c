"""Reduce an identifier to a key that ignores case and separators.

A key is its letters, a bar, and its digit groups: `INV-2024-0042` is `inv|2024.0042`. A hash or
UUID is `#|` and its hex digits, since there a letter counts as much as a digit. So does a lone
letter after a number: `SKU-12-A` is `sku|12.a`.
"""

import re
from collections.abc import Iterable

from everwhen.text.words import fold

HEX = "#"
SERIES = "*"  # In place of short digits: these letters were surely a label, as in PROJ-12.
_SCHEME = re.compile(r"^[a-z]{2,10}://(?:www\.)?|^www\.", re.I)
_DIGITS = re.compile(r"\d+")
_GROUPS = re.compile(r"[^\W\d_]+|\d+")


def key_of(text: str) -> str:
    """The key of a text that is taken to be one identifier."""
    letters, digits = split_groups(groups_of(text))
    return f"{''.join(letters)}|{'.'.join(digits)}"


def numerals(text: str) -> str:
    """The digit groups of a text or a key, with a dot between them."""
    return ".".join(_DIGITS.findall(text))


def exact_key(key: str, token: str) -> str:
    """An e-mail address also has a key with its separators: jo-lee@ and jolee@ may both exist."""
    return f"{fold(token)}|{key.partition('|')[2]}" if "@" in token[1:] else key


def split_groups(groups: Iterable[str]) -> tuple[list[str], list[str]]:
    """Sort runs of letters and of digits into the two halves of a key."""
    letters: list[str] = []
    digits: list[str] = []
    after_number = False
    for group in groups:
        is_number = group[0].isdigit()
        (digits if is_number or (after_number and len(group) == 1) else letters).append(group)
        after_number = is_number
    return letters, digits


def groups_of(text: str) -> list[str]:
    """The folded runs of letters and of digits in a text."""
    return _GROUPS.findall(fold(without_scheme(text)))


def without_scheme(text: str) -> str:
    """A URL from its host on."""
    return _SCHEME.sub("", text)
