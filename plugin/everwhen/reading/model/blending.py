"""Take the mean of the skimmer's tags and the reader's. They seldom make the same mistake."""

import numpy as np

from everwhen.index.embedding.encoding import Floats
from everwhen.reading.model import labels
from everwhen.reading.model.network import Output, Skim
from everwhen.reading.model.tagging import sentence_tokens, tokens_in

_OF_WORDS = slice(labels.VALUE.start, labels.MARK.stop)
_REQUEST = labels.KINDS.index("request")  # To miss one costs more, so either may see it.


def blended(text: str, output: Output, skim: Skim) -> Floats:
    """For the reader's tokens. Whose a value is, is left to the reader."""
    logits, spans = output.logits.copy(), output.tokens.spans
    for word in dict.fromkeys(spans):
        if len(theirs := skim.logits[tokens_in(word, skim.tokens.spans), _OF_WORDS]):
            ours = tokens_in(word, spans)
            logits[ours, _OF_WORDS] = (logits[ours, _OF_WORDS] + theirs.mean(axis=0)) / 2
    # A sentence has a kind if any token shows it, and the two may show it on different ones.
    for sentence, ours in sentence_tokens(text, spans):
        if len(theirs := skim.logits[tokens_in(sentence, skim.tokens.spans), labels.KIND]):
            both = (logits[ours, labels.KIND].max(axis=0), theirs.max(axis=0))
            kinds = np.mean(both, axis=0)
            kinds[_REQUEST] = np.max(both, axis=0)[_REQUEST]
            logits[ours, labels.KIND] = kinds
    return logits
