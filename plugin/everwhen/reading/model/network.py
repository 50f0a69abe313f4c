"""Run the weights that ship with everwhen, which `make weights` writes."""

import json
import zlib
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from everwhen.index.embedding.encoding import Floats, unit
from everwhen.index.embedding.minilm import open_session
from everwhen.index.embedding.tokens import END, START, Tokenizer, Tokens
from everwhen.process.forks import unforked
from everwhen.reading.model import labels, pairs

WEIGHTS = Path(__file__).with_name("weights")

_MOST_WINDOWS = 3


class Output(NamedTuple):
    """For each token, the logits that `labels` names."""

    tokens: Tokens
    logits: Floats


class Skim(NamedTuple):
    """The same from the skimmer, which also gives a vector of what each token means."""

    tokens: Tokens
    logits: Floats
    meaning: Floats


class _Network:
    """A fine-tuned encoder, which threads may share. `markers` open and close its input."""

    def __init__(self, name: str, markers: tuple[int, int]) -> None:
        self._session = open_session((WEIGHTS / f"{name}.onnx").read_bytes())
        self._tokenizer, self._markers = Tokenizer(WEIGHTS / f"{name}_pieces.json"), markers

    def _tokens(self, text: str, own: int) -> tuple[Tokens, Floats]:
        with unforked:
            tokens = self._tokenizer.tokens(text, _MOST_WINDOWS * labels.WINDOW)
        return tokens, labels.shapes_of(text, tokens.spans, own)

    def _windows(self, pieces: list[int], shapes: Floats) -> list[tuple[Floats, Floats]]:
        starts = range(0, len(pieces), labels.WINDOW)
        windows = (slice(start, start + labels.WINDOW) for start in starts)
        with unforked:
            return [self._pass(pieces[one], shapes[one]) for one in windows]

    def _pass(self, pieces: list[int], shapes: Floats | float) -> tuple[Floats, Floats]:
        marked = np.zeros((1, len(pieces) + 2, labels.SHAPES), np.float32)
        marked[0, 1:-1] = shapes
        start, end = self._markers
        inputs = {"pieces": np.array([[start, *pieces, end]], np.int64), "shapes": marked}
        first, second = self._session.run(None, inputs)
        return first[0], second[0]


class Skimmer(_Network):
    """The quick one, which sees every message and request."""

    def run(self, text: str, own: int = 0) -> Skim | None:
        """The text before the offset `own` is of earlier turns. None if it has no tokens."""
        tokens, shapes = self._tokens(text, own)
        passes = self._windows(tokens.pieces, shapes)
        return Skim(tokens, *map(np.concatenate, zip(*passes, strict=True))) if passes else None


class Reader(_Network):
    """The careful one, which tags what the skimmer lets through, and judges pairs."""

    def run(self, text: str, own: int, stretches: Sequence[tuple[int, int]]) -> Output | None:
        """It sees only some stretches of the text, as if they followed each other."""
        (pieces, spans), shapes = self._tokens(text, own)
        kept = [n for n, (at, _) in enumerate(spans) if any(a <= at < b for a, b in stretches)]
        tokens = Tokens([pieces[n] for n in kept], [spans[n] for n in kept])
        passes = self._windows(tokens.pieces, shapes[kept])
        return Output(tokens, np.concatenate([tags for tags, _ in passes])) if passes else None

    def ends(self, earlier: str, later: str) -> float:
        """The probability that the later one shows that the earlier no longer holds."""
        with unforked:
            _, logits = self._pass(pairs.pieces_of(self._tokenizer, earlier, later)[1:-1], 0)
        return float(softmax(logits)[pairs.VERDICTS.index("ends")])


@cache
def skimmer() -> Skimmer:
    """The shipped skimmer."""
    with unforked:
        return Skimmer("skimmer", (START, END))


@cache
def reader() -> Reader:
    """The shipped reader. It is loaded when it is first needed, which may be never."""
    with unforked:
        return Reader("reader", pairs.MARKERS)


@cache
def bars() -> dict[str, float]:
    """The score from which each output counts, as fitted on data that was held out of training."""
    return dict(json.loads((WEIGHTS / "bars.json").read_text("utf-8")))


@cache
def weights_version(*names: str) -> str:
    """Changes with some weights, so that a store's messages are read again by better ones."""
    listed = json.loads((WEIGHTS / "checksums.json").read_text("utf-8"))
    return f"{zlib.crc32(' '.join(listed[name] for name in names).encode()):08x}"


def softmax(logits: Floats) -> Floats:
    """Probabilities along the last axis."""
    raised = np.exp(logits - logits.max(axis=-1, keepdims=True))
    shares: Floats = raised / raised.sum(axis=-1, keepdims=True)
    return shares


def sigmoid(logits: Floats) -> Floats:
    """Each logit's probability."""
    return np.asarray(0.5 + 0.5 * np.tanh(logits / 2), np.float32)


def gist(meaning: Floats, is_date: NDArray[np.bool_]) -> Floats:
    """A stretch of tokens as a unit vector. With their dates, any two plans would be alike."""
    return unit((meaning if is_date.all() else meaning[~is_date]).mean(axis=0))


def needed_by(request: Floats) -> Floats:
    """A vector that is near the gists of the statements that a request needs."""
    return _mapped("needs", request)


def replaced_by(statement: Floats) -> Floats:
    """A vector that is near the gists of the earlier statements that this one may replace."""
    return _mapped("replaces", statement)


def _mapped(name: str, vector: Floats) -> Floats:
    left, right = _map(name)
    return unit(vector + np.einsum("dr,r->d", right, np.einsum("d,dr->r", vector, left)))


@cache
def _map(name: str) -> Floats:
    with unforked:
        found: Floats = np.load(WEIGHTS / f"{name}.npy").astype(np.float32)
    return found
