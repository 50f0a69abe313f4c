"""The network, its loss and its training loop."""

import random
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from everwhen.index.heads import labels
from training.examples import UNKNOWN, Example

_PIECES, _OWN_PIECES = 30522, 3000  # The commonest pieces get a vector of their own.
_HIDDEN, _TOKENS_A_BATCH = 128, 1000
_IMPOSSIBLE = -1e4


class Heads(nn.Module):
    """Token states say what words mean. The pieces' own vectors bring back tense and person."""

    def __init__(self, common: Sequence[int]) -> None:
        super().__init__()
        numbers = torch.zeros(_PIECES, dtype=torch.int32)
        numbers[list(common)] = torch.arange(1, len(common) + 1, dtype=torch.int32)
        self.numbers = nn.Buffer(numbers)
        self.pieces = nn.Embedding(_OWN_PIECES + 1, 64)
        nn.init.normal_(self.pieces.weight, std=0.3)
        self.states = nn.Linear(384, 192)
        self.first = nn.LSTM(256 + labels.SHAPES, _HIDDEN, batch_first=True, bidirectional=True)
        self.second = nn.LSTM(2 * _HIDDEN, _HIDDEN, batch_first=True, bidirectional=True)
        self.out = nn.Linear(2 * _HIDDEN, labels.WIDTH)

    def forward(self, states: Tensor, pieces: Tensor, shapes: Tensor) -> Tensor:
        numbers = self.numbers[pieces]
        if self.training:
            numbers = numbers * (torch.rand(numbers.shape) > 0.1)
        states = self.states(self._drop(2 * states, 0.15))
        joined = self._drop(torch.cat([states, self.pieces(numbers)], -1), 0.1)
        first = self._drop(self.first(torch.cat([joined, 2 * shapes], -1))[0], 0.2)
        return self.out(first + self._drop(self.second(first)[0], 0.2))

    def _drop(self, values: Tensor, share: float) -> Tensor:
        if not self.training:
            return values
        return values * ((torch.rand(len(values), 1, values.shape[2]) > share) / (1 - share))


def train(rounds: Sequence[list[Example]], epochs: int, chance: random.Random) -> Heads:
    """Each epoch reads one of the rounds, which are variations of the same lines."""
    counts = Counter(piece for one in rounds[0] for piece in one.tokens.pieces)
    heads = Heads([piece for piece, _ in counts.most_common(_OWN_PIECES)])
    plan = [list(_batches(rounds[epoch % len(rounds)], chance)) for epoch in range(epochs)]
    optimiser = torch.optim.AdamW(heads.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, 4e-3, total_steps=sum(map(len, plan)), pct_start=0.1, cycle_momentum=False
    )
    for epoch, batches in enumerate(plan, 1):
        total = 0.0
        for batch in chance.sample(batches, len(batches)):
            loss = _loss(heads(*_inputs(batch, chance)), batch)
            optimiser.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(heads.parameters(), 1)
            optimiser.step()
            schedule.step()
            total += loss.item()
        print(f"Epoch {epoch} of {epochs}: loss {total / len(batches):.3f}", flush=True)
    heads.eval()
    return heads


def export(heads: Heads, path: Path) -> None:
    """Write the network as ONNX, at one byte a weight."""
    from onnxruntime.quantization import quantize_dynamic

    sample = (torch.zeros(1, 5, 384), torch.zeros(1, 5).long(), torch.zeros(1, 5, labels.SHAPES))
    names = ["states", "pieces", "shapes"]
    with TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        whole = Path(folder) / "heads.onnx"
        axes = {name: {1: "tokens"} for name in names}
        torch.onnx.export(heads, sample, whole, input_names=names, dynamic_axes=axes, dynamo=False)
        # Seven bits, since CPUs without VNNI overflow on eight.
        quantize_dynamic(whole, path, reduce_range=True, per_channel=True)


def _batches(examples: list[Example], chance: random.Random) -> Iterator[list[Example]]:
    """Of about one length, so that there is hardly any padding."""
    batch: list[Example] = []
    for one in sorted(examples, key=lambda one: (len(one.states), chance.random())):
        batch.append(one)
        if len(batch) * (len(one.states) + 8) >= _TOKENS_A_BATCH:
            yield batch
            batch = []


def _stacked(arrays: Sequence[Any], fill: int = 0) -> Tensor:
    shape = (len(arrays), max(map(len, arrays)), *arrays[0].shape[1:])
    stacked = np.full(shape, fill, arrays[0].dtype)
    for line, array in zip(stacked, arrays, strict=True):
        line[: len(array)] = array
    return torch.from_numpy(stacked)


def _inputs(batch: list[Example], chance: random.Random) -> tuple[Tensor, Tensor, Tensor]:
    shapes = _stacked([one.shapes for one in batch])
    # Many people type no capitals, and a request is read without them.
    shapes[[bool(one.line.request) or chance.random() < 0.2 for one in batch], :, :2] = 0
    pieces = _stacked([np.array(one.tokens.pieces) for one in batch])
    return _stacked([one.states for one in batch]).float(), pieces, shapes


def _loss(logits: Tensor, batch: list[Example]) -> Tensor:
    values = _stacked([one.values for one in batch], UNKNOWN)
    by_class = logits[..., labels.VALUE].transpose(1, 2)
    loss = 1.5 * functional.cross_entropy(by_class, values, ignore_index=UNKNOWN, reduction="sum")
    marks = _binary(logits[..., labels.MARK], _stacked([one.marks for one in batch], UNKNOWN))
    # A clause has many tokens, and would otherwise count for more than a value.
    loss += marks[..., :3].sum() + marks[..., 3:].sum() * 0.2
    loss += _kind_loss(logits, batch) + _subject_loss(logits, batch)
    if asking := [n for n, one in enumerate(batch) if one.request != UNKNOWN]:
        present = _stacked([np.ones((len(one.states), 1), np.float32) for one in batch])[asking]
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
