"""Estimate how many tokens a text costs, with no tokenizer."""

import re

from everwhen.text.words import UNSPACED

_WIDE = re.compile(f"[{UNSPACED}\u0900-\u0dff\u2190-\u33ff\uff00-\uffef\U0001f000-\U0001faff]")
_DENSE = re.compile(r"[!-@\[-`{-~\n]")
# An event id is random, and must cost the same whatever it happens to hold.
_CITATION = re.compile(r"(?<!\S)#(?:[a-z2-7]{3,6}|([a-z2-7]{10}))\b")
_SHORT_QUARTERS, _LONG_QUARTERS = 11, 24


def estimate_tokens(text: str) -> int:
    """Four English letters to a token; more for digits and signs, and most for CJK and emoji."""
    cited = sum(_LONG_QUARTERS if whole else _SHORT_QUARTERS for whole in _CITATION.findall(text))
    text = _CITATION.sub("", text)
    quarters = len(text) + len(_DENSE.findall(text)) + cited
    if not text.isascii():
        foreign = len(text) - len(text.encode("ascii", "ignore"))
        quarters += foreign + 4 * len(_WIDE.findall(text))
    return -(-quarters // 4)
