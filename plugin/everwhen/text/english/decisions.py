"""The words in which people announce a decision, and ask for one."""

import re

from everwhen.text.english.scanning import lowered

DECISION_WORDS = frozenset(
    """decide decided decision choose chose chosen choosing choice pick picked picking settle
    settled agree agreed verdict conclusion conclude concluded outcome final land landed option
    end ended go went winner won selected opt opted upshot consensus""".split()
)
ASKS_DECISION = re.compile(
    r"\b(?:deci(?:de|ded|sion)|cho(?:ose|se|sen|ice)|pick(?:ed)?(?! up)|settled?|agreed?|verdict|"
    r"conclu(?:de|ded|sion)|outcome|winner|selected|final (?:call|answer|word)|land(?:ed)? on|"
    r"end(?:ed)? up|in the end|(?:go|going|went) (?:with|for)|opt(?:ed)? for|upshot|consensus|"
    r"(?:turn|shake|play|pan)(?:ed)? out|(?:came|come|became) of|(?:stick|stuck) with)\b",
    re.I,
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


def announces_decision(text: str, words: set[str]) -> bool:
    """Whether a message, whose folded `words` are given, settles something."""
    if _SETTLING_WORDS.isdisjoint(words):
        return False
    folded = lowered(text)
    starts = (found.start() for found in _SETTLING.finditer(folded))
    return any(not _UNSETTLED.search(folded, max(at - 40, 0), at) for at in starts)
