"""Exact search, and how much of it an approximate one finds."""

from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

K = 10
_TIE = 1e-5  # Float32 sums differ by about this much with the order of their terms.


def best(scores: Floats) -> list[int]:
    """The rows of the K highest scores, best first."""
    rows = np.argpartition(-scores, K)[:K] if len(scores) > K else np.arange(len(scores))
    return [int(row) for row in rows[np.argsort(-scores[rows], kind="stable")]]


def recall(found: Collection[int], scores: Floats) -> tuple[float, float]:
    """The share of the exact top K among `found`: strictly, and counting a tie as a match."""
    exact = best(scores)
    as_good = sum(bool(scores[row] >= scores[exact[-1]] - _TIE) for row in set(found))
    return len({*found} & {*exact}) / len(exact), as_good / len(exact)
