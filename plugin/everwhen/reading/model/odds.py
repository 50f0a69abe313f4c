"""Turn a network's score, and what else is known of a guess, into the chance that it is right.

A network is as sure of a wrong guess in a whole life as of a right one in a single line. These
weights are fitted on lives that it never saw.
"""

import json
import math
from collections.abc import Mapping
from functools import cache

from everwhen.reading.model.network import WEIGHTS

Measures = Mapping[str, float]

_MARGIN = 0.002  # No score is taken for certain.


def chance(name: str, measures: Measures) -> float:
    """By the weights of that name. A measure that has none counts for nothing."""
    weights = fitted_odds()[name]
    odds = weights["bias"] + sum(weights.get(key, 0) * value for key, value in measures.items())
    return 0.5 + 0.5 * math.tanh(odds / 2)


def log_odds(score: float) -> float:
    """Of a probability."""
    return math.log((score + _MARGIN) / (1 - score + _MARGIN))


@cache
def fitted_odds() -> dict[str, dict[str, float]]:
    """The weights, which `make weights` writes."""
    return dict(json.loads((WEIGHTS / "odds.json").read_text("utf-8")))
