"""The skimmer's network, and its fine-tuning. It learns every tag, though few of them are used."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from everwhen.index.embedding.tokens import END, START, Tokenizer
from everwhen.reading.model import labels
from training.batches import Arrays, of_lines, shuffled
from training.bert import SIZE, Bert
from training.corpus import Corpus
from training.examples import UNKNOWN, examples
from training.fitting import DEVICE, HAS_GPU, PARTS, Fitting, precision
from training.losses import Batch, tagging_loss

_TOKENS_A_BATCH = 4000 if HAS_GPU else 1100
_RATE, _HEAD_RATE = 2e-4, 1.5e-3
_MASK, _MASKED = 103, 0.02
_UNCASED = 0.2  # Many people type no capitals.
_FAITHFUL = 6  # The weight of keeping the base model's vectors.


class Skimmer(nn.Module):
    """For each token, the logits that `labels` names, and a vector like the base model's own."""

    def __init__(self) -> None:
        super().__init__()
        self.encoder = Bert()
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


def train(corpus: Corpus, tokenizer: Tokenizer, fitting: Fitting) -> Skimmer:
    """Each epoch reads another variation of the lines."""
    skimmer, base = Skimmer(), Bert().to(DEVICE).eval()

    def batches(epoch: int, part: int) -> list[Arrays]:
        chance = fitting.chance(epoch, part)
        lines = corpus.part(fitting.chance(epoch), part, PARTS, chance)
        return shuffled(of_lines(examples(tokenizer, lines), (START, END), _TOKENS_A_BATCH), chance)

    new = [*skimmer.shapes.parameters(), *skimmer.out.parameters()]
    known = [*skimmer.encoder.parameters(), *skimmer.meaning.parameters()]
    rates = [(_RATE, [one for one in known if one.requires_grad]), (_HEAD_RATE, new)]
    fitting.run(skimmer, rates, batches, lambda batch: _loss(skimmer, base, batch))
    return skimmer


def _loss(skimmer: Skimmer, base: Bert, batch: Batch) -> Tensor:
    pieces, shapes = batch["pieces"], batch["shapes"]
    # A request is read without its capitals.
    is_uncased = torch.rand(len(pieces), device=DEVICE) < _UNCASED
    shapes[..., :2] *= ~(is_uncased | (batch["requests"] != UNKNOWN))[:, None, None]
    is_masked = (torch.rand(pieces.shape, device=DEVICE) < _MASKED) & (pieces > END)
    pieces = pieces.masked_fill(is_masked, _MASK)
    present = pieces > 0
    with precision():
        logits, meaning = skimmer(pieces, shapes, present)
        with torch.no_grad():
            kept = base(pieces, 0.0, present)[:, 1:-1]
    apart = 1 - functional.cosine_similarity(meaning.float(), kept.float(), -1)
    drift = (apart * present[:, 2:]).sum() / present[:, 2:].sum()
    return tagging_loss(logits.float(), batch) * 34 / _TOKENS_A_BATCH + _FAITHFUL * drift
