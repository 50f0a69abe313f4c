"""The reader's network: a DeBERTa that tags a message's tokens, or judges a pair of sentences."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from everwhen.reading.model import labels
from training.published import Base, Weights, linear_from, norm_from

_HEAD_SIZE, _LEAST = 64, 1e-7
_EXACT, _FARTHEST = 128, 511  # Beyond the first, distances share rows on a logarithmic scale.
_LOWEST = 4  # Layers that need not be trained, so the shapes join after them.
_LONGEST = labels.WINDOW + 2
_FROM_ENTAILMENT = [2, 0, 1]  # Neutral, contradiction and entailment, as `VERDICTS` has them.


class Deberta(nn.Module):
    """Only the `kept` word pieces have vectors. Those stay as published, as most are rare."""

    def __init__(self, base: Base, kept: list[int], dropped: float) -> None:
        super().__init__()
        weights = base.weights()
        pieces = weights["embeddings.word_embeddings.weight"][kept]
        self.pieces = nn.Embedding.from_pretrained(pieces)
        self.norm = norm_from(weights, "embeddings", _LEAST)
        distances = norm_from(weights, "encoder", _LEAST)(weights["encoder.rel_embeddings.weight"])
        self.distances = nn.Buffer(distances.detach().half()[None])
        self.rows = nn.Buffer(torch.tensor([_row(n) for n in range(1 - _LONGEST, _LONGEST)]))
        depth = sum(name.endswith("query_proj.weight") for name in weights)
        layers = (_Layer(weights, f"encoder.layer.{n}", dropped) for n in range(depth))
        self.layers = nn.ModuleList(layers)
        self.pool = linear_from(weights, "pooler.dense")
        ordered = {name: one[_FROM_ENTAILMENT] for name, one in weights.items() if "classi" in name}
        self.verdict = linear_from(ordered, "classifier")
        self.shapes = nn.Linear(labels.SHAPES, pieces.shape[1], bias=False)
        self.out = nn.Linear(pieces.shape[1], labels.WIDTH)
        nn.init.zeros_(self.shapes.weight)
        nn.init.normal_(self.out.weight, std=0.01)
        nn.init.constant_(self.out.bias[labels.MARK.start : labels.KIND.stop], -3)

    def spare_the_lowest(self) -> None:
        """Leave the first layers as published, which saves a quarter of the time."""
        for part in (self.norm, self.layers[:_LOWEST]):
            part.requires_grad_(False)

    def forward(self, pieces: Tensor, shapes: Tensor) -> tuple[Tensor, Tensor]:
        """The logits that `labels` names, for all but the two markers; and those of `VERDICTS`."""
        size = pieces.shape[1]
        places = torch.arange(size, device=pieces.device)
        apart = places[:, None] - places[None] + size - 1
        rows = self.rows[_LONGEST - size : _LONGEST + size - 1]
        absent = (pieces == 0)[None, :, None] * -1e4
        states = self.norm(self.pieces(pieces))
        for number, layer in enumerate(self.layers):
            states = states + self.shapes(shapes) if number == _LOWEST else states
            states = layer(states, self.distances.float(), rows, apart, absent)
        return self.out(states[:, 1:-1]), self.verdict(functional.gelu(self.pool(states[:, 0])))


def _row(distance: int) -> int:
    """Where the published table has the vector for a distance between two tokens."""
    far = abs(distance)
    if far > _EXACT:
        share = math.log(far / _EXACT) / math.log(_FARTHEST / _EXACT)
        far = _EXACT + math.ceil(share * (_EXACT - 1))
    return 2 * _EXACT + int(math.copysign(far, distance))


class _Shared(nn.Module):
    """A linear layer that is used twice. Torch's own would be exported unquantised."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.weight, self.bias = nn.Parameter(linear.weight.T.contiguous()), linear.bias

    def forward(self, states: Tensor) -> Tensor:
        product = states @ self.weight
        return product + self.bias.to(product.dtype)


class _Layer(nn.Module):
    def __init__(self, weights: Weights, name: str, dropped: float) -> None:
        super().__init__()
        self.query, self.key, self.value = (
            _Shared(linear_from(weights, f"{name}.attention.self.{part}_proj"))
            for part in ("query", "key", "value")
        )
        self.gather = linear_from(weights, f"{name}.attention.output.dense")
        self.widen = linear_from(weights, f"{name}.intermediate.dense")
        self.narrow = linear_from(weights, f"{name}.output.dense")
        self.first_norm = norm_from(weights, f"{name}.attention.output", _LEAST)
        self.second_norm = norm_from(weights, f"{name}.output", _LEAST)
        self.drop = nn.Dropout(dropped)
        self.heads = self.gather.in_features // _HEAD_SIZE

    def forward(
        self, states: Tensor, distances: Tensor, rows: Tensor, apart: Tensor, absent: Tensor
    ) -> Tensor:
        """All `distances` are projected, which ONNX Runtime does once, and some `rows` are used."""
        (lines, size, _), heads = states.shape, self.heads
        query, key, value = (
            part(states).view(lines, size, heads, _HEAD_SIZE).permute(2, 0, 1, 3).contiguous()
            for part in (self.query, self.key, self.value)
        )

        def by_distance(words: Tensor, part: nn.Module, index: Tensor) -> Tensor:
            placed = part(distances).view(-1, heads, _HEAD_SIZE)[rows].permute(1, 2, 0)
            scores = (words.flatten(1, 2) @ placed).view(heads, lines, size, -1)
            return scores.gather(-1, index.expand(heads, lines, size, size))

        scores = query @ key.transpose(2, 3) + by_distance(query, self.key, apart)
        scores = scores + by_distance(key, self.query, apart.T).transpose(2, 3)
        scores = scores * (3 * _HEAD_SIZE) ** -0.5 + absent.to(scores.dtype)
        seen = (scores.softmax(-1) @ value).permute(1, 2, 0, 3).flatten(2)
        states = self.first_norm(states + self.drop(self.gather(seen)))
        inner = functional.gelu(self.widen(states))
        return self.second_norm(states + self.drop(self.narrow(inner)))
