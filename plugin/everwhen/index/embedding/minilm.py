"""Run MiniLM through ONNX Runtime, one text a call."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from everwhen.index.embedding.encoding import Floats, QuestionEncoding, pack, unit
from everwhen.index.embedding.model_files import TOKENIZER, WEIGHTS

WINDOW = 254  # The model was trained on 256 tokens, two of them markers.
MOST_WINDOWS = 4
_CHARACTERS_A_TOKEN = 12  # Generous: it only keeps megabytes away from the tokenizer.
_START, _END = 101, 102
# The last layer is trained to say what a text is about. The third still knows who did what to
# whom, which is what the heads need.
_MIDDLE = b"/encoder/layer.2/output/LayerNorm/Add_1_output_0"
# The tokenizer cuts at white space and around each mark of punctuation.
_PUNCTUATION = r"!-/:-@\[-`{-~\u2010-\u2027«»¡¿"
_WORD = re.compile(rf"[{_PUNCTUATION}]|[^\s{_PUNCTUATION}]+")
_MOST_SPELLINGS = 50_000
_SENTENCE_ENDS = frozenset((999, 1012, 1029))  # ! . ?


class Passes(NamedTuple):
    """A text's tokens, and for each window of them the model's last and middle states."""

    pieces: list[int]
    passes: Sequence[Floats]
    middles: Sequence[Floats]

    @property
    def states(self) -> Floats:
        """The last state of each token."""
        return np.concatenate([one[1:-1] for one in self.passes])

    @property
    def middle(self) -> Floats:
        """The middle state of each token."""
        return np.concatenate([one[1:-1] for one in self.middles])

    def packed(self) -> bytes:
        """The first window's sentence vector, with the token states of all."""
        starts = [at + 1 for at, piece in enumerate(self.pieces[:-1]) if piece in _SENTENCE_ENDS]
        return pack(self.passes[0].mean(axis=0), self.states, (0, *starts) if self.pieces else ())


class Tokens(NamedTuple):
    """A text's pieces, and for each the offsets of the word that it is part of."""

    pieces: list[int]
    spans: list[tuple[int, int]]


class MiniLM:
    """A loaded model. Threads may share it.

    The int8 model scales its activations by batch, so a text's vector would depend on its
    batch mates. One text a call is as fast and always gives the same answer.
    """

    def __init__(self, folder: Path) -> None:
        self._session = open_session((folder / WEIGHTS).read_bytes() + _further_output(_MIDDLE))
        self._spellings: dict[str, list[int]] = {}
        self._tokenizer = _load_tokenizer(folder / TOKENIZER)

    def read(self, text: str, windows: int) -> Passes:
        """Run the model over a text's first `windows` windows."""
        pieces = self._pieces(text, windows * WINDOW)
        passes = [self._run(pieces[at : at + WINDOW]) for at in range(0, len(pieces) or 1, WINDOW)]
        return Passes(pieces, *zip(*passes, strict=True))

    def tokens(self, text: str, most: int) -> Tokens:
        """A text's first pieces with their places, which tokenizers 1.0 does not give."""
        found = Tokens([], [])
        if len(self._spellings) > _MOST_SPELLINGS:
            self._spellings = {}
        for word in _WORD.finditer(text, 0, most * _CHARACTERS_A_TOKEN):
            if (pieces := self._spellings.get(word[0])) is None:
                pieces = self._spellings[word[0]] = self._pieces(word[0], WINDOW)
            found.pieces.extend(pieces)
            found.spans.extend([word.span()] * len(pieces))
        return Tokens(found.pieces[:most], found.spans[:most])

    def encode_question(self, text: str) -> QuestionEncoding:
        """Keep a question's token states as floats, each labelled with its word."""
        pieces = self._pieces(text, WINDOW)
        states, middle = self._run(pieces)
        groups: list[list[str]] = []
        for piece in map(self._tokenizer.id_to_token, pieces):
            if piece.startswith("##") and groups:
                groups[-1].append(piece[2:])
            else:
                groups.append([piece])
        words = tuple("".join(group) for group in groups for _ in group)
        return QuestionEncoding(unit(states.mean(axis=0)), unit(states[1:-1]), words, middle[1:-1])

    def _pieces(self, text: str, most: int) -> list[int]:
        head = text[: most * _CHARACTERS_A_TOKEN].encode(errors="replace").decode()
        return list(self._tokenizer.encode(head, add_special_tokens=False).ids[:most])

    def _run(self, pieces: list[int]) -> tuple[Floats, Floats]:
        ids = np.array([[_START, *pieces, _END]], np.int64)
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        last, middle = self._session.run(None, inputs)
        return last[0], middle[0]


def _further_output(name: bytes) -> bytes:
    """Protocol buffers merge what is appended: here a graph (7), an output (12) and a name (1)."""
    for field in (1, 12, 7):
        name = bytes((field << 3 | 2, len(name))) + name
    return name


def open_session(model: bytes) -> Any:
    """An ONNX model that runs on its caller's thread."""
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # No thread pool, so the session also survives a fork.
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def _load_tokenizer(path: Path) -> Any:
    from tokenizers import Tokenizer

    tokenizer: Any = Tokenizer.from_file(str(path))
    if hasattr(tokenizer, "compile"):  # From tokenizers 1.0. transformers still requires 0.x.
        tokenizer.padding = tokenizer.truncation = None
        return tokenizer.compile()
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer
