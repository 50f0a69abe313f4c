"""Say how far two systems differ on the same questions, and whether chance explains it."""

from collections.abc import Sequence

import numpy as np

RESAMPLES = 10_000


def difference(first: Sequence[float], second: Sequence[float], seed: int) -> dict[str, float]:
    """First minus second in points, its bootstrap 95% interval, and a two-sided p-value.

    The p-value is of a paired randomisation test: each question's two scores swap at random.
    """
    gaps = np.round(np.subtract(first, second), 12)
    # Gaps take few values, so drawing how often each occurs replaces drawing every question.
    values, counts = np.unique(gaps, return_counts=True)
    random = np.random.default_rng(seed)
    means = random.multinomial(len(gaps), counts / len(gaps), RESAMPLES) @ values / len(gaps)
    low, high = np.percentile(means, [2.5, 97.5])
    kept = random.binomial(counts, 0.5, (RESAMPLES, len(counts)))
    as_large = np.abs((2 * kept - counts) @ values) >= abs(gaps.sum()) - 1e-9
    return {
        "difference": _points(gaps.mean()),
        "low": _points(low),
        "high": _points(high),
        "p": round((int(as_large.sum()) + 1) / (RESAMPLES + 1), 4),
    }


def _points(share: float) -> float:
    return round(100 * float(share), 2) + 0.0  # Adding zero turns -0.0 into 0.0.
