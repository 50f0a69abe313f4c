"""Give every system a context, and measure all contexts in one way."""

import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime

from everwhen_evals.data.cases import Turn

Dated = tuple[datetime, Turn]

_CHARACTERS_A_TOKEN = 4


def tokens(text: str) -> int:
    """Size at four characters a token, rounded up."""
    return -(-len(text) // _CHARACTERS_A_TOKEN)


def pack(ranked: Sequence[Dated], budget: int) -> str:
    """The best whole turns that fit the budget, dated and in time order."""
    kept = []
    for at, turn in ranked:
        if (cost := tokens(line := _line(at, turn))) <= budget:
            kept.append((at, line))
            budget -= cost
    return "".join(line for _, line in sorted(kept, key=lambda pair: pair[0]))


def holds(context: str, turns: Iterable[Turn]) -> bool:
    """Whether every turn is in the context whole, whatever its spacing and punctuation."""
    words = _words(context)
    return all(_words(turn.text) in words for turn in turns)


def tokens_to_reach(
    evidence: Iterable[str], ranking: Iterable[str], turns: Mapping[str, Dated]
) -> int | None:
    """How much of a ranking must be read to have seen all the evidence. None if it never is."""
    missing, spent = set(evidence), 0
    for turn in ranking:
        spent += tokens(_line(*turns[turn]))
        missing.discard(turn)
        if not missing:
            return spent
    return None


def _line(at: datetime, turn: Turn) -> str:
    return f"[{at:%Y-%m-%d}] {turn.speaker or turn.role}: {turn.text.strip()}\n"


def _words(text: str) -> str:
    return " ".join(["", *re.findall(r"\w+", text), ""])


def has_any(text: str, strings: Iterable[str]) -> bool:
    """Whether a text holds one of the strings, in any letter case and spacing."""
    folded = " ".join(text.casefold().split())
    return any(" ".join(one.casefold().split()) in folded for one in strings)
