"""What a network is trained to get right: the labels, and what its teacher makes of a batch."""

import torch
from torch import Tensor
from torch.nn import functional

from everwhen.reading.model import labels
from everwhen.reading.model.labels import MARKS
from training.examples import UNKNOWN

Batch = dict[str, Tensor]

_IMPOSSIBLE = -1e4
_OF_A_VALUE = MARKS.index("instruction")  # The marks before this one.
# A clause has many tokens, and would otherwise count for more than a value.
_VALUE, _CLAUSE, _SUBJECT, _REQUEST = 1.5, 0.2, 0.7, 2
_SOFTER = 2  # A teacher's logits are divided by this, so that its doubts show.


def tagging_loss(logits: Tensor, batch: Batch) -> Tensor:
    """Summed over values, marks, kinds, subjects and requests."""
    loss = _VALUE * _choice(logits[..., labels.VALUE].transpose(1, 2), batch["values"])
    loss += _over_marks(_binary(logits[..., labels.MARK], batch["marks"]))
    loss += _binary(kinds_in(logits, batch), batch["kinds"]).sum()
    lines, tokens = batch["pointing"].unbind(1)
    whose = _subjects(logits, batch)[lines, tokens].log_softmax(-1)
    loss -= _SUBJECT * whose.masked_fill(~batch["subjects"], _IMPOSSIBLE).logsumexp(-1).sum()
    present = _present(batch)[..., None]
    pooled = (logits[..., labels.REQUEST] * present).sum(1) / present.sum(1)
    return loss + _REQUEST * _choice(pooled, batch["requests"], 0.05)


def judging_loss(logits: Tensor, batch: Batch) -> Tensor:
    """Summed over the pairs."""
    return _choice(logits, batch["verdicts"])


def taught_tagging_loss(logits: Tensor, taught: Tensor, batch: Batch) -> Tensor:
    """An output that only describes a value or a sentence counts as far as that is likely."""
    present = _present(batch)
    is_value = (1 - taught[..., labels.VALUE].softmax(-1)[..., 0]) * present
    loss = _VALUE * (_apart(logits[..., labels.VALUE], taught[..., labels.VALUE]) * present).sum()
    weights = present[..., None].repeat(1, 1, len(MARKS)).float()
    weights[..., :_OF_A_VALUE] = is_value[..., None]
    weights[..., -1] *= taught[..., labels.MARK][..., _OF_A_VALUE].sigmoid()
    loss += _over_marks(_each_apart(logits[..., labels.MARK], taught[..., labels.MARK]) * weights)
    ours, theirs = kinds_in(logits, batch), kinds_in(taught, batch)
    weights = torch.ones_like(theirs)
    weights[:, labels.TELLING :] = theirs[:, :1].sigmoid() / 2
    loss += (_each_apart(ours, theirs) * weights).sum()
    whose = _apart(_subjects(logits, batch), _subjects(taught, batch))
    return loss + _SUBJECT * (whose * is_value).sum()


def taught_judging_loss(logits: Tensor, taught: Tensor) -> Tensor:
    """Summed over the pairs."""
    return _apart(logits, taught).sum()


def kinds_in(logits: Tensor, batch: Batch) -> Tensor:
    """A stretch has a kind if any of its tokens shows it."""
    lines, starts, stops = batch["stretches"].unbind(1)
    places = torch.arange(logits.shape[1], device=logits.device)
    is_outside = (places < starts[:, None]) | (places >= stops[:, None])
    return logits[..., labels.KIND][lines].masked_fill(is_outside[..., None], _IMPOSSIBLE).amax(1)


def _present(batch: Batch) -> Tensor:
    return batch["pieces"][:, 2:] > 0


def _subjects(logits: Tensor, batch: Batch) -> Tensor:
    pointing = logits[..., labels.QUERY] @ logits[..., labels.KEY].transpose(1, 2)
    pointing = pointing.masked_fill(~_present(batch)[:, None], _IMPOSSIBLE)
    return torch.cat([logits[..., labels.SPEAKER], pointing], -1)


def _over_marks(losses: Tensor) -> Tensor:
    return losses[..., :_OF_A_VALUE].sum() + _CLAUSE * losses[..., _OF_A_VALUE:].sum()


def _choice(logits: Tensor, targets: Tensor, smoothing: float = 0) -> Tensor:
    return functional.cross_entropy(
        logits, targets, ignore_index=UNKNOWN, reduction="sum", label_smoothing=smoothing
    )


def _binary(logits: Tensor, targets: Tensor) -> Tensor:
    losses = functional.binary_cross_entropy_with_logits(logits, targets, reduction="none")
    return losses * (targets != UNKNOWN)


def _apart(logits: Tensor, taught: Tensor) -> Tensor:
    ours, theirs = ((one / _SOFTER).log_softmax(-1) for one in (logits, taught))
    return _SOFTER**2 * (theirs.exp() * (theirs - ours)).sum(-1)


def _each_apart(logits: Tensor, taught: Tensor) -> Tensor:
    return _apart(*(torch.stack([one, torch.zeros_like(one)], -1) for one in (logits, taught)))
