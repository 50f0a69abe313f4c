"""The skimmer's base model: a small BERT, with the published weights."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional

from everwhen.index.embedding.encoding import Floats, unit
from everwhen.index.embedding.tokens import END, START, Tokenizer
from everwhen.reading.model.labels import WINDOW
from training.fitting import DEVICE
from training.published import MINILM, Weights, linear_from, norm_from

SIZE = 384

_LAYERS, _HEADS = 6, 12
_DROPPED = 0.08
_EMBEDDED = 48  # Tokens.


class Bert(nn.Module):
    """Its word pieces' vectors stay as published: most occur too seldom to be trained."""

    def __init__(self) -> None:
        super().__init__()
        weights = MINILM.weights()
        self.pieces = nn.Embedding.from_pretrained(weights["embeddings.word_embeddings.weight"])
        places = weights["embeddings.position_embeddings.weight"][: WINDOW + 2]
        self.places = nn.Buffer(places + weights["embeddings.token_type_embeddings.weight"][0])
        self.norm = norm_from(weights, "embeddings")
        self.layers = nn.ModuleList(_Layer(weights, f"encoder.layer.{n}") for n in range(_LAYERS))
        for frozen in (self.norm, self.layers[0]):
            frozen.requires_grad_(False)

    def forward(self, pieces: Tensor, added: Tensor | float, present: Tensor | None) -> Tensor:
        """`added` joins after the first layer, which is not trained."""
        absent = None if present is None else ~present[:, None, None] * -1e4
        states = self.norm(self.pieces(pieces) + self.places[: pieces.shape[1]])
        states = self.layers[0](states, absent) + added
        for layer in self.layers[1:]:
            states = layer(states, absent)
        return states


def embedding() -> Callable[[list[str]], Floats]:
    """A function that gives the base model's unit vector for each of some texts."""
    bert, tokenizer = Bert().to(DEVICE).eval(), Tokenizer(MINILM.file("tokenizer.json"))

    def embed(texts: list[str]) -> Floats:
        coded = [torch.tensor([START, *tokenizer.pieces(one, _EMBEDDED), END]) for one in texts]
        pieces = nn.utils.rnn.pad_sequence(coded, batch_first=True).to(DEVICE)
        with torch.no_grad():
            sums = (bert(pieces, 0.0, pieces > 0) * (pieces > 0)[..., None]).sum(1)
        return unit(sums.cpu().numpy())

    return embed


class _Layer(nn.Module):
    def __init__(self, weights: Weights, name: str) -> None:
        super().__init__()
        attending = (f"{name}.attention.self.{part}" for part in ("query", "key", "value"))
        self.attend = linear_from(weights, *attending)
        self.gather = linear_from(weights, f"{name}.attention.output.dense")
        self.widen = linear_from(weights, f"{name}.intermediate.dense")
        self.narrow = linear_from(weights, f"{name}.output.dense")
        self.first_norm = norm_from(weights, f"{name}.attention.output")
        self.second_norm = norm_from(weights, f"{name}.output")

    def forward(self, states: Tensor, absent: Tensor | None) -> Tensor:
        lines, tokens, _ = states.shape
        parts = self.attend(states).view(lines, tokens, 3, _HEADS, SIZE // _HEADS)
        query, key, value = parts.permute(2, 0, 3, 1, 4).unbind()
        # Spelt out, since torch's own attention trains twice as slowly on a CPU.
        scores = query @ key.transpose(2, 3) * (SIZE // _HEADS) ** -0.5
        scores = scores if absent is None else scores + absent.to(scores.dtype)
        seen = (scores.softmax(-1) @ value).transpose(1, 2).reshape(lines, tokens, SIZE)
        states = self.first_norm(states + self._drop(self.gather(seen)))
        inner = functional.gelu(self.widen(states))
        return self.second_norm(states + self._drop(self.narrow(inner)))

    def _drop(self, values: Tensor) -> Tensor:
        """One mask for all of a line's tokens, since random numbers are slow on a CPU."""
        if not self.training:
            return values
        kept = torch.rand(len(values), 1, SIZE, device=values.device) > _DROPPED
        return values * (kept / (1 - _DROPPED)).to(values.dtype)
