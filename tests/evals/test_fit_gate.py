"""The fitted gate opens for prompts that need a memory, and turns most others away."""

import numpy as np
import pytest

from everwhen_evals.fit import gate
from everwhen_evals.fit.gate import Measured


def prompts(profile, needs_memory, count):
    rng, mean = np.random.default_rng(int(needs_memory)), 3 * needs_memory
    names = ("coverage", "noise", "personal", "purpose", "stated")
    means = (mean, 0, mean, mean, mean)
    return [
        Measured(profile, needs_memory, dict(zip(names, rng.normal(means), strict=True)))
        for _ in range(count)
    ]


def opens(weights, measured):
    """The share of the prompts that a part lets through."""
    signals = [{"bias": 1, **one.signals} for one in measured]
    return np.mean([sum(one[name] * weights[name] for name in weights) > 0 for one in signals])


NEEDY, IDLE = prompts("tokens", True, 100), prompts("tokens", False, 400)


def test_each_profile_gets_its_parts_and_a_match_ignores_the_requests_own_signals():
    fitted = gate.fit([*prompts("words", True, 9), *prompts("words", False, 9), *NEEDY, *IDLE])

    assert {part: set(weights) - {"bias"} for part, weights in fitted.items()} == {
        "gate words match": {"coverage", "noise"},
        "gate words personal": {"coverage", "noise", "personal"},
        "gate tokens match": {"coverage", "noise"},
        "gate tokens personal": {"coverage", "noise", "personal"},
        "gate purpose": {"purpose", "personal", "stated"},
    }


@pytest.mark.parametrize("part", ["gate tokens match", "gate tokens personal", "gate purpose"])
def test_a_part_separates_the_two_kinds_of_prompt(part):
    weights = gate.fit([*NEEDY, *IDLE])[part]

    assert opens(weights, NEEDY) > 0.6
    assert opens(weights, IDLE) < 0.1


def test_prompts_that_a_rule_turned_away_count_as_silent():
    ruled_out = [Measured("tokens", False, {})] * 400

    strict, lenient = (
        gate.fit([*NEEDY, *IDLE, *more])["gate tokens match"] for more in ([], ruled_out)
    )

    assert lenient["coverage"] == strict["coverage"]
    assert lenient["bias"] > strict["bias"]
