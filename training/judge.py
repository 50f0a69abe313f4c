"""The judge's network, a small DeBERTa that was trained on entailment, and its fine-tuning."""

import json
import random
from pathlib import Path

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from everwhen.index.embedding.tokens import Tokenizer
from everwhen.reading.model.pairs import VERDICTS, pieces_of
from training.encoder import SIZE, linear_from, norm_from
from training.fitting import Fitting, batches_of
from training.losses import stacked_up
from training.pairs import training_pairs

BASE, REVISION = "cross-encoder/nli-deberta-v3-xsmall", "a150876415327c80daeff35ca6f68f5ed8cf5c24"

_LAYERS, _FROZEN, _HEADS = 12, 4, 6
_MIDDLE = 128  # Distances to either side, of its 256.
_PIECES = 22_000  # The commonest of its 128,000, which would be most of the file.
_RATE = 8e-5
_FROM_ENTAILMENT = [2, 0, 1]  # Neutral, contradiction and entailment, as `VERDICTS` has them.


def write_tokenizer(path: Path) -> None:
    """The base model's, with only the pieces that are kept."""
    whole = Path(hf_hub_download(BASE, "tokenizer.json", revision=REVISION))
    tokenizer = json.loads(whole.read_text("utf-8"))
    kept = tokenizer["model"]["vocab"][:_PIECES]
    tokenizer["model"]["vocab"] = [[piece, round(score, 3)] for piece, score in kept]
    tokenizer |= {"added_tokens": [], "post_processor": None, "normalizer": {"type": "NFKC"}}
    path.write_text(json.dumps(tokenizer, separators=(",", ":")), "utf-8")


class Judge(nn.Module):
    """It gives the logits of `VERDICTS`. Its input is too short for a distance to be bucketed."""

    def __init__(self) -> None:
        super().__init__()
        stored = load_file(hf_hub_download(BASE, "model.safetensors", revision=REVISION))
        weights = {name.removeprefix("deberta."): one for name, one in stored.items()}
        pieces = weights["embeddings.word_embeddings.weight"][:_PIECES].clone()
        self.pieces = nn.Embedding.from_pretrained(pieces)
        self.norm = norm_from(weights, "embeddings", 1e-7).requires_grad_(False)
        distances = norm_from(weights, "encoder", 1e-7)(weights["encoder.rel_embeddings.weight"])
        self.distances = nn.Buffer(distances.detach()[_MIDDLE : 3 * _MIDDLE].clone())
        self.layers = nn.ModuleList(_Layer(weights, f"encoder.layer.{n}") for n in range(_LAYERS))
        self.layers[:_FROZEN].requires_grad_(False)
        self.pool = linear_from(weights, "pooler.dense")
        reordered = {
            name: one[_FROM_ENTAILMENT] for name, one in weights.items() if "classif" in name
        }
        self.out = linear_from(reordered, "classifier")

    def forward(self, pieces: Tensor) -> Tensor:
        size = pieces.shape[1]
        places = torch.arange(size, device=pieces.device)
        apart = places[:, None] - places[None] + size - 1
        distances = self.distances[_MIDDLE - size + 1 : _MIDDLE + size]
        absent = (pieces == 0)[:, None, None] * -1e4
        states = self.norm(self.pieces(pieces))
        for layer in self.layers:
            states = layer(states, distances, apart, absent)
        return self.out(functional.gelu(self.pool(states[:, 0])))


class _Layer(nn.Module):
    def __init__(self, weights: dict[str, Tensor], name: str) -> None:
        super().__init__()
        self.query, self.key, self.value = (
            linear_from(weights, f"{name}.attention.self.{part}_proj")
            for part in ("query", "key", "value")
        )
        self.gather = linear_from(weights, f"{name}.attention.output.dense")
        self.widen = linear_from(weights, f"{name}.intermediate.dense")
        self.narrow = linear_from(weights, f"{name}.output.dense")
        self.first_norm = norm_from(weights, f"{name}.attention.output", 1e-7)
        self.second_norm = norm_from(weights, f"{name}.output", 1e-7)

    def forward(self, states: Tensor, distances: Tensor, apart: Tensor, absent: Tensor) -> Tensor:
        lines, size, _ = states.shape
        query, key, value = (
            part(states).view(lines, size, _HEADS, -1).permute(2, 0, 1, 3).contiguous()
            for part in (self.query, self.key, self.value)
        )

        def by_distance(words: Tensor, part: nn.Module, index: Tensor) -> Tensor:
            placed = part(distances).view(-1, _HEADS, SIZE // _HEADS).permute(1, 2, 0)
            scores = (words.flatten(1, 2) @ placed).view(_HEADS, lines, size, -1)
            return scores.gather(-1, index.expand(_HEADS, lines, size, size))

        scores = query @ key.transpose(2, 3) + by_distance(query, self.key, apart)
        scores = scores + by_distance(key, self.query, apart.T).transpose(2, 3)
        scores = scores * (3 * SIZE // _HEADS) ** -0.5 + absent.transpose(0, 1).to(scores.dtype)
        seen = (scores.softmax(-1) @ value).permute(1, 2, 0, 3).reshape(lines, size, SIZE)
        states = self.first_norm(states + self.gather(seen))
        return self.second_norm(states + self.narrow(functional.gelu(self.widen(states))))


def train(tokenizer: Tokenizer, fitting: Fitting) -> Judge:
    """Each epoch draws other pairs."""
    judge: Judge = Judge().to(fitting.device)

    def batches(chance: random.Random, _: bool) -> list[list[tuple[list[int], int]]]:
        pairs = training_pairs(chance)
        coded = [(pieces_of(tokenizer, *one[:2]), VERDICTS.index(one.verdict)) for one in pairs]
        return batches_of(coded, lambda one: len(one[0]), chance)

    def loss(batch: list[tuple[list[int], int]], _: random.Random) -> Tensor:
        pieces = stacked_up([np.array(one) for one, _ in batch]).to(fitting.device)
        with fitting.precision():
            logits = judge(pieces)
        wanted = torch.tensor([verdict for _, verdict in batch])
        return functional.cross_entropy(logits.float().cpu(), wanted)

    rates = [(_RATE, [one for one in judge.parameters() if one.requires_grad])]
    fitting.run(judge, rates, batches, loss)
    return judge
