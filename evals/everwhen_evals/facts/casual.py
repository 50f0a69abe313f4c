"""Score the facts read from LoCoMo's casual chat, against model-written verdicts."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from everwhen_evals.data.cases import Case, remember
from everwhen_evals.encoder import scratch_memory
from everwhen_evals.facts.rules_sample import digest
from everwhen_evals.report import percent

VERDICTS = Path(__file__).with_name("casual_labels.json")

_DRAWN = 200


def draw(cases: Iterable[Case]) -> dict[str, str]:
    """The facts with the lowest digests, each with its message, under that digest."""
    found = []
    for case in cases:
        with scratch_memory() as memory:
            remember(memory, case.sessions)
            memory.flush()
            for fact in memory.history():
                event = memory.get(fact.event_id)
                assert event is not None
                found.append(
                    f"{event.speaker}: {event.text} => {fact.subject}|{fact.predicate}|{fact.value}"
                )
    return dict(sorted((digest(one), one) for one in found)[:_DRAWN])


def score(drawn: Iterable[str]) -> dict[str, Any]:
    """A fact that has no verdict counts as wrong."""
    verdicts = json.loads(VERDICTS.read_text("utf-8"))
    judged = [verdicts.get(name) for name in drawn]
    return {
        "facts": len(judged),
        "unlabelled": judged.count(None),
        "precision": percent(judged.count(True), len(judged)),
    }
