"""Run the heads' weights, which `make heads` writes."""

import json
import zlib
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from everwhen.index.embedding.encoding import Floats, unit
from everwhen.index.embedding.minilm import Tokens, open_session
from everwhen.index.heads import labels
from everwhen.process.forks import unforked

WEIGHTS = Path(__file__).with_name("weights")


class Network:
    """Two recurrent layers over one text's middle token states."""

    def __init__(self, folder: Path) -> None:
        self._session = open_session((folder / "heads.onnx").read_bytes())

    def logits(self, text: str, tokens: Tokens, middle: Floats) -> Floats:
        """A line for each token, whose columns `labels` names."""
        inputs = {
            "states": middle[None],
            "pieces": np.array([tokens.pieces], np.int64),
            "shapes": labels.shapes_of(text, tokens.spans)[None],
        }
        with unforked:
            found: Floats = self._session.run(None, inputs)[0][0]
        return found


@cache
def network() -> Network:
    """The shipped network."""
    with unforked:
        return Network(WEIGHTS)


@cache
def bars() -> dict[str, float]:
    """The score from which each output counts, as set on lines that were held out of training."""
    return dict(json.loads((WEIGHTS / "bars.json").read_text("utf-8")))


@cache
def weights_version(name: str = "heads.onnx") -> str:
    """Changes with a file of weights, so that a store's messages are read again by better ones."""
    return f"{zlib.crc32((WEIGHTS / name).read_bytes()):08x}"


def gist(states: Floats, is_date: NDArray[np.bool_]) -> Floats:
    """The unit vector of a stretch of tokens, from their last states.

    Dates are left out, or any two plans would be alike.
    """
    return unit((states if is_date.all() else states[~is_date]).mean(axis=0))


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
