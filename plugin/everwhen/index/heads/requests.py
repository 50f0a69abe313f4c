"""Read what a request is for."""

from typing import NamedTuple

from everwhen.index.embedding.encoding import Floats, QuestionEncoding
from everwhen.index.embedding.minilm import Tokens
from everwhen.index.heads import labels
from everwhen.index.heads.network import needed_by, network
from everwhen.index.heads.tagging import softmax
from everwhen.text.english.scanning import lowered


class Purpose(NamedTuple):
    """The probability of each kind of request, and a vector near the statements that it needs."""

    kinds: dict[str, float]
    needs: Floats

    @property
    def kind(self) -> str:
        """The likeliest."""
        return max(self.kinds, key=self.kinds.__getitem__)

    @property
    def personal(self) -> float:
        """The probability that its answer depends on who asks."""
        return 1 - self.kinds["chat"] - self.kinds["general"]


def read_purpose(text: str, tokens: Tokens, encoded: QuestionEncoding) -> Purpose | None:
    """None if the request has no tokens."""
    assert encoded.middle is not None
    if not (size := min(len(tokens.pieces), len(encoded.middle))):
        return None
    # Capitals are hidden, so that they can't change the answer.
    plain = Tokens(tokens.pieces[:size], tokens.spans[:size])
    logits = (
        network()
        .logits(lowered(text), plain, encoded.middle[:size])[:, labels.REQUEST]
        .mean(axis=0)
    )
    kinds = dict(zip(labels.REQUESTS, softmax(logits).tolist(), strict=True))
    return Purpose(kinds, needed_by(encoded.vector))
