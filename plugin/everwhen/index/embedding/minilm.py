"""Run MiniLM through ONNX Runtime, one text a call."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from everwhen.index.embedding.encoding import Floats, QuestionEncoding, pack, unit
from everwhen.index.embedding.model_files import TOKENIZER, WEIGHTS

WINDOW = 254  # The model was trained on 256 tokens, two of them markers.
MOST_WINDOWS = 4
_CHARACTERS_A_TOKEN = 12  # Generous: it only keeps megabytes away from the tokenizer.
_START, _END = 101, 102
_SENTENCE_ENDS = frozenset((999, 1012, 1029))  # ! . ?


class Passes(NamedTuple):
    """A text's tokens, and the model's output for each window of them."""

    pieces: list[int]
    passes: list[Floats]

    def packed(self) -> bytes:
        """The first window's sentence vector, with the token states of all."""
        starts = [at + 1 for at, piece in enumerate(self.pieces[:-1]) if piece in _SENTENCE_ENDS]
        states = np.concatenate([one[1:-1] for one in self.passes])
        return pack(self.passes[0].mean(axis=0), states, (0, *starts) if self.pieces else ())


class MiniLM:
    """A loaded model. Threads may share it.

    The int8 model scales its activations by batch, so a text's vector would depend on its
    batch mates. One text a call is as fast and always gives the same answer.
    """

    def __init__(self, folder: Path) -> None:
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # No thread pool, so the session also survives a fork.
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(
            str(folder / WEIGHTS), options, providers=["CPUExecutionProvider"]
        )
        self._tokenizer = _load_tokenizer(folder / TOKENIZER)

    def read(self, text: str, windows: int) -> Passes:
        """Run the model over a text's first `windows` windows."""
        pieces = self._pieces(text, windows * WINDOW)
        passes = [self._run(pieces[at : at + WINDOW]) for at in range(0, len(pieces) or 1, WINDOW)]
        return Passes(pieces, passes)

    def encode_question(self, text: str) -> QuestionEncoding:
        """Keep a question's token states as floats, each labelled with its word."""
        pieces = self._pieces(text, WINDOW)
        states = self._run(pieces)
        groups: list[list[str]] = []
        for piece in map(self._tokenizer.id_to_token, pieces):
            if piece.startswith("##") and groups:
                groups[-1].append(piece[2:])
            else:
                groups.append([piece])
        words = tuple("".join(group) for group in groups for _ in group)
        return QuestionEncoding(unit(states.mean(axis=0)), unit(states[1:-1]), words)

    def _pieces(self, text: str, most: int) -> list[int]:
        head = text[: most * _CHARACTERS_A_TOKEN].encode(errors="replace").decode()
        return list(self._tokenizer.encode(head, add_special_tokens=False).ids[:most])

    def _run(self, pieces: list[int]) -> Floats:
        ids = np.array([[_START, *pieces, _END]], np.int64)
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        states: Floats = self._session.run(None, inputs)[0][0]
        return states


def _load_tokenizer(path: Path) -> Any:
    from tokenizers import Tokenizer

    tokenizer: Any = Tokenizer.from_file(str(path))
    if hasattr(tokenizer, "compile"):  # From tokenizers 1.0. transformers still requires 0.x.
        tokenizer.padding = tokenizer.truncation = None
        return tokenizer.compile()
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer
