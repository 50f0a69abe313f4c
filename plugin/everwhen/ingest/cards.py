"""Find what goes with a card's number: its expiry date and its security code."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from everwhen.ingest.personal import private_numbers

_Span = tuple[int, int]

_NEAR = 160
_SHORTEST_CARD = 13  # A shorter private number is an SSN.

_CODE_NAME = r"cv[vc]2?|cv2|ccv"
# These name other things too, so they count only beside a card.
_LOOSE_CODE_NAME = r"cid|csc|(?:sec(?:urity)?|verification|card)[ _-]?(?:code|number)"
_EXPIRY_NAME = (
    r"exp(?:iry|ires?|iring|iration)?(?:[ _-]?(?:date|month|year))?"
    r"|(?:valid|good)[ _-]?(?:thru|through|until|till|to)"
)
_LINK = r"""(?: (?:code|number))?(?: (?:is|was|on|in|of))?[\s\\"':=.#*(-]{0,12}+"""
_MONTH = r"(?:0?[1-9]|1[0-2])"
_MONTH_AND_YEAR = rf"{_MONTH} ?[/|.-] ?(?:20)?\d\d"
_DATE = (
    rf"{_MONTH_AND_YEAR}|20\d\d[/-]{_MONTH}|\d\d ?\d\d|{_MONTH} 20\d\d|\d\d?"
    r"|(?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)[a-z]{0,6}+[ ,.'’/-]{1,3}+(?:20)?\d\d"
)
_ENDS = r"(?!\w|[/.,-]\d| (?:days|weeks|months|years)\b)"


def _named(names: str, value: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z])(?:{names}){_LINK}(?P<detail>{value}){_ENDS}", re.IGNORECASE)


_CODE = _named(_CODE_NAME, r"\d{3,4}")
_NAMED_BESIDE_A_CARD = (
    _named(rf"{_LOOSE_CODE_NAME}|(?:digits|number) on the back", r"\d{3,4}"),
    _named(_EXPIRY_NAME, _DATE),
)
_CARDS_CODE = re.compile(r"\bcard\b[^\n.]{0,40}?\bsecurity code", re.IGNORECASE)
# Straight after the number they need no names, as in "4111... 04/27 123".
_UNNAMED = re.compile(
    rf"[\s,;|]{{1,4}}+(?P<date>{_MONTH_AND_YEAR})(?![\w/]|[.-]\d)"
    rf"(?:[\s,;|]{{1,4}}+(?:code:? )?(?P<code>\d{{3,4}}){_ENDS})?"
)
_CODE_KEY = re.compile(rf"(?:card[ _-]?)?(?:{_CODE_NAME})", re.IGNORECASE)
_DETAIL_KEY = re.compile(
    rf"(?:card[ _-]?)?(?:{_CODE_NAME}|{_LOOSE_CODE_NAME}|{_EXPIRY_NAME})", re.IGNORECASE
)


def card_details(text: str, numbers: Iterable[_Span]) -> list[_Span]:
    """Where the codes are, and the expiry dates beside a code or one of the private `numbers`."""
    lowered = text.lower()
    codes = list(_CODE.finditer(text)) if "cv" in lowered else []
    found = {code.span("detail") for code in codes}
    anchors = [code.span() for code in codes]
    if "security code" in lowered:
        anchors += [words.span() for words in _CARDS_CODE.finditer(text)]
    for start, end in filter(_is_card, numbers):
        anchors.append((start, end))
        if unnamed := _UNNAMED.match(text, end):
            found |= {unnamed.span(part) for part in ("date", "code") if unnamed[part]}
    for start, end in _stretches(anchors):
        for pattern in _NAMED_BESIDE_A_CARD:
            # The search runs on, so that it never takes a part of a longer number.
            near = pattern.finditer(text, max(0, start - _NEAR), end + 2 * _NEAR)
            found |= {one.span("detail") for one in near if one.start() < end + _NEAR}
    return sorted(found)


def detail_keys(fields: Mapping[Any, Any]) -> set[str]:
    """The keys of a JSON object that hold a card's code or, beside a card, its expiry date."""
    keys = {
        key
        for key, value in fields.items()
        if isinstance(key, str) and _DETAIL_KEY.fullmatch(key) and _has_digits(value)
    }
    if not keys or any(map(_CODE_KEY.fullmatch, keys)):
        return keys
    values = ((str(value), str(key)) for key, value in fields.items() if _has_digits(value))
    numbers = (number for value, key in values for number in private_numbers(value, key))
    return keys if any(map(_is_card, numbers)) else set()


def _stretches(anchors: list[_Span]) -> list[_Span]:
    """Anchors that lie close together as one, so that a list of cards is searched once."""
    joined: list[_Span] = []
    for start, end in sorted(anchors):
        if joined and start - joined[-1][1] <= 2 * _NEAR:
            start = joined.pop()[0]
        joined.append((start, end))
    return joined


def _is_card(number: _Span) -> bool:
    return number[1] - number[0] >= _SHORTEST_CARD


def _has_digits(value: object) -> bool:
    return isinstance(value, str | int) and any(map(str.isdigit, str(value)[:40]))
