"""Spot what kind of English remark a message is: a question, an amount, a decision, a doubt."""

import re

from everwhen.text.english.decisions import announces_decision
from everwhen.text.words import split_words

ASKS, TELLS_TIME, FIRST_PERSON, HAS_AMOUNT, DECIDES, HEDGES = (1 << bit for bit in range(6))
INQUIRES, FAILS, SUCCEEDS = (1 << bit for bit in range(6, 9))

_FIRST_PERSON = frozenset("i im ive my we our".split())
_AMOUNTS = frozenset(
    "two three four five six seven eight nine ten eleven twelve twenty thirty hundred thousand "
    "once twice couple dozen half".split()
)
_DOUBTS = frozenset(
    "maybe perhaps might could if unless whether either unsure leaning torn undecided yet "
    "considering wondering thinking".split()
)
# One sentence that only asks, with or without its question mark.
_INQUIRY = re.compile(
    r"(?:(?:hey|hi|so|ok|and|sorry|again|um|quick one)\W+)*(?:wh(?:at|ere|en|o|ich|y)(?:'?s)?|how"
    r"|do|does|did|is|are|am|was|can|could|(?:please )?(?:remind|tell) me)\b[^.!?\n,]{0,120}[.!?]*",
    re.I,
)
_FAILURE = re.compile(
    r"error|exception|traceback|\bfail(?:s|ed|ing|ure)?\b|fatal|panic|segfault|refused|denied"
    r"|timed out|crash|\bbroken\b|\berr\b|not found|\bcan(?:not|'t) \w|unable to"
)
_SUCCESS = re.compile(
    r"\b(?:fixed|fixes|(?:re)?solved|sorted|did (?:it|the trick)|that was it"
    r"|(?:that|it) work(?:s|ed)"
    r"|(?:works?|working|pass(?:es|ing)?|builds?|runs?|fine|gone|up|clean) (?:\w+ )?(?:now|again)"
    r"|now (?:\w+ ){0,2}(?:works|passes|builds|runs)|green|passed|succe(?:ss|eded|eds)\w*)\b"
)
_STILL_FAILING = re.compile(r"\b(?:still|same error|not|no luck|[1-9]\d* failed)\b|n't\b")
_DENIAL = re.compile(r"\W*(?:no|nope|nah|wrong|not (?:quite|the)|that'?s (?:not|wrong))\b", re.I)
_ADMISSION = re.compile(
    r"\*|n'?t\b|\b(?:no|not|nope|nah|rather|instead"  # A denial,
    r"|sorry|apolog\w+|pardon|wh?oo+ps\w*|[ua]r?gh+|doh|my bad|wait|hang on|hold on"  # a regret,
    r"|wrong\w*|mis[a-z]{3,}|typo\w*|error|correct\w*|fix|mix\w*|muddl\w+|confus\w+|slip\w*|lied?"
    r"|said|say|told|tell\w*|wrote|typed|gave|mean|meant|earlier|before"  # what was said,
    r"|actual\w*|really|in fact|turns out|\w*checked|re(?:read|counted)|should"  # a second look,
    r"|scratch|strike|ignore|make (?:that|it))\b",  # or an order to amend.
    re.I,
)
_CONTRAST = re.compile(
    r"\b(?:meant|mean|is|it'?s|was|called) ((?:[\w-]+ )?[\w-]+),? not ((?:[\w-]+ )?[\w-]+)\W*\Z",
    re.I,
)
_DIGIT = re.compile(r"\d")
_NOWADAYS = re.compile(r"\b(?:i|we) (\w+) ([\w.+#-]+) (?:now|nowadays|these days|instead)\b", re.I)
_SWITCHED = re.compile(
    r"\b(?:(?:switched|migrated)(?: \w+){0,3}? from|replaced) (\S+(?: \S+)?) (?:to|with) (\S+)",
    re.I,
)


def remark_flags(text: str, words: set[str]) -> int:
    """The flags of a person's message, whose folded `words` are given."""
    flags = FIRST_PERSON * (not _FIRST_PERSON.isdisjoint(words))
    flags += HAS_AMOUNT * (not _AMOUNTS.isdisjoint(words) or bool(_DIGIT.search(text)))
    flags += HEDGES * ("?" in text or not _DOUBTS.isdisjoint(words))
    flags += INQUIRES * bool(_INQUIRY.fullmatch(text))
    return flags + DECIDES * announces_decision(text, words)


def outcome_flags(text: str) -> int:
    """Whether anybody's message, a tool's too, reports a failure or a success."""
    folded = text.lower()
    succeeds = _SUCCESS.search(folded) and not _STILL_FAILING.search(folded)
    return SUCCEEDS if succeeds else FAILS * bool(_FAILURE.search(folded))


def denies(text: str) -> bool:
    """Whether it opens by contradicting what was just said."""
    return _DENIAL.match(text) is not None


def admits_error(text: str) -> bool:
    """Whether it has any sign that something said before was wrong. Most such signs mean little."""
    return _ADMISSION.search(text.replace("\u2019", "'")) is not None


def contrast(sentence: str) -> tuple[str, str]:
    """The right value and the wrong one of "I meant Boston, not Austin", or two empty strings."""
    found = _CONTRAST.search(sentence[-200:])
    return (found[1], found[2]) if found else ("", "")


def switched(sentence: str) -> tuple[str, str]:
    """What was given up and what for, in "we switched from npm to pnpm". Else nothing."""
    found = _SWITCHED.search(sentence)
    return (found[1], found[2]) if found else ("", "")


def takes_its_place(later: str, earlier: str) -> bool:
    """Whether one gives the other's verb a new object: "we use X now", after "always use Y"."""
    if (found := _NOWADAYS.search(later)) is None:
        return False
    words = split_words(earlier)
    return found[1].lower() in words[:-1] and not set(split_words(found[2])) <= set(words)
