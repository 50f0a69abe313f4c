"""What the encoder makes of a text, and the compact form in which it is stored."""

import struct
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

_HEADER = struct.Struct("<HHH")  # dimensions, tokens, sentences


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
    return b"".join((header, np.array(starts, "<u2").tobytes(), quantised.tobytes(), bits))


def sound_vector(blob: object, dimensions: int) -> bytes | None:
    """The sentence vector of a stored value, unless that lacks the shape of an encoding."""
    if not isinstance(blob, bytes) or len(blob) < _HEADER.size:
        return None
    stored, tokens, sentences = _HEADER.unpack_from(blob)
    start = _HEADER.size + 2 * sentences
    if stored != dimensions or len(blob) != start + stored + tokens * ((stored + 7) // 8):
        return None
    return blob[start : start + stored]


def is_sound(blob: object, dimensions: int) -> bool:
    """Whether a stored value has the shape of an encoding."""
    return sound_vector(blob, dimensions) is not None


def vector_bytes(blob: bytes) -> bytes:
    """The sentence vector of an encoding, one signed byte a dimension."""
    return sound_vector(blob, _HEADER.unpack_from(blob)[0]) or b""


def vector_of(blob: bytes) -> Floats:
    """The sentence vector of an encoding, at length one."""
    return unit(np.frombuffer(vector_bytes(blob), np.int8))


def tokens_of(blob: bytes) -> tuple[bytes, tuple[int, ...]]:
    """An encoding's token states, one bit a dimension, and the token that starts each sentence."""
    dimensions, _, sentences = _HEADER.unpack_from(blob)
    starts = struct.unpack_from(f"<{sentences}H", blob, _HEADER.size)
    return blob[_HEADER.size + 2 * sentences + dimensions :], starts
