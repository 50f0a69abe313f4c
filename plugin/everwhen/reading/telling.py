"""What a text gives away: its meaning, and words such as "venlafaxine", unlike "week"."""

from functools import cache

import numpy as np

from everwhen.index.embedding.encoding import Floats, unit
from everwhen.index.embedding.tokens import Tokenizer
from everwhen.process.forks import unforked
from everwhen.reading.model.network import WEIGHTS, skimmer
from everwhen.text.languages import latin_language
from everwhen.text.words import split_words, term_of

# The skimmer's vocabulary lists whole words from the commonest on, from the first of these places.
_COMMONEST, _RARE = 2000, 6000
_SIZE = 384
_LONGEST = 4000  # Characters.
_A_SMALL_NUMBER, _SMALL = 0.4, 3  # Its weight, and the digits below which a number is one.


def telling_terms(text: str) -> dict[str, float]:
    """Each term of a text, with a weight from 0 to 1."""
    words = split_words(text[:_LONGEST])
    language, weights = latin_language(words[:80]), dict[str, float]()
    for word in words:
        if term := term_of(word, language):
            weights[term] = max(_rarity(word), weights.get(term, 0))
    return weights


def meaning_of(text: str) -> Floats:
    """A unit vector, or zeros if the text has no words."""
    output = skimmer().run(text[: _LONGEST // 8])
    return np.zeros(_SIZE, np.float32) if output is None else unit(output.meaning.mean(axis=0))


def _rarity(word: str) -> float:
    if word.isdigit():
        return _A_SMALL_NUMBER if len(word) < _SMALL else 1
    with unforked:
        first, *others = _vocabulary().pieces(word, 2) or [0]
    return 1 if others else min(max(first - _COMMONEST, 0) / (_RARE - _COMMONEST), 1)


@cache
def _vocabulary() -> Tokenizer:
    return Tokenizer(WEIGHTS / "skimmer_pieces.json")
