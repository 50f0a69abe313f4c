"""Have the heads tag texts, on the encoder's own pass over them wherever there is one."""

import json
from bisect import bisect_left
from collections.abc import Iterator, Sequence

import numpy as np

from everwhen.index.embedding.encoding import Floats
from everwhen.index.embedding.local_embedder import LocalEmbedder
from everwhen.index.embedding.minilm import Passes
from everwhen.index.heads.network import gist, network, weights_version
from everwhen.index.heads.tagging import Sentence, Value, tag

Tagged = list[tuple[Sentence, bytes]]  # Each with its gist, at one byte a dimension.


class Tagger:
    """Tags one batch of texts. `leads` gives for each the length of the name that it opens with."""

    def __init__(self, model: LocalEmbedder, leads: dict[str, int]) -> None:
        self._model = model
        self._leads = leads
        self._made: dict[str, bytes] = {}

    def see(self, text: str, passes: Passes) -> None:
        """Tag a text that the encoder has just read, if it is one of ours."""
        if (lead := self._leads.get(text)) is None:
            return
        words, skipped = (
            text[lead:],
            len(self._model._tokens(text[:lead], len(passes.pieces)).pieces),
        )
        tokens = self._model._tokens(words, len(passes.pieces) - skipped)
        own, sentences = slice(skipped, skipped + len(tokens.pieces)), []
        if tokens.pieces:
            sentences = list(
                tag(words, tokens.spans, network().logits(words, tokens, passes.middle[own]))
            )
        states, is_date = passes.states[own], np.zeros(len(tokens.pieces), bool)
        for start, end in (
            v.span for one in sentences for v in one.values if v.predicate == "when"
        ):
            is_date[bisect_left(tokens.spans, (start, 0)) : bisect_left(tokens.spans, (end, 0))] = (
                True
            )
        stretches = (slice(*one.tokens) for one in sentences)
        gists = (_quantised(gist(states[at], is_date[at])).hex() for at in stretches)
        packed = list(zip(sentences, gists, strict=True))
        self._made[text] = json.dumps(packed).encode()

    def tags(self) -> dict[str, Tagged]:
        """Every text's sentences, with offsets that leave out its lead."""

        def make(missing: Sequence[str]) -> Iterator[tuple[str, bytes]]:
            if unseen := [text for text in missing if text not in self._made]:
                for text, passes in self._model._run(unseen):
                    self.see(text, passes)
            return ((text, self._made[text]) for text in missing)

        found: dict[str, Tagged] = {}
        for lead in set(self._leads.values()):
            texts = [text for text, own in self._leads.items() if own == lead]
            blobs = self._model._cached(_maker(lead), texts, make)
            found |= zip(texts, map(_unpacked, blobs), strict=True)
        return found

    def evict(self) -> None:
        """Destroy what the model's cache holds of these texts' tags."""
        for lead in set(self._leads.values()):
            self._model._evict(
                [text for text, own in self._leads.items() if own == lead], _maker(lead)
            )


def _maker(lead: int) -> str:
    return f"heads {weights_version()} {lead}"


def _quantised(vector: Floats) -> bytes:
    return bytes(np.rint(vector / np.abs(vector).max() * 127).astype(np.int8).tobytes())


def _unpacked(blob: bytes) -> Tagged:
    found = []
    for (span, tokens, kinds, values, clauses), vector in json.loads(blob):
        values = [
            Value._make((name, (a, b), *rest, whose and tuple(whose)))
            for name, (a, b), *rest, whose in values
        ]
        clauses = {name: list(map(tuple, spans)) for name, spans in clauses.items()}
        found.append(
            (Sentence(tuple(span), tuple(tokens), kinds, values, clauses), bytes.fromhex(vector))
        )
    return found
