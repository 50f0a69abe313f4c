"""The wording of standing instructions."""

import re

from everwhen.text.words import terms_of

# Any instruction may have these, so they tell none from another.
HOW_TO_ANSWER = terms_of(
    "always never stop start keep please now future anymore longer instead back go need want can "
    "fine ok okay use give make put answer reply respond response write say tell ask thing "
    "dont ever good rule"
)

_ANNOUNCING = terms_of("always never please now future new standing permanent rule good ever")
_NEXT_ORDER = re.compile(
    r"(?:,? and(?: also)?|;) (?=(?:please )?(?:always|never|no|don'?t|do not|stop|keep|use|give"
    r"|make|put|answer|reply|write|avoid|skip|show|be) \w)",
    re.I,
)
_A_CONDITION = re.compile(r"\b(?:when(?:ever)?|if|any ?(?:time|thing)|every time)\b|:", re.I)


def says_how(order: str) -> bool:
    """Unlike "always" or "a new standing rule", which only go with the sentence beside them."""
    return bool(terms_of(order) - _ANNOUNCING)


def orders_in(text: str, span: tuple[int, int]) -> list[tuple[int, int]]:
    """Each order in a stretch of a text. Those that share a condition stay one."""
    if _A_CONDITION.search(text, *span):
        return [span]
    joints = [found.span() for found in _NEXT_ORDER.finditer(text, *span)]
    starts, ends = (
        [span[0], *(end for _, end in joints)],
        [*(start for start, _ in joints), span[1]],
    )
    orders = list(zip(starts, ends, strict=True))
    return orders if all(" " in text[start:end] for start, end in orders) else [span]
