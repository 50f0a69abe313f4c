"""What the reader is trained to get right."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from everwhen.reading.model import labels
from training.examples import UNKNOWN, Example

_IMPOSSIBLE = -1e4


def stacked_up(arrays: Sequence[Any], fill: int = 0) -> Tensor:
    """One tensor, with the shorter arrays filled up."""
    shape = (len(arrays), max(map(len, arrays)), *arrays[0].shape[1:])
    stacked = np.full(shape, fill, arrays[0].dtype)
    for line, array in zip(stacked, arrays, strict=True):
        line[: len(array)] = array
    return torch.from_numpy(stacked)


def tagging_loss(logits: Tensor, batch: list[Example]) -> Tensor:
    """Over values, marks, kinds, subjects and requests."""
    values = stacked_up([one.values for one in batch], UNKNOWN)
    by_class = logits[..., labels.VALUE].transpose(1, 2)
    loss = 1.5 * functional.cross_entropy(by_class, values, ignore_index=UNKNOWN, reduction="sum")
    marks = _binary(logits[..., labels.MARK], stacked_up([one.marks for one in batch], UNKNOWN))
    # A clause has many tokens, and would otherwise count for more than a value.
    loss += marks[..., :3].sum() + marks[..., 3:].sum() * 0.2
    loss += _kind_loss(logits, batch) + _subject_loss(logits, batch)
    if asking := [n for n, one in enumerate(batch) if one.request != UNKNOWN]:
        present = stacked_up([np.ones((len(one.values), 1), np.float32) for one in batch])[asking]
        pooled = (logits[asking][..., labels.REQUEST] * present).sum(1) / present.sum(1)
        wanted = torch.tensor([batch[n].request for n in asking])
        loss += 2 * functional.cross_entropy(pooled, wanted, reduction="sum", label_smoothing=0.05)
    return loss / 32


def _binary(logits: Tensor, targets: Tensor) -> Tensor:
    losses = functional.binary_cross_entropy_with_logits(logits, targets, reduction="none")
    return losses * (targets != UNKNOWN)


def _kind_loss(logits: Tensor, batch: list[Example]) -> Tensor:
    """A sentence has a kind if any of its tokens shows it."""
    owners, stretches, targets = zip(
        *((n, *pair) for n, one in enumerate(batch) for pair in one.kinds), strict=True
    )
    outside = np.full((len(owners), logits.shape[1], 1), _IMPOSSIBLE, np.float32)
    for line, stretch in zip(outside, stretches, strict=True):
        line[stretch] = 0
    pooled = (logits[..., labels.KIND][list(owners)] + torch.from_numpy(outside)).amax(1)
    return _binary(pooled, torch.from_numpy(np.array(targets))).sum()


def _subject_loss(logits: Tensor, batch: list[Example]) -> Tensor:
    found = [(n, *pair) for n, one in enumerate(batch) for pair in one.subjects.items()]
    if not found:
        return torch.zeros(())
    owners, places, wanted = map(list, zip(*found, strict=True))
    pointing = logits[..., labels.QUERY] @ logits[..., labels.KEY].transpose(1, 2)
    scores = torch.cat([logits[..., labels.SPEAKER], pointing], -1)[owners, places].log_softmax(-1)
    wrong = np.full(scores.shape, _IMPOSSIBLE, np.float32)
    for line, right in zip(wrong, wanted, strict=True):
        line[right] = 0
    return -0.7 * (scores + torch.from_numpy(wrong)).logsumexp(-1).sum()
