"""Run MiniLM through ONNX Runtime, one text a call."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from everwhen.index.embedding.encoding import Floats, QuestionEncoding, pack, unit
from everwhen.index.embedding.model_files import TOKENIZER, WEIGHTS
from everwhen.index.embedding.tokens import END, START, Tokenizer

WINDOW = 254  # The model was trained on 256 tokens, two of them markers.
MOST_WINDOWS = 4
_SENTENCE_ENDS = frozenset((999, 1012, 1029))  # ! . ?

# ONNX Runtime reads this as it loads. Its own switch comes too late to stop the uploader thread,
# which would also abort a forked child at its exit.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")


class Passes(NamedTuple):
    """A text's tokens, and for each window of them the model's states."""

    pieces: list[int]
    passes: Sequence[Floats]

    @property
    def states(self) -> Floats:
        """The last state of each token."""
        return np.concatenate([one[1:-1] for one in self.passes])

    def packed(self) -> bytes:
        """The first window's sentence vector, with the token states of all."""
        starts = [at + 1 for at, piece in enumerate(self.pieces[:-1]) if piece in _SENTENCE_ENDS]
        return pack(self.passes[0].mean(axis=0), self.states, (0, *starts) if self.pieces else ())


class MiniLM:
    """A loaded model. Threads may share it.

    The int8 model scales its activations by batch, so a text's vector would depend on its
    batch mates. One text a call is as fast and always gives the same answer.
    """

    def __init__(self, folder: Path) -> None:
        self._session = open_session((folder / WEIGHTS).read_bytes())
        self._tokenizer = Tokenizer(folder / TOKENIZER)

    def read(self, text: str, windows: int) -> Passes:
        """Run the model over a text's first `windows` windows."""
        pieces = self._tokenizer.pieces(text, windows * WINDOW)
        passes = [self._run(pieces[at : at + WINDOW]) for at in range(0, len(pieces) or 1, WINDOW)]
        return Passes(pieces, passes)

    def encode_question(self, text: str) -> QuestionEncoding:
        """Keep a question's token states as floats, each labelled with its word."""
        pieces = self._tokenizer.pieces(text, WINDOW)
        states = self._run(pieces)
        groups: list[list[str]] = []
        for piece in map(self._tokenizer.spelling, pieces):
            if piece.startswith("##") and groups:
                groups[-1].append(piece[2:])
            else:
                groups.append([piece])
        words = tuple("".join(group) for group in groups for _ in group)
        return QuestionEncoding(unit(states.mean(axis=0)), unit(states[1:-1]), words)

    def _run(self, pieces: list[int]) -> Floats:
        ids = np.array([[START, *pieces, END]], np.int64)
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        states: Floats = self._session.run(None, inputs)[0][0]
        return states


def open_session(model: bytes) -> Any:
    """An ONNX model that runs on its caller's thread."""
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # No thread pool, so the session also survives a fork.
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
