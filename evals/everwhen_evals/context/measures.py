"""Sum single outcomes into the figures of a report."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from everwhen_evals.report import percent

MEASURES = {
    "coverage": "every evidence turn, whole",
    "coverage_with_cuts": "every evidence turn, whole or cut",
    "coverage_with_profile": "the same, with the profile",
    "evidence_turns_cut": "evidence turns that were cut",
    "speaks": "speaks on answerable questions",
    "silent_off_topic": "silent on off-topic prompts",
    "silent_without_evidence": "silent once the evidence is removed",
    "settled": "chains: carries the decision",
    "chains_silent_off_topic": "chains: silent on off-topic prompts",
    "one_memory_speaks": "one memory: speaks when it helps",
    "one_memory_silent_off_topic": "one memory: silent on off-topic prompts",
    "one_memory_silent_on_other_questions": "one memory: silent on other questions",
}
_WITHOUT_MISSES = {"evidence_turns_cut"}


@dataclass(frozen=True)
class Outcome:
    """Whether a measure held for one system and one question. `shown` describes a miss."""

    system: str
    measure: str
    split: str
    id: str
    holds: bool
    tokens: int
    shown: str = ""
    citation_tokens: int = 0

    @property
    def is_miss(self) -> bool:
        """Whether everwhen got this wrong."""
        return self.system == "everwhen" and not self.holds and self.measure not in _WITHOUT_MISSES


def summarise(outcomes: Iterable[Outcome]) -> dict[str, Any]:
    """Figures by split, measure and system, and the ids that everwhen missed."""
    groups: dict[tuple[str, str], dict[str, list[Outcome]]] = defaultdict(lambda: defaultdict(list))
    misses = defaultdict(list)
    for outcome in outcomes:
        for split in (outcome.split, "all"):
            groups[split, outcome.measure][outcome.system].append(outcome)
        if outcome.is_miss:
            misses[outcome.measure].append(outcome.id)
    splits = [split for split in ("dev", "test") if any(key[0] == split for key in groups)]
    results: dict[str, Any] = {
        split: {
            measure: {system: _figures(group) for system, group in groups[split, measure].items()}
            for measure in MEASURES
            if (split, measure) in groups
        }
        for split in (splits if len(splits) < 2 else [*splits, "all"])
    }
    return results | {"misses": {name: sorted(misses[name]) for name in MEASURES if name in misses}}


def _figures(outcomes: list[Outcome]) -> dict[str, Any]:
    figures = {
        "percent": percent(sum(outcome.holds for outcome in outcomes), len(outcomes)),
        "of": len(outcomes),
        "mean_tokens": round(fmean(outcome.tokens for outcome in outcomes), 1),
    }
    if outcomes[0].measure == "coverage_with_profile":
        spent = (sum(one.citation_tokens for one in outcomes), sum(one.tokens for one in outcomes))
        figures["citations_percent"] = percent(*spent)
    return figures
