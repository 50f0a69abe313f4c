"""Skim texts and tag those that may say something, on several cores and through any cache."""

import json
from collections.abc import Sequence

import numpy as np

from everwhen.index.embedding.output_cache import OutputCache, text_digest
from everwhen.process.threads import in_parallel
from everwhen.reading.message import Message
from everwhen.reading.model import labels
from everwhen.reading.model.blending import blended
from everwhen.reading.model.network import (
    Skim,
    bars,
    gist,
    reader,
    sigmoid,
    skimmer,
    weights_version,
)
from everwhen.reading.model.tagging import Sentence, Span, Value, sentence_tokens, tag, tokens_in
from everwhen.reading.statement import READING_VERSION
from everwhen.text.english.privacy import has_words_of_a_request

Tagged = list[tuple[Sentence, bytes]]  # Each with its gist, at one byte a dimension.

_READ_WHOLE, _OPENING = 160, 60  # Characters.


def tags(messages: Sequence[Message], cache: OutputCache | None) -> list[Tagged]:
    """Each message's sentences."""
    by_digest = {_digest(one): one for one in messages}
    blobs = cache.get(list(by_digest)) if cache and messages else {}
    # The longest first, so that all threads end together.
    missing = sorted(by_digest.keys() - blobs.keys(), key=lambda one: -len(by_digest[one].text))
    found = in_parallel(
        lambda one: tagged(one.text, one.own, one.is_note), [by_digest[d] for d in missing]
    )
    made = dict(zip(missing, map(_packed, found), strict=True))
    if cache and made:
        cache.put(made)
    blobs |= made
    return [_unpacked(blobs[_digest(one)]) for one in messages]


def evict(messages: Sequence[Message], cache: OutputCache) -> None:
    """Destroy what a cache holds of these messages' tags."""
    cache.evict(list(map(_digest, messages)))


def tagged(text: str, own: int, every: bool = False) -> Tagged:
    """The sentences of a text that may say something, or `every` one.

    The reader is slow, so of a long message it sees only the sentences that the skimmer lets
    through, and the opening, which says what the rest is for.
    """
    if (skim := skimmer().run(text, own)) is None:
        return []
    least = 0 if every else bars()["skim"]
    telling = [
        span
        for span, chance in chances_of_telling(text, own, skim)
        if chance >= least or has_words_of_a_request(text[slice(*span)])
    ]
    is_short = len(text) - own <= _READ_WHOLE
    stretches = [(0, len(text) if is_short else own + _OPENING), *telling]
    if not telling or (output := reader().run(text, own, stretches)) is None:
        return []
    sentences = tag(text, own, output.tokens.spans, blended(text, output, skim), every)
    seen = (one for one in sentences if is_short or one.span in telling)
    return [(one, made) for one in seen if (made := _gist(one, skim))]


def chances_of_telling(text: str, own: int, skim: Skim) -> list[tuple[Span, float]]:
    """By the skimmer, that each of a message's sentences says anything."""
    likeliest = sigmoid(skim.logits[:, labels.KIND][:, : labels.TELLING].max(axis=1))
    sentences = sentence_tokens(text, skim.tokens.spans)
    return [(span, float(likeliest[one].max())) for span, one in sentences if span[0] >= own]


def _digest(message: Message) -> bytes:
    own = "note" if message.is_note else message.own
    version = f"{weights_version('skimmer.onnx', 'reader.onnx')} {bars()['skim']}"
    return text_digest(f"reader {READING_VERSION} {version} {own}", message.text)


def _gist(sentence: Sentence, skim: Skim) -> bytes:
    """Empty if the sentence lies beyond the skimmer's last token."""
    spans = skim.tokens.spans
    is_date, within = np.zeros(len(spans), bool), tokens_in(sentence.span, spans)
    for value in sentence.values:
        is_date[tokens_in(value.span, spans)] |= value.predicate == "when"
    if within.start >= within.stop:
        return b""
    vector = gist(skim.meaning[within], is_date[within])
    return bytes(np.rint(vector / np.abs(vector).max() * 127).astype(np.int8).tobytes())


def _packed(found: Tagged) -> bytes:
    return json.dumps([(sentence, vector.hex()) for sentence, vector in found]).encode()


def _unpacked(blob: bytes) -> Tagged:
    found = []
    for (span, kinds, values, clauses), vector in json.loads(blob):
        values = [
            Value._make((name, (a, b), *rest, whose and tuple(whose)))
            for name, (a, b), *rest, whose in values
        ]
        clauses = {name: list(map(tuple, spans)) for name, spans in clauses.items()}
        sentence = Sentence(tuple(span), kinds, values, clauses)
        found.append((sentence, bytes.fromhex(vector)))
    return found
