"""Collect the product's own candidates and their signals, through the public API."""

import tempfile
from collections.abc import Mapping
from dataclasses import dataclass

from everwhen import Hit, Memory
from everwhen_evals.data.cases import Case, Question, remember
from everwhen_evals.encoder import embedders

# How many hits to ask for: the whole shortlist when tokens are matched, else every candidate.
PROFILES = {"words": 600, "vectors": 600, "tokens": 40}
_BEYOND_THE_CANDIDATES = "not_shortlisted"


@dataclass(frozen=True)
class Asked:
    """A question, and each candidate's turn and signals."""

    question: Question
    turns: list[str]
    signals: list[dict[str, float]]


def collect(case: Case) -> dict[str, list[Asked]]:
    """Ask a case's questions once for each profile. With weights of one, signals are raw."""
    asked = {}
    turns: dict[str, str] = {}
    with tempfile.TemporaryDirectory(prefix="everwhen-", ignore_cleanup_errors=True) as folder:
        for profile, k in PROFILES.items():
            with Memory(folder, embedder=embedders()[profile], weights={"*": 1}) as memory:
                turns = turns or remember(memory, case.sessions)
                memory.flush()
                asked[profile] = [
                    _asked(question, memory.recall(question.text, k=k, now=question.now), turns)
                    for question in case.questions
                ]
    return asked


def _asked(question: Question, hits: list[Hit], turns: Mapping[str, str]) -> Asked:
    kept = [h for h in hits if h.kind == "message" and _BEYOND_THE_CANDIDATES not in h.signals]
    return Asked(question, [turns[hit.event_id] for hit in kept], [hit.signals for hit in kept])
