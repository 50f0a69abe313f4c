"""Have the reader tag texts, on several cores and through the embedder's cache if there is one."""

import json
from bisect import bisect_left
from collections.abc import Sequence

import numpy as np

from everwhen.index.embedding.encoding import Floats
from everwhen.index.embedding.output_cache import OutputCache, text_digest
from everwhen.process.threads import in_parallel
from everwhen.reading.message import Message
from everwhen.reading.model.network import Output, gist, reader, weights_version
from everwhen.reading.model.tagging import Sentence, Value, tag

Tagged = list[tuple[Sentence, bytes]]  # Each with its gist, at one byte a dimension.


def tags(messages: Sequence[Message], cache: OutputCache | None) -> list[Tagged]:
    """Each message's sentences."""
    by_digest = {_digest(one): one for one in messages}
    blobs = cache.get(list(by_digest)) if cache and messages else {}
    # The longest first, so that all threads end together.
    missing = sorted(by_digest.keys() - blobs.keys(), key=lambda one: -len(by_digest[one].text))
    outputs = in_parallel(
        lambda one: reader().run(one.text, one.own), [by_digest[d] for d in missing]
    )
    made = {
        digest: _packed(tagged(one.text, one.own, output, one.is_note))
        for digest, output in zip(missing, outputs, strict=True)
        for one in [by_digest[digest]]
    }
    if cache and made:
        cache.put(made)
    blobs |= made
    return [_unpacked(blobs[_digest(one)]) for one in messages]


def evict(messages: Sequence[Message], cache: OutputCache) -> None:
    """Destroy what a cache holds of these messages' tags."""
    cache.evict(list(map(_digest, messages)))


def tagged(text: str, own: int, output: Output | None, every: bool = False) -> Tagged:
    """The sentences of the reader's output for a text."""
    if output is None:
        return []
    spans = output.tokens.spans
    sentences = list(tag(text, own, spans, output.logits, every))
    is_date = np.zeros(len(spans), bool)
    for start, end in (v.span for one in sentences for v in one.values if v.predicate == "when"):
        is_date[bisect_left(spans, (start, 0)) : bisect_left(spans, (end, 0))] = True
    stretches = (slice(*one.tokens) for one in sentences)
    gists = (_quantised(gist(output.meaning[one], is_date[one])) for one in stretches)
    return list(zip(sentences, gists, strict=True))


def _digest(message: Message) -> bytes:
    own = "note" if message.is_note else message.own
    return text_digest(f"reader {weights_version('reader.onnx')} {own}", message.text)


def _quantised(vector: Floats) -> bytes:
    return bytes(np.rint(vector / np.abs(vector).max() * 127).astype(np.int8).tobytes())


def _packed(found: Tagged) -> bytes:
    return json.dumps([(sentence, vector.hex()) for sentence, vector in found]).encode()


def _unpacked(blob: bytes) -> Tagged:
    found = []
    for (span, tokens, kinds, values, clauses), vector in json.loads(blob):
        values = [
            Value._make((name, (a, b), *rest, whose and tuple(whose)))
            for name, (a, b), *rest, whose in values
        ]
        clauses = {name: list(map(tuple, spans)) for name, spans in clauses.items()}
        sentence = Sentence(tuple(span), tuple(tokens), kinds, values, clauses)
        found.append((sentence, bytes.fromhex(vector)))
    return found
