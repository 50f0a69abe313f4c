"""Fit linear weights so that a question's evidence outscores its other candidates."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

PENALTY = 0.002  # L2, on weights scaled by their signal's spread.
_STEPS = 40


@dataclass(frozen=True)
class Example:
    """A question's candidates: a line of signals for each, and two ways to name the right ones.

    `turn` and `session` number the evidence turn or session that a candidate is, or are -1.
    """

    signals: Floats
    turn: NDArray[np.int64]
    session: NDArray[np.int64]


def fit(data_sets: Sequence[Sequence[Example]], penalty: float = PENALTY) -> Floats:
    """Minimise the softmax loss of each evidence turn and session. Data sets count equally."""
    signals, right, shares = _contests(data_sets)
    flat = np.concatenate([one.signals - one.signals.mean(axis=0) for s in data_sets for one in s])
    # A signal that seldom applies is judged by its spread where it does.
    spread = np.sqrt((flat**2).sum(axis=0) / np.maximum((np.abs(flat) > 1e-9).sum(axis=0), 1))
    ridge = penalty * np.maximum(spread, 0.02) ** 2
    starts = np.cumsum([0, *map(len, right[:-1])])
    owner = np.repeat(np.arange(len(right)), list(map(len, right)))
    table, wanted = np.concatenate(signals), np.concatenate(right)
    weights = np.zeros(table.shape[1])
    for step in range(_STEPS):
        scores = table @ weights
        odds = np.exp(scores - np.maximum.reduceat(scores, starts)[owner]) + 1e-300
        believed = odds / np.add.reduceat(odds, starts)[owner]
        true = odds * wanted / np.add.reduceat(odds * wanted, starts)[owner]
        gradient = (shares[owner] * (believed - true)) @ table + ridge * weights
        weighted = table * believed[:, None]
        means = np.add.reduceat(weighted, starts)
        curvature = (weighted.T * shares[owner]) @ table - (means.T * shares) @ means
        move = np.linalg.solve(curvature + np.diag(ridge), gradient)
        weights -= move * min(0.2 * (step + 1), 1)  # Newton's first steps overshoot.
        if np.abs(move * spread).max() < 1e-3:
            break
    return weights


def _contests(
    data_sets: Sequence[Sequence[Example]],
) -> tuple[list[Floats], list[NDArray[np.bool_]], Floats]:
    """Each piece of evidence competes with the candidates that are no evidence."""
    signals, right, shares = [], [], []
    for examples in data_sets:
        for example in examples:
            for labels in (example.turn, example.session):
                found = np.unique(labels[labels >= 0])
                for label in found:
                    rivals = (labels == label) | (labels < 0)
                    signals.append(example.signals[rivals])
                    right.append(labels[rivals] == label)
                    shares.append(1 / (2 * len(found) * len(examples) * len(data_sets)))
    return signals, right, np.array(shares)
