"""Learn the maps that lead from one text's vector to those of the texts that go with it."""

from functools import cache
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

from everwhen.index.embedding.encoding import Floats, unit
from everwhen.reading.model.network import skimmer
from everwhen.text.english.scanning import lowered
from training import lines, pairs
from training.lives import requests_in_lives, sentence_of, training_lives

_RANK, _STEPS, _BATCH = 128, 900, 256
_SHARPNESS, _PULL = 14, 0.002
_UNRELATED = 0.15  # The share of unrelated pairs that a map's bar lets through.


def fit_needs(path: Path) -> float:
    """From a request towards the statements that it needs. Return its bar."""
    linked = [(asking, said) for said, *requests in lines.needs() for asking in requests]
    for asked in requests_in_lives():
        linked += [(asked.text, sentence_of(asked.life, one)) for one in asked.needed]
    requests = [_vector(lowered(text.rstrip("?.! ") + "?")) for text, _ in linked]
    return _fit(path, np.array(requests), np.array([_vector(text) for _, text in linked]))


def fit_replaces(path: Path) -> None:
    """From news towards the earlier statement that it ends."""
    linked = [(chain[1].text, chain[0].text) for chain in lines.chains() if len(chain) > 1]
    endings = (pair for block in pairs.written() for pair in block if pair.verdict == "ends")
    linked += [(pair.later, pair.earlier) for pair in endings]
    for life in training_lives().values():
        for one in life.labels.values():
            ended = (n for act in ("replaces", "corrects") for n in one.links.get(act, ()))
            linked += [(sentence_of(life, one), sentence_of(life, life.labels[n])) for n in ended]
    _fit(path, *(np.array([_vector(pair[side]) for pair in linked]) for side in (0, 1)))


@cache
def _vector(text: str) -> Floats:
    output = skimmer().run(text)
    assert output is not None
    return unit(output.meaning.mean(axis=0))


def _fit(path: Path, sources: Floats, targets: Floats) -> float:
    held = np.array([lines.is_held_out(n) for n in range(len(sources))])
    matrices = _learn(sources[~held], targets[~held])
    np.save(path, matrices.astype(np.float16))
    plain, mapped = (_scores(m, sources[held], targets[held]) for m in (0 * matrices, matrices))
    print(
        f"{path.stem}: first of 21 in {_found_among(mapped):.0%} of held-out pairs, against "
        f"{_found_among(plain):.0%} unmapped"
    )
    return round(float(np.quantile(mapped[~np.eye(len(mapped), dtype=bool)], 1 - _UNRELATED)), 2)


def _learn(sources: Floats, targets: Floats) -> Floats:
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


def _scores(matrices: Floats, sources: Floats, targets: Floats) -> Floats:
    """Each mapped source's cosine with each target."""
    found: Floats = unit(sources + sources @ matrices[0] @ matrices[1].T) @ targets.T
    return found


def _found_among(cosines: Floats, rivals: int = 20) -> float:
    """The chance that a source's own target, on the diagonal, beats so many drawn at random."""
    beaten = (cosines <= cosines.diagonal()[:, None]).mean(axis=1)
    return round(float((beaten**rivals).mean()), 3)
