"""The words that say what a plan is, and so tell it from another."""

import re

from everwhen.text.words import terms_of

ANOTHER = re.compile(r"\b(?:another|a second|also)\b", re.I)

_CHANGED = (
    r"\b(?:cancell?ed|called (?:\w+ ){0,3}off|(?:is|are|'s) off\b(?! to)|scrapped|postponed"
    r"|rescheduled|(?:moved|pushed|bumped|shifted|brought) (?:\w+ ){0,3}(?:to|back|forward|up))\b"
)
_UNREAL = r"\b(?:if|unless|in case|whether|not|never|might|may|could|should|can)\b|n['’]t\b"
_ANY_OCCASION = terms_of("appointment appt booking reservation visit session slot date thing")
_QUALIFIER = re.compile(r" (?:to|with|in|at|for) (?:the |my |our |dr\.? )?([^\W\d]+)", re.I)


def tells_of_a_change(sentence: str) -> bool:
    """Whether it says outright that something has been moved or called off."""
    changed = re.search(_CHANGED, sentence, re.I)
    if changed is None or re.match(r"\W*(?:is|are|was|were|has|have|did)\b.*\?", sentence, re.I):
        return False
    return not re.search(_UNREAL, re.split(r"[,;]", sentence[: changed.start()])[-1], re.I)


def occasion_terms(sentence: str, thing: str, when: str) -> frozenset[str]:
    """Those of a thing and of its place or company: "flight" and "Rome", and not "appointment"."""
    end = sentence.find(thing) + len(thing)
    qualifier = _QUALIFIER.match(sentence, end) if thing else None
    terms = terms_of(f"{thing} {qualifier[1] if qualifier else ''}") - terms_of(when)
    return terms - _ANY_OCCASION or terms
