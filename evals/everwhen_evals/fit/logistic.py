"""Logistic regression by Newton's method."""

import numpy as np

from everwhen_evals.fit.listwise import Floats


def fit_logistic(x: Floats, y: Floats, share: Floats, penalties: Floats) -> Floats:
    """Each example counts for its `share`, and each weight has its own ridge penalty."""
    weights, ridge = np.zeros(x.shape[1]), np.diag(penalties)
    for _ in range(30):
        likely = 0.5 + 0.5 * np.tanh(x @ weights / 2)
        slope = x.T @ (share * (likely - y)) + ridge @ weights
        weights -= np.linalg.solve((x.T * (share * likely * (1 - likely))) @ x + ridge, slope)
    return weights
