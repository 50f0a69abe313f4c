"""Train the reader, and on a GPU first the far larger network that teaches it."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor

from everwhen.index.embedding.tokens import Tokenizer
from everwhen.reading.model.labels import KINDS
from everwhen.reading.model.pairs import MARKERS, VERDICTS
from training import losses
from training.batches import Arrays, of_lines, of_pairs, shuffled
from training.corpus import Corpus
from training.deberta import Deberta
from training.examples import examples
from training.fitting import DEVICE, HAS_GPU, PARTS, Fitting, on_device, precision
from training.losses import Batch
from training.pairs import PairSource

_TOKENS_A_BATCH = 8000 if HAS_GPU else 1100
_HEAD_RATE = 1e-3
_A_PAIR = 4  # What a verdict counts for, beside a line's many tags.
_LABELS_BESIDE_A_TEACHER = 0.3
_REPORTED = ("lasting", "ends", "instruction", "plan", "essential", "unclear")


class Lessons(NamedTuple):
    """All that a reader learns from."""

    corpus: Corpus
    pairs: PairSource
    tokenizer: Tokenizer


def train(
    network: Deberta, rate: float, lessons: Lessons, fitting: Fitting, teacher: Deberta | None
) -> None:
    """With a teacher, it also learns from lines and pairs that have no labels."""
    corpus, pairs, tokenizer = lessons

    def batches(epoch: int, part: int) -> list[Arrays]:
        chance = fitting.chance(epoch, part)
        lines = corpus.part(fitting.chance(epoch), part, PARTS, chance)
        judged = pairs.part(part, PARTS, chance)
        if teacher:
            lines += corpus.unlabelled(len(lines) // 2, chance)
            judged += pairs.unlabelled(len(judged) // 3, chance)
        made = of_lines(examples(tokenizer, lines), MARKERS, _TOKENS_A_BATCH)
        return shuffled([*made, *of_pairs(judged, tokenizer, _TOKENS_A_BATCH)], chance)

    new = [*network.shapes.parameters(), *network.out.parameters()]
    known = [one for one in network.parameters() if one.requires_grad]
    known = [one for one in known if all(one is not other for other in new)]
    fitting.run(
        network,
        [(rate, known), (_HEAD_RATE, new)],
        batches,
        lambda batch: _loss(network, teacher, batch) * 40 / _TOKENS_A_BATCH,
        _reporter(network, lessons),
    )


def _outputs(network: Deberta, batch: Batch) -> Tensor:
    with precision():
        tags, verdicts = network(batch["pieces"], batch["shapes"])
    output: Tensor = verdicts if "verdicts" in batch else tags
    return output.float()


def _loss(network: Deberta, teacher: Deberta | None, batch: Batch) -> Tensor:
    logits, is_pairs = _outputs(network, batch), "verdicts" in batch
    loss = (losses.judging_loss if is_pairs else losses.tagging_loss)(logits, batch)
    if teacher:
        with torch.no_grad():
            taught = _outputs(teacher, batch)
        loss = _LABELS_BESIDE_A_TEACHER * loss + (
            losses.taught_judging_loss(logits, taught)
            if is_pairs
            else losses.taught_tagging_loss(logits, taught, batch)
        )
    return loss * (_A_PAIR if is_pairs else 1)


def _reporter(network: Deberta, lessons: Lessons) -> Callable[[], str]:
    """It gives the average precision of some outputs, on the chats that are held out."""
    corpus, pairs, tokenizer = lessons

    def report() -> str:
        found: dict[str, list[tuple[Tensor, Tensor]]] = {}
        tagged = of_lines(examples(tokenizer, corpus.held_out_chats), MARKERS, _TOKENS_A_BATCH)
        for batch in map(on_device, tagged):
            logits = _outputs(network, batch)
            kinds, wanted = losses.kinds_in(logits, batch), batch["kinds"]
            for name in _REPORTED:
                column = KINDS.index(name)
                found.setdefault(name, []).append((kinds[:, column], wanted[:, column]))
        for batch in map(on_device, of_pairs(pairs.held_out, tokenizer, _TOKENS_A_BATCH)):
            ends = VERDICTS.index("ends")
            scores = _outputs(network, batch).softmax(-1)[:, ends]
            found.setdefault("verdicts", []).append((scores, (batch["verdicts"] == ends).float()))
        shares = (f"{name} {_average_precision(parts):.1%}" for name, parts in found.items())
        return f"Held out: {', '.join(shares)}"

    return report


def _average_precision(parts: list[tuple[Tensor, Tensor]]) -> float:
    scores, wanted = (torch.cat(side) for side in zip(*parts, strict=True))
    right = wanted[wanted >= 0][scores[wanted >= 0].argsort(descending=True)]
    ranks = torch.arange(1, len(right) + 1, device=DEVICE)
    return float((right.cumsum(0) / ranks * right).sum() / right.sum())
