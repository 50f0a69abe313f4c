"""Learn the maps that lead from one text's vector to those of the texts that go with it."""

import numpy as np
import torch
from torch.nn import functional

from everwhen.index.embedding.encoding import Floats, unit

_RANK, _STEPS, _BATCH = 128, 500, 256
_SHARPNESS, _PULL = 14, 0.002


def learn(sources: Floats, targets: Floats) -> Floats:
    """Two thin matrices, whose product is what the map adds to a source."""
    source, target = torch.from_numpy(sources), torch.from_numpy(targets)
    added = torch.zeros(source.shape[1], source.shape[1], requires_grad=True)
    optimiser = torch.optim.Adam([added], 0.01)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, _STEPS)
    for _ in range(_STEPS):
        rows = torch.randperm(len(source))[:_BATCH]
        noisy = functional.dropout(source[rows], 0.2)
        scores = functional.normalize(noisy + noisy @ added) @ target.T * _SHARPNESS
        loss = functional.cross_entropy(scores, rows) + _PULL * added.square().sum()
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
    left, sizes, right = np.linalg.svd(added.detach().numpy())
    return np.array([left[:, :_RANK] * sizes[:_RANK], right[:_RANK].T], np.float32)


def scores(matrices: Floats, sources: Floats, targets: Floats) -> Floats:
    """Each mapped source's cosine with each target."""
    found: Floats = unit(sources + sources @ matrices[0] @ matrices[1].T) @ targets.T
    return found


def found_among(cosines: Floats, rivals: int = 20) -> float:
    """The chance that a source's own target, on the diagonal, beats so many drawn at random."""
    beaten = (cosines <= cosines.diagonal()[:, None]).mean(axis=1)
    return round(float((beaten**rivals).mean()), 3)
