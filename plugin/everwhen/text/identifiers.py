"""Find identifiers in text."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from everwhen.text.english.words import LABELS, NEVER_LABELS, UNIT, may_be_noun, may_count
from everwhen.text.keys import HEX, SERIES, exact_key, key_of, numerals, without_scheme
from everwhen.text.words import fold

_LONGEST = 300
_LETTER = "A-Za-z\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u024f\u0400-\u04ff"
_INSIDE = rf"{_LETTER}0-9_./:@#+~%=&?\\\u2010\u2011-"

# A token that is more than a plain word. Possessive, so that it never backtracks.
_TOKEN = re.compile(
    rf"(?<![{_LETTER}0-9_])(?=[{_LETTER}][a-z]*+(?:[0-9A-Z_@\u00c0-\u04ff]|[./:#\\\u2010\u2011-][\w/\\])"
    rf"|[0-9_#]|[/~]\w)[{_INSIDE}]++"
)
_COUNTS = re.compile(UNIT, re.I)
_MORE_GROUPS = re.compile(rf"(?: \d{{2,}}+(?![\w.,:/-]\d|\w|{UNIT})){{1,3}}", re.I)
_AND = re.compile(r", |,? (?:and|or|&) ")
_IP_ADDRESS = re.compile(r"\d{1,3}(?:\.\d{1,3}){3}(?::\d+)?")
_LABEL = re.compile(
    rf"(?<![\w-])([{_LETTER}]{{2,20}}) (?:(?:number|no\.?|nr\.?|num|id)(?::| is| was)? )?$", re.I
)
_UUID = re.compile(r"[0-9a-f]{8}(?:[-_]?[0-9a-f]{4}){3}[-_]?[0-9a-f]{12}", re.I)
_HASH = re.compile(r"(?=.*\d)(?=.*[a-f])[0-9a-f]{7,64}|[0-9a-f]{8}(?:-[0-9a-f]{1,4}){1,3}", re.I)
_VERSION = re.compile(r"v\d+(?:\.\d+)+.*|\d+\.\d+\.\d+(?:[-+.]?[a-z].*)?", re.I)
_NUMBER = re.compile(r"#?\d+(?:[-./_]\d+)*")
_DATE = re.compile(
    r"\d{4}[-/]\d\d?[-/]\d\d?(?:T.*)?|\d\d?[-/.]\d\d?[-/.](?:19|20)\d\d|\d\d?/\d\d?/\d\d"
)
_QUANTITY = re.compile(r"\d[\d.:/-]*+-?[a-z]++(?:[-/][a-z]++)*+|(?:mid|pre|post|top)-\d+s?", re.I)
_YEAR = re.compile(r"(?:19|20)\d\d(?:-\d\d(?:\d\d)?)?")
_FILE = re.compile(r".*\w\w\.[a-z][a-z0-9]{0,9}")
_SYMBOL = re.compile(r"[^\W_]_+[^\W_]|^[a-z]{2,}[A-Z][a-z]|[a-z]{2}[A-Z][a-z]{2}|\w::\w")
_CODE = re.compile(
    r"[/_\\]|::|^[a-z]{3,}[A-Z][a-z]|[a-z][A-Z][a-z]+[A-Z][a-z]|\.[a-z]{2,4}$(?<!com)(?<!org)"
)
_PARTS = re.compile(r"[/:@#?&=\\]+")


class Identifier(NamedTuple):
    """`firm` is false for a form that may be prose, such as "Formula 1" or "PlayStation".

    `numbered` says that it reads as one of a series, as "patient 15" does in "is patient 15 in?".
    """

    key: str
    start: int
    end: int
    firm: bool
    numbered: bool = False


def find_identifiers(text: str) -> list[Identifier]:
    """Each identifier in a text, taken whole."""
    found: list[Identifier] = []
    for match in _TOKEN.finditer(text):
        token = match[0].rstrip("./:?=&#+~%-\\")
        if len(token) < 3 and token.isdigit() and text[match.start() - 1 : match.start()] != " ":
            continue  # As in a numbered list.
        if 0 < len(token) <= _LONGEST and (not found or found[-1].end <= match.start()):
            if (token.isalpha() and token.isupper()) or (
                token.replace("-", "").isalpha() and token[1:].islower()
            ):
                continue
            listed = _listed(text, token, match.start(), found[-1]) if found else None
            if one := listed or _identify(text, token, match.start()):
                found.append(one)
    return found


def held_keys(text: str) -> tuple[str, ...]:
    """The keys that a text holds: its identifiers, and those inside a path or a compound one."""
    keys: dict[str, None] = {}
    for found in find_identifiers(text):
        token = text[found.start : found.end]
        keys.update(dict.fromkeys((found.key, exact_key(found.key, token), *inner_keys(token))))
        letters, _, digits = found.key.partition("|")
        if found.firm and letters and 0 < len(digits) < 3:
            keys[f"{letters}|{SERIES}"] = None
    return tuple(keys)


def inner_keys(token: str) -> Iterator[str]:
    """`user-0015:theme` holds `user-0015`, and `src/auth/login.py` holds `auth/login.py`."""
    parts = _PARTS.split(without_scheme(token))
    if len(parts) == 1 and not _VERSION.fullmatch(token):
        parts = token.split(".")
    if len(parts) > 1 and "@" not in token:
        for part in parts[:12]:
            if part and not part.isdigit() and (one := _identify(part, part, 0)):
                yield one.key
        if "/" in token or "\\" in token:
            yield from (key_of("/".join(parts[-size:])) for size in (2, 3) if size < len(parts))


def _identify(text: str, token: str, start: int) -> Identifier | None:
    end = start + len(token)
    if _DATE.fullmatch(token):
        return None
    if _IP_ADDRESS.fullmatch(token) and text[max(start - 8, 0) : start].lower() != "version ":
        return Identifier(key_of(f"ip{token}"), start, end, True)
    if _VERSION.fullmatch(token):
        return Identifier(key_of("v" + token.lstrip("vV")), start, end, True)
    if _NUMBER.fullmatch(token):
        return _labelled(text, token, start)
    if _UUID.fullmatch(token) or (_HASH.fullmatch(token) and not _is_code(token)):
        return Identifier(f"{HEX}|{re.sub('[-_]', '', token.lower())}", start, end, True)
    key = key_of(token)
    letters, digits = key.partition("|")[0], numerals(key)
    if not letters or (_QUANTITY.fullmatch(token) and "@" not in token and len(digits) < 6):
        return None
    is_path = token.count("/") + token.count("\\") > 1 and not token.replace("/", "").isalpha()
    if "@" in token[1:] or "://" in token or is_path or token[0] in "/~":
        return Identifier(key, start, end, True)
    if digits:
        return Identifier(
            key, start, end, len(digits) > 2 or not token.isalnum() or bool(_CODE.search(token))
        )
    if _FILE.fullmatch(token) or _SYMBOL.search(token) or text.startswith("(", end):
        return Identifier(key, start, end, bool(_CODE.search(token)))
    return None


def _listed(text: str, number: str, start: int, before: Identifier) -> Identifier | None:
    """In "tickets 4411 and 4412", the second number has the label of the first."""
    letters, _, digits = before.key.partition("|")
    end = start + len(number)
    is_alike = number.isdigit() and digits.isdigit() and len(number) == len(digits)
    if before.firm and is_alike and _AND.fullmatch(text, before.end, start):
        is_amount = _COUNTS.match(text, end) or _YEAR.fullmatch(number)
        return None if is_amount else Identifier(f"{letters}|{number}", start, end, True)
    return None


def _is_code(token: str) -> bool:
    """`AB123456` is a booking code that happens to be valid hex."""
    return token[0].isupper() and token.lstrip("ABCDEF").isdigit()


def _labelled(text: str, number: str, start: int) -> Identifier | None:
    """A number is an identifier if the word before it names it: `Goal 0015`, `order #12`."""
    end = start + len(number)
    if more := _MORE_GROUPS.match(text, end):
        number, end = number + more[0], more.end()
    digits = numerals(number)
    is_year = bool(_YEAR.fullmatch(number))
    marked = number[0] == "#" or (number[0] == "0" and number[1:2].isdigit() and len(number) > 2)
    is_amount = (digits.endswith("000") and len(digits) < 7) or _COUNTS.match(text, end)
    long = marked or (len(digits) > 3 and not (is_year or is_amount) and "." not in number)
    if text[end : end + 2].strip(" .")[:1] == "%" or re.match(r",\d{3}", text[end : end + 4]):
        return None
    label = (
        _LABEL.search(text, max(0, start - 36), start) if text[start - 1 : start] == " " else None
    )
    if label and (word := fold(label[1])) not in NEVER_LABELS:
        if word[:-1] in LABELS and word[-1] == "s" and len(digits) > 2 and not is_year:
            word = word[:-1]
        named = word in LABELS or label[1].isupper()
        is_short = number.isdigit() and not (long or is_year or is_amount)
        is_noun = is_short and may_be_noun(word, text[max(0, label.start() - 12) : label.start()])
        if _COUNTS.match(text, end) and not long and label[1].islower():
            return None  # "A goal 15 minutes in".
        if long or is_noun or word in LABELS or (not label[1].islower() and not is_year):
            letters = "v" if word == "version" else word
            firm = marked or (named and (word in LABELS or len(digits) > 2)) or len(digits) > 5
            numbered = is_noun and not may_count(text[end : end + 24])
            return Identifier(f"{letters}|{digits}", label.start(), end, firm, numbered)
    if marked or (long and len(digits) > 4):
        return Identifier(f"|{digits}", start, end, False)
    return None
