"""Run the weights that ship with everwhen, which `make weights` writes."""

import json
import zlib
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
    """For each token, the logits that `labels` names, and a vector of what it means."""

    tokens: Tokens
    logits: Floats
    meaning: Floats


class Reader:
    """A fine-tuned encoder that tags a text's tokens. Threads may share it."""

    def __init__(self, folder: Path) -> None:
        self._session = open_session((folder / "reader.onnx").read_bytes())
        self._tokenizer = Tokenizer(folder / "reader_pieces.json")

    def run(self, text: str, own: int = 0) -> Output | None:
        """The text before the offset `own` is of earlier turns. None if it has no tokens."""
        with unforked:
            tokens = self._tokenizer.tokens(text, _MOST_WINDOWS * labels.WINDOW)
            shapes = labels.shapes_of(text, tokens.spans, own)
            starts = range(0, len(tokens.pieces), labels.WINDOW)
            windows = (slice(start, start + labels.WINDOW) for start in starts)
            passes = [self._pass(tokens.pieces[one], shapes[one]) for one in windows]
        return Output(tokens, *map(np.concatenate, zip(*passes, strict=True))) if passes else None

    def _pass(self, pieces: list[int], shapes: Floats) -> tuple[Floats, Floats]:
        marked = np.zeros((1, len(pieces) + 2, labels.SHAPES), np.float32)
        marked[0, 1:-1] = shapes
        inputs = {"pieces": np.array([[START, *pieces, END]], np.int64), "shapes": marked}
        logits, meaning = self._session.run(None, inputs)
        return logits[0], meaning[0]


class Judge:
    """A fine-tuned encoder that reads an earlier sentence and a later one together."""

    def __init__(self, folder: Path) -> None:
        self._session = open_session((folder / "judge.onnx").read_bytes())
        self._tokenizer = Tokenizer(folder / "judge_pieces.json")

    def ends(self, earlier: str, later: str) -> float:
        """The probability that the later one shows that the earlier no longer holds."""
        with unforked:
            pieces = np.array([pairs.pieces_of(self._tokenizer, earlier, later)], np.int64)
            [[logits]] = self._session.run(None, {"pieces": pieces})
        return float(softmax(logits)[pairs.VERDICTS.index("ends")])


@cache
def reader() -> Reader:
    """The shipped reader."""
    with unforked:
        return Reader(WEIGHTS)


@cache
def judge() -> Judge:
    """The shipped judge. It is loaded when it is first needed, which may be never."""
    with unforked:
        return Judge(WEIGHTS)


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
