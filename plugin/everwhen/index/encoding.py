"""What the encoder makes of a text, and the compact form in which it is stored."""

import struct
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

_HEADER = struct.Struct("<HHH")  # dimensions, tokens, sentences


class Encoding(NamedTuple):
    """A stored text: its sentence vector at one byte a dimension, its token states at one bit."""

    vector: NDArray[np.int8]
    token_bits: NDArray[np.uint8]
    sentence_starts: NDArray[np.uint16]


@dataclass(frozen=True)
class QuestionEncoding:
    """A question, unquantised. `words[i]` is the word that token state `i` is a piece of."""

    vector: Floats
    token_states: Floats | None = None
    words: tuple[str, ...] = ()


def unit(vectors: NDArray[np.generic]) -> Floats:
    """Scale each vector along the last axis to length one."""
    floats = vectors.astype(np.float32)
    lengths = np.sqrt(np.einsum("...i,...i->...", floats, floats))[..., None]
    floats /= np.maximum(lengths, 1e-12)
    return floats


def pack(vector: Floats, states: Floats | None = None, starts: tuple[int, ...] = ()) -> bytes:
    """Quantise a sentence vector and any token states into one blob."""
    scale = 127 / max(float(np.abs(vector).max()), 1e-12)
    bits = b"" if states is None else np.packbits(states > 0, axis=1).tobytes()
    header = _HEADER.pack(len(vector), 0 if states is None else len(states), len(starts))
    quantised = np.rint(vector * scale).astype(np.int8)
    return header + np.array(starts, "<u2").tobytes() + quantised.tobytes() + bits


def unpack(blob: bytes) -> Encoding:
    """Read a blob without copying it. Raise ValueError if it is not what `pack` writes."""
    if len(blob) < _HEADER.size:
        raise ValueError("truncated encoding")
    dimensions, tokens, sentences = _HEADER.unpack_from(blob)
    width = (dimensions + 7) // 8
    vector_at = _HEADER.size + 2 * sentences
    if not dimensions or len(blob) != vector_at + dimensions + tokens * width:
        raise ValueError("truncated encoding")
    return Encoding(
        np.frombuffer(blob, np.int8, dimensions, vector_at),
        np.frombuffer(blob, np.uint8, offset=vector_at + dimensions).reshape(tokens, width),
        np.frombuffer(blob, "<u2", sentences, _HEADER.size),
    )
