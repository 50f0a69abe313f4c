"""The words that point at earlier conversations: "two chats ago", "our 5th session"."""

import re
from typing import NamedTuple

from everwhen.text.english.scanning import compiled, either, lowered

_CARDINALS = """one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen twenty""".split()
_ORDINALS = """first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth
    thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth""".split()
_VALUES = {
    **{word: n for words in (_CARDINALS, _ORDINALS) for n, word in enumerate(words, 1)},
    "thirty": 30,
    "thirtieth": 30,
    "forty": 40,
    "fortieth": 40,
    "a": 1,
    "couple": 2,
    "few": 3,
    **dict.fromkeys(("initial", "earliest", "opening"), 1),
}
_TENS = r"(?:(?:twenty|thirty|forty)(?:-| ))?"
_COUNT = rf"(?:\d{{1,4}}|{_TENS}{either(' '.join(_CARDINALS))}|thirty|forty)\b"
_NTH = (
    rf"(?:\d{{1,4}}(?:st|nd|rd|th)|{_TENS}{either(' '.join(_ORDINALS))}"
    r"|thirtieth|fortieth|initial|earliest|opening)\b"
)
_SOME = rf"(?P<a>{_COUNT}|a|couple|few)(?: of)?"
_CHAT = (
    either("chat conversation convo conv session sesh discussion talk exchange thread") + r"s?\b"
)
_NUMBERED = rf"{_CHAT},? (?:(?:numbers?|no\.?|nos\.?) |#)?"
_TO = r"(?:,? (?:to|through|thru|until|till|and|up to|through to) | ?[-–] ?)"
_SPOKE = "(?:spoke|talked|chatted|met|speak|talk)"

# Each is a pattern, and the conversations that its numbers `a` and `b` stand for. A negative one
# counts back from the conversation in progress, which is 0.
_WAYS = (
    (rf"\b{_NUMBERED}(?P<a>{_COUNT})(?:, {_COUNT})*{_TO}(?:{_NUMBERED})?#?(?P<b>{_COUNT})", "a b"),
    (rf"\b(?P<a>{_NTH})(?: {_CHAT})?{_TO}(?:the |our |my )?(?P<b>{_NTH}) {_CHAT}", "a b"),
    (rf"\b{_SOME} (?:{_CHAT}|times?) (?:ago|back|before|earlier|prior)\b", "-a -a"),
    (rf"\b(?:back|rewind) {_SOME} {_CHAT}", "-a -a"),
    (
        rf"\b(?P<a>{_NTH})(?:-| )(?:(?:to|from)(?:-| ))?(?:last|most recent) (?:{_CHAT}|time)",
        "-a -a",
    ),
    (rf"\b(?:(?:{_CHAT}|time|one) before (?:the )?last|penultimate {_CHAT})", "-2 -2"),
    (rf"\b(?:last|past|previous|latest) {_SOME} {_CHAT}", "-a -1"),
    (rf"\bfirst {_SOME} {_CHAT}", "1 a"),
    (rf"\b(?P<a>{_NTH}) (?:ever )?(?:{_CHAT}|time (?:we|i) (?:\w+ )?{_SPOKE})", "a a"),
    (rf"\b{_NUMBERED}(?P<a>{_COUNT})(?! (?:day|week|month|year|hour|min|\w+ ago)|[/:.-]\d)", "a a"),
    (rf"\b(?:(?:we|i) first (?:{_SPOKE}|started)|very (?:first|beginning|start))\b", "1 1"),
    (
        rf"\b(?:(?:last|previous|latest|most recent|prior) {_CHAT}|{_CHAT} before this"
        rf"|last time(?= ?[,.?!]|\Z| (?:we {_SPOKE}|what|around|please|pls))|we last {_SPOKE}"
        r"|(?:leave|left) (?:it|things|off)|where (?:were|had) we|where we (?:were|stopped|got))\b",
        "-1 -1",
    ),
    (rf"\b(?:this|current) {_CHAT}", "0 0"),
)
_TOPIC = (
    r"\b(?:about|abt|regarding|concerning|re) (?!back |around |over )"
    r"(?:the |my |our |that |a )?(\w+)"
)


class Conversations(NamedTuple):
    """The first and the last that are meant, counted from 1, or back from 0, and the words.

    `only` has their numbers if they are listed, as in "sessions 2 and 5", and so are no range.
    """

    first: int
    last: int
    span: tuple[int, int]
    only: tuple[int, ...] = ()


def find_conversations(text: str) -> Conversations | None:
    """The conversations that a request points at."""
    folded = lowered(text)
    for pattern, ends in _WAYS:
        if match := compiled(pattern).search(folded):
            first, last = sorted(_end(one, match) for one in ends.split())
            is_list = ends == "a b" and compiled(r"\band\b").search(match[0])
            if is_list and not compiled(r"\bbetween\b").search(folded):
                listed = compiled(rf"\b(?:{_NTH}|{_COUNT})").findall(match[0])
                numbers = sorted(map(_number, listed))
                return Conversations(numbers[0], numbers[-1], match.span(), tuple(numbers))
            return Conversations(first, last, match.span())
    return None


def topic_words(text: str) -> list[str]:
    """The words that stand where a request names its topic: after "about"."""
    return compiled(_TOPIC).findall(lowered(text))


def _end(rule: str, match: re.Match[str]) -> int:
    if not rule[-1].isalpha():
        return int(rule)
    number = _number(match[rule[-1]])
    return -number if rule[0] == "-" else number


def _number(written: str) -> int:
    if written[0].isdigit():
        return int(written.rstrip("stndrh"))
    return sum(_VALUES[part] for part in written.replace("-", " ").split())
