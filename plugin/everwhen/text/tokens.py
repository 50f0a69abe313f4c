"""Estimate how many tokens a text costs, with no tokenizer."""

import re

from everwhen.text.words import UNSPACED

_WIDE = re.compile(f"[{UNSPACED}\u0900-\u0dff\u2190-\u33ff\uff00-\uffef\U0001f000-\U0001faff]")
_DENSE = re.compile(r"[!-@\[-`{-~\n]")
# An event id is random, and must cost the same whatever it happens to hold.
_CITATION = re.compile(r"#[a-z2-7]{10}\]")
_CITATION_QUARTERS = 28


def estimate_tokens(text: str) -> int:
    """Four English letters to a token; more for digits and signs, and most for CJK and emoji."""
    text, citations = _CITATION.subn("", text)
    quarters = len(text) + len(_DENSE.findall(text)) + citations * _CITATION_QUARTERS
    if not text.isascii():
        foreign = len(text) - len(text.encode("ascii", "ignore"))
        quarters += foreign + 4 * len(_WIDE.findall(text))
    return -(-quarters // 4)
