"""Late interaction: each asked token takes its best match among a passage's token states."""

from dataclasses import dataclass

import numpy as np

from everwhen.index.embedding.encoding import Floats, QuestionEncoding, tokens_of
from everwhen.recall.query.terms import Term
from everwhen.text.words import term_of

_MOST_TOKENS = 32
_SIGN_LOSS = 0.8  # A vector's signs alone keep about this much of any cosine.


@dataclass(frozen=True)
class AskedTokens:
    """The question's telling token states, each with its word's term and share of the weight."""

    states: Floats
    weights: Floats
    terms: list[int]


def asked_tokens(question: QuestionEncoding, terms: list[Term]) -> AskedTokens | None:
    """None if the embedder gives no token states, or the question has only common words."""
    if question.token_states is None:
        return None
    numbers = {term.stems[0]: number for number, term in enumerate(terms)}
    owners = [numbers.get(term_of(word) if word.isalnum() else "") for word in question.words]
    kept = [(at, owner) for at, owner in enumerate(owners) if owner is not None][:_MOST_TOKENS]
    if not kept:
        return None
    places, owned = map(list, zip(*kept, strict=True))
    weights = np.array([terms[n].weight / owned.count(n) for n in owned], np.float32)
    return AskedTokens(question.token_states[places], weights / weights.sum(), owned)


def match_tokens(asked: AskedTokens, blobs: list[bytes]) -> tuple[Floats, Floats]:
    """Each asked token's best cosine in each passage, and each passage's best sentence's score."""
    dimensions = asked.states.shape[1]
    width = dimensions // 8
    sentence_starts: list[int] = []
    pieces, first_sentences, size = [], [], 0
    for blob in blobs:
        bits, starts = tokens_of(blob)
        first_sentences.append(len(sentence_starts))
        sentence_starts += [size + start for start in starts or (0,)]
        pieces.append(bits or bytes(width))
        size += len(pieces[-1]) // width
    signs = np.unpackbits(np.frombuffer(b"".join(pieces), np.uint8)).reshape(size, dimensions)
    dots = np.empty((size, len(asked.states)), np.float32)
    states = np.ascontiguousarray(asked.states.T)
    step = max(2**18 // states.size, 16)  # Small enough that BLAS stays on this thread.
    for start in range(0, size, step):
        np.matmul(
            signs[start : start + step].astype(np.float32), states, out=dots[start : start + step]
        )
    by_sentence = 2 * np.maximum.reduceat(dots, sentence_starts) - states.sum(axis=0)
    by_sentence /= _SIGN_LOSS * dimensions**0.5
    by_passage: Floats = np.maximum.reduceat(by_sentence, first_sentences).T
    # Not `@`: on a matrix this small, BLAS can warn of invalid values that are not in it.
    scores = np.einsum("st,t->s", by_sentence, asked.weights)
    return by_passage, np.maximum.reduceat(scores, first_sentences)
