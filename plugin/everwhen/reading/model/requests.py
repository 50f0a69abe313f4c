"""Read what a request is for."""

from typing import NamedTuple

import numpy as np

from everwhen.index.embedding.encoding import Floats, unit
from everwhen.reading.model import labels
from everwhen.reading.model.network import needed_by, skimmer, softmax
from everwhen.reading.statement import TOPICS
from everwhen.text.english.scanning import lowered

_LONGEST = 600  # Characters. Of a longer request, its start and end say what it is for.


class Purpose(NamedTuple):
    """The probability of each kind of request, and a vector near the statements that it needs.

    `topics` has the probability that it is about each of `TOPICS`.
    """

    kinds: dict[str, float]
    needs: Floats
    topics: list[float]

    @property
    def kind(self) -> str:
        """The likeliest."""
        return max(self.kinds, key=self.kinds.__getitem__)

    @property
    def personal(self) -> float:
        """The probability that its answer depends on who asks."""
        return 1 - self.kinds["chat"] - self.kinds["general"]


def read_purpose(text: str) -> Purpose | None:
    """None if the request has no tokens."""
    text = text if len(text) <= _LONGEST else f"{text[: _LONGEST // 2]}\n{text[-_LONGEST // 2 :]}"
    # Capitals are hidden, so that they can't change the answer.
    if (output := skimmer().run(lowered(text))) is None:
        return None
    likely = softmax(output.logits[:, labels.REQUEST].mean(axis=0))
    kinds = dict(zip(labels.REQUESTS, likely.tolist(), strict=True))
    about = dict(zip(labels.KINDS, output.logits[:, labels.KIND].max(axis=0), strict=True))
    topics = softmax(np.array([about.get(f"topic {one}", -np.inf) for one in TOPICS], np.float32))
    return Purpose(kinds, needed_by(unit(output.meaning.mean(axis=0))), topics.tolist())
