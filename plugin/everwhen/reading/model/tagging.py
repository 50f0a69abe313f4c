"""Turn the reader's output for a message into its sentences' kinds, values and clauses."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np

from everwhen.index.embedding.encoding import Floats
from everwhen.reading.model import labels
from everwhen.reading.model.labels import KINDS, MARKS, VALUES
from everwhen.reading.model.network import sigmoid, softmax
from everwhen.text.sentences import split_sentences

Span = tuple[int, int]

_BEGINS, _ENDS, _FIRST = range(3)
_FAINT = 0.04  # A sentence of which no kind is this likely is not looked at further.


class Value(NamedTuple):
    """`subject` is the word that names whose it is, or None for the speaker's."""

    predicate: str
    span: Span
    sureness: float
    begins: bool
    ends: bool
    subject: Span | None


class Sentence(NamedTuple):
    """`kinds` are probabilities. `clauses` has the words that carry each kind, where any do."""

    span: Span
    kinds: dict[str, float]
    values: list[Value]
    clauses: dict[str, list[Span]]


def tokens_in(place: Span, spans: list[Span]) -> slice:
    """The tokens that begin in a stretch of their text."""
    return slice(bisect_left(spans, (place[0], 0)), bisect_left(spans, (place[1], 0)))


def sentence_tokens(text: str, spans: list[Span]) -> list[tuple[Span, slice]]:
    """Each sentence that has tokens, with those."""
    found = ((one, tokens_in(one, spans)) for one in split_sentences(text))
    return [(span, tokens) for span, tokens in found if tokens.start < tokens.stop]


def tag(
    text: str, own: int, spans: list[Span], logits: Floats, every: bool = False
) -> Iterator[Sentence]:
    """The sentences from the offset `own` on that may say something lasting, or `every` one.

    The first of them is given any value in the turns before it, as a "yes" needs.
    """
    before = slice(0, bisect_left(spans, (own, 0)))
    for span, tokens in sentence_tokens(text, spans):
        kinds = sigmoid(logits[tokens, labels.KIND].max(axis=0))
        if span[0] < own or (kinds[: labels.TELLING].max() < _FAINT and not every):
            continue
        likely = dict(zip(KINDS, kinds.round(3).tolist(), strict=True))
        words = _Words(spans, logits, tokens)
        values = list(words.values(likely["lasting"]))
        if before.stop and tokens.start == before.stop:
            values += _Words(spans, logits, before).values(likely["lasting"])
        clauses = {name: words.marked(name) for name in MARKS[_FIRST + 1 : -1]}
        yield Sentence(span, likely, values, clauses)


class _Words:
    """The words of one sentence, each with the mean output of its pieces."""

    def __init__(self, spans: list[Span], logits: Floats, tokens: slice) -> None:
        self._all_spans, self._keys = spans, logits[:, labels.KEY]
        self._spans = list(dict.fromkeys(spans[tokens]))
        starts = [bisect_left(spans, span) for span in self._spans]
        sums = np.add.reduceat(logits[: tokens.stop], starts)
        self._logits = sums / np.diff([*starts, tokens.stop])[:, None]
        self._marks = sigmoid(self._logits[:, labels.MARK])

    def marked(self, name: str) -> list[Span]:
        # Two instructions with no word between them are told apart by the mark on the second.
        opens = (self._marks[:, MARKS.index("opens")] > 0.5) & (name == "instruction")
        numbers = (np.cumsum(opens) + 1) * (self._marks[:, MARKS.index(name)] > 0.5)
        return [self._span(run) for run in _runs(numbers.tolist())]

    def values(self, lasting: float) -> Iterator[Value]:
        likely = softmax(self._logits[:, labels.VALUE])
        is_value = likely[:, 0] < 0.5
        # Two values with no word between them are told apart by the mark on the second.
        numbers = np.cumsum(self._marks[:, _FIRST] > 0.5) + 1
        for run in _runs((numbers * is_value).tolist()):
            shares, marks = likely[run].mean(axis=0), self._marks[run].mean(axis=0)
            best = int(shares[1:].argmax()) + 1
            subject, is_whose = self._subject(self._logits[run].mean(axis=0))
            begins, ends = marks[_BEGINS] > min(0.5, marks[_ENDS]), marks[_ENDS] > 0.5
            sureness = lasting * shares[best] * is_whose * max(marks[_BEGINS], marks[_ENDS])
            span = self._span(run)
            yield Value(VALUES[best], span, float(sureness), bool(begins), bool(ends), subject)

    def _subject(self, logits: Floats) -> tuple[Span | None, float]:
        scores = np.einsum("td,d->t", self._keys, logits[labels.QUERY])
        shares = softmax(np.concatenate([logits[labels.SPEAKER], scores]))
        if shares[0] > 0.5:
            return None, float(shares[0])
        return self._all_spans[int(shares[1:].argmax())], float(1 - shares[0])

    def _span(self, run: slice) -> Span:
        return self._spans[run.start][0], self._spans[run.stop - 1][1]


def _runs(keys: list[int]) -> Iterator[slice]:
    """The stretches of equal keys, other than zero."""
    start = 0
    for key, group in groupby(keys):
        end = start + len(list(group))
        if key:
            yield slice(start, end)
        start = end
