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


def entries(context: str) -> list[str]:
    """The items of one of everwhen's contexts, each with its citation."""
    lines = re.split(r"\n(?! )", context)
    items = (re.split(r"(?<=[\])]); ", line) if line[:1] != "[" else [line] for line in lines)
    return [item for found in items for item in found if "[" in item]


def is_current(entry: str) -> bool:
    """Whether an entry is shown without any warning that it has changed."""
    return "(outdated)" not in entry and "(may have changed" not in entry


def is_quotation(entry: str) -> bool:
    """Whether an entry is somebody's words with their date, and no statement of what holds."""
    return re.search(r'^\[[^\]]*\] \d{4}-|" \(\d{4}-\d\d\) \[', entry) is not None


def has_any(text: str, strings: Iterable[str]) -> bool:
    """Whether a text holds one of the strings, in any letter case and spacing."""
    folded = " ".join(text.casefold().split())
    return any(" ".join(one.casefold().split()) in folded for one in strings)
