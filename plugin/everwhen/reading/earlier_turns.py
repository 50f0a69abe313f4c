"""Say when a message can't be read without the turns before it, and put those in front of it."""

import re

_SHORT_ANSWER = 12  # Words.
_MOST_OF_A_TURN, _LONGEST_MESSAGE = 240, 400  # Characters.
_PRONOUN = re.compile(r"\b(?:s?he|hes|shes)\b", re.I)


def may_lean(text: str) -> bool:
    """Whether a message is short enough to be an answer, or has a "he" or "she"."""
    return len(text) <= _LONGEST_MESSAGE and (_is_short(text) or has_a_pronoun(text))


def has_a_pronoun(text: str) -> bool:
    """Whether it has a "he" or "she", whom the person's last turn may have named."""
    return bool(_PRONOUN.search(text))


def lead_in(text: str, own_turn: str, reply: str) -> str:
    """What a message needs of the person's turn before it and of the reply to that, if anything."""
    question = reply[-_MOST_OF_A_TURN:].strip()
    if not may_lean(text):
        return ""
    if has_a_pronoun(text) and own_turn:
        return "".join(f"{turn}\n" for turn in (own_turn[:_MOST_OF_A_TURN], question) if turn)
    return f"{question}\n" if _is_short(text) and "?" in question else ""


def _is_short(text: str) -> bool:
    return len(text.split()) <= _SHORT_ANSWER
