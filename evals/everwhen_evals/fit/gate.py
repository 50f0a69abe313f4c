"""Fit the gate: prompts that need a memory against off-topic ones, in scopes large and small."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

import numpy as np

from everwhen import Memory
from everwhen_evals.assistant.life import Life
from everwhen_evals.context.off_topic import in_rotation
from everwhen_evals.context.one_memory import PAIRS
from everwhen_evals.data.cases import Case
from everwhen_evals.fit.logistic import fit_logistic

_OFF_TOPIC_EACH = 6
_PENALTY = 0.02
# The share of off-topic prompts that each part must turn away. The gate opens if any part does.
_SILENT = {"match": 0.985, "personal": 0.945, "purpose": 0.965}
_OF_THE_REQUEST = ("purpose", "personal", "stated")


class Measured(NamedTuple):
    """What the gate weighed for one prompt. It has no measures where a rule decided."""

    profile: str
    needs_memory: bool
    signals: Mapping[str, float]


def of_haystack(memory: Memory, profile: str, case: Case, number: int) -> Iterator[Measured]:
    """A case's first question, and some off-topic prompts."""
    question = case.questions[0]
    yield from _ask(memory, profile, [question.text], number, _OFF_TOPIC_EACH, question.now)


def of_life(memory: Memory, profile: str, life: Life, number: int) -> Iterator[Measured]:
    """A life's prompts that need one thing, and many off-topic ones."""
    kinds = ("direct", "changed", "corrected", "implicit")
    asked = [one.text for one in life.prompts if one.kind in kinds]
    yield from _ask(memory, profile, asked, number, 10 * _OFF_TOPIC_EACH, life.prompts[0].now)


def of_one_memory(memory: Memory, profile: str, limit: int | None) -> Iterator[Measured]:
    """Users with a single memory."""
    for number, (said, question) in enumerate(PAIRS["dev"][:limit]):
        (scope := memory.scoped(f"user {number}")).add(said, key="said")
        memory.flush()
        yield from _ask(scope, profile, [question], number, 2 * _OFF_TOPIC_EACH, None)


def fit(measured: Sequence[Measured]) -> dict[str, dict[str, float]]:
    """The weights of each part, under its name in the weights file."""
    found = {}
    for profile in dict.fromkeys(one.profile for one in measured):
        ours = [one for one in measured if one.profile == profile]
        names = sorted(
            {name for one in ours for name in one.signals}.difference(
                _OF_THE_REQUEST, ["confidence"]
            )
        )
        for part, used in (("match", names), ("personal", [*names, "personal"])):
            found[f"gate {profile} {part}"] = _part(ours, used, _SILENT[part])
    asked = [one for one in measured if one.profile == "tokens"]
    return found | {"gate purpose": _part(asked, _OF_THE_REQUEST, _SILENT["purpose"])}


def _ask(
    memory: Memory, profile: str, asked: list[str], number: int, others: int, now: datetime | None
) -> Iterator[Measured]:
    idle = [prompt for _, prompt in in_rotation("dev", number, others)]
    for text in (*asked, *idle):
        yield Measured(
            profile, text in asked, memory.context(text, now=now, budget=1, explain=True).signals
        )


def _part(measured: Sequence[Measured], names: Sequence[str], silent: float) -> dict[str, float]:
    """A logistic fit with the two classes weighted alike, whose bias is then set by the silence."""
    weighed = [one for one in measured if names[0] in one.signals]
    x = np.array([[*(one.signals.get(name, 0) for name in names), 1] for one in weighed])
    y = np.array([one.needs_memory for one in weighed])
    share = np.where(y, 0.5 / max(y.mean(), 1e-9), 0.5 / max(1 - y.mean(), 1e-9))
    penalties = np.full(x.shape[1], _PENALTY * len(y) ** 0.5)
    weights = fit_logistic(x, y.astype(float), share, penalties)
    kept = weights[:-1].round(2)
    # Those that a rule turned away are silent whatever the bias.
    idle = sum(not one.needs_memory for one in measured)
    scores = np.sort(x[~y, :-1] @ kept)[::-1]
    bias = -float(scores[min(int((1 - silent) * idle), len(scores) - 1)]) - 0.01
    return dict(zip(names, kept.tolist(), strict=True)) | {"bias": round(bias, 2)}
