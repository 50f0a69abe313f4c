"""Spot what kind of English remark a message is: a question, an amount, a decision, a doubt."""

import re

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
_SETTLING = re.compile(
    r"""\b(?:decided|chose|chosen|picked|opted|settle[sd]|agreed|approved|confirmed|finali[sz]ed
    |committed|voted|selected|landed\ on|ended\ up|went\ (?:with|for)|signed\ off|sign(?:ed|ing)\ up
    |(?:going|sticking|go\ ahead|going\ ahead|moving\ forward)\ with|going\ for
    |(?:let'?s|(?:we|i)(?:'?ll|\ will|\ shall))\ (?:just\ )?
        (?:go|use|do|pick|take|stick|choose|book)
    |final\ (?:answer|decision|call|choice|pick|word)
    |(?:decision|verdict|winner|choice)(?::|\ is|\ made)
    |made\ (?:up\ (?:my|our)\ minds?|(?:a|the|my|our)\ (?:decision|call|choice))
    |lock(?:ed|ing)?\ (?:it\ )?in|green\ ?light|it'?s\ official|done\ deal|it\ is(?=[.!,]|$)
    |that'?s\ (?:final|that|it|sorted)|wins)\b""",
    re.VERBOSE,
)
_SETTLING_WORDS = frozenset(
    "decided chose chosen picked opted settles settled agreed approved confirmed finalised "
    "finalized committed voted selected landed ended went signed signing going sticking ahead "
    "forward let lets ll will shall final decision verdict winner choice made lock locked locking "
    "green greenlight official deal is that thats wins".split()
)
_UNSETTLED = re.compile(
    r"\b(?:not|never|nothing|no|before|until|when|once|if)\b[^.!?,]*$|n't[^.!?,]*$"
)
_DIGIT = re.compile(r"\d")


def cues(text: str, words: set[str]) -> int:
    """The flags of a person's message, whose folded `words` are given."""
    flags = FIRST_PERSON * (not _FIRST_PERSON.isdisjoint(words))
    flags += HAS_AMOUNT * (not _AMOUNTS.isdisjoint(words) or bool(_DIGIT.search(text)))
    flags += HEDGES * ("?" in text or not _DOUBTS.isdisjoint(words))
    if not _SETTLING_WORDS.isdisjoint(words):
        lowered = text.lower().replace("’", "'")
        starts = (found.start() for found in _SETTLING.finditer(lowered))
        flags += DECIDES * any(not _UNSETTLED.search(lowered, max(at - 40, 0), at) for at in starts)
    return flags
