"""The reader's network, and its fine-tuning."""

import random
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from everwhen.index.embedding.tokens import END, START
from everwhen.reading.model import labels
from training.encoder import SIZE, Encoder
from training.examples import Example
from training.fitting import Fitting, batches_of
from training.losses import stacked_up, tagging_loss

_RATE, _HEAD_RATE = 2e-4, 1.5e-3
_MASK, _MASKED = 103, 0.02
_TAUGHT, _TEACHING = (
    0.35,
    12,
)  # The share of batches on which the base model's vectors are a target.


class Reader(nn.Module):
    """For each token, the logits that `labels` names, and a vector like the base model's own."""

    def __init__(self) -> None:
        super().__init__()
        self.encoder = Encoder()
        self.shapes = nn.Linear(labels.SHAPES, SIZE, bias=False)
        self.out = nn.Linear(SIZE, labels.WIDTH)
        self.meaning = nn.Linear(SIZE, SIZE)
        nn.init.zeros_(self.shapes.weight)
        nn.init.eye_(self.meaning.weight)
        nn.init.constant_(self.out.bias[labels.MARK.start : labels.KIND.stop], -2)

    def forward(
        self, pieces: Tensor, shapes: Tensor, present: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """The first and last piece are markers, and the output leaves them out."""
        states = self.encoder(pieces, 0.5 * self.shapes(shapes), present)[:, 1:-1]
        return 2 * self.out(states), self.meaning(states)


def train(round_of: Callable[[random.Random, bool], list[Example]], fitting: Fitting) -> Reader:
    """Each epoch reads another variation of the lines."""
    reader: Reader = Reader().to(fitting.device)
    teacher = Encoder().to(fitting.device).eval()
    new = [*reader.shapes.parameters(), *reader.out.parameters()]
    known = [*reader.encoder.parameters(), *reader.meaning.parameters()]
    fitting.run(
        reader,
        [(_RATE, [one for one in known if one.requires_grad]), (_HEAD_RATE, new)],
        lambda chance, last: batches_of(
            round_of(chance, last), lambda one: len(one.values), chance
        ),
        lambda batch, chance: _loss(reader, teacher, batch, chance, fitting),
    )
    return reader


def _loss(
    reader: Reader, teacher: Encoder, batch: list[Example], chance: random.Random, fitting: Fitting
) -> Tensor:
    device = fitting.device
    pieces = stacked_up([np.array([START, *one.tokens.pieces, END]) for one in batch])
    shapes = stacked_up([np.pad(one.shapes, ((1, 1), (0, 0))) for one in batch])
    # Many people type no capitals, and a request is read without them.
    shapes[[bool(one.line.request) or chance.random() < 0.2 for one in batch], :, :2] = 0
    is_masked = (torch.rand(pieces.shape) < _MASKED) & (pieces > END)
    pieces, shapes = pieces.masked_fill(is_masked, _MASK).to(device), shapes.to(device)
    present = pieces > 0
    with fitting.precision():
        logits, meaning = reader(pieces, shapes, present)
        with torch.no_grad():
            taught = teacher(pieces, 0.0, present) if chance.random() < _TAUGHT else None
    loss = tagging_loss(logits.float().cpu(), batch)
    if taught is not None:
        apart = 1 - functional.cosine_similarity(meaning.float(), taught[:, 1:-1].float(), -1)
        loss = loss + _TEACHING * apart[present[:, 2:]].mean().cpu()
    return loss
