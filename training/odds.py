"""Fit the weights by which measures become a chance."""

from collections.abc import Sequence

import numpy as np

from everwhen.reading.model.odds import Measures
from everwhen_evals.fit.logistic import fit_logistic

_PENALTY = 3.0


def fit_odds(guesses: Sequence[tuple[Measures, bool]]) -> dict[str, float]:
    """From each guess's measures, and whether it was right."""
    names = sorted({name for measures, _ in guesses for name in measures})
    x = np.array([[*(one.get(name, 0) for name in names), 1] for one, _ in guesses], float)
    y = np.array([is_right for _, is_right in guesses], float)
    weights = fit_logistic(x, y, np.ones(len(y)), np.array([*[_PENALTY] * len(names), 0.01]))
    return dict(zip([*names, "bias"], weights.round(2).tolist(), strict=True))
