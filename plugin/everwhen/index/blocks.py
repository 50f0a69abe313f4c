"""Keep many named tuples as columns, so that loading them makes no object for each."""

import json
import struct
import zlib
from bisect import bisect
from collections.abc import Callable, Sequence
from operator import getitem
from typing import Any, Generic, NamedTuple, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from everwhen.index.columns import Ints

Row = TypeVar("Row")

_SIZE = struct.Struct("<I")
# SQLite keeps a blob's first page beside other rows, where stale copies can outlive an erasure.
_PADDING = bytes(4096)


class Coded(NamedTuple):
    """One field of some rows: its distinct values, and each row's place among them."""

    values: list[Any]
    codes: NDArray[np.uint32]

    def numbers(self, of: Callable[[Any], int] | None = None) -> Ints:
        """Each row's value, or a number made from it."""
        distinct = self.values if of is None else list(map(of, self.values))
        return np.array(distinct, np.int64)[self.codes]

    def listed(self) -> list[Any]:
        """Each row's value."""
        return list(map(self.values.__getitem__, self.codes.tolist()))

    def filled(self) -> list[tuple[int, Any]]:
        """The rows whose value is not empty, each with that value."""
        if not any(self.values):
            return []
        rows = np.flatnonzero(self.numbers(bool))
        values = map(self.values.__getitem__, self.codes[rows].tolist())
        return list(zip(rows.tolist(), values, strict=True))


class Block(NamedTuple):
    """Some rows. `codes` has a line for each field, and `values` that field's distinct values."""

    fields: Sequence[str]
    values: list[list[Any]]
    codes: NDArray[np.uint32]

    @classmethod
    def of(cls, fields: Sequence[str], rows: Sequence[Sequence[Any]]) -> Self:
        """The first so many fields of some rows."""
        columns = list(zip(*rows, strict=True))[: len(fields)] or [() for _ in fields]
        places = [{value: n for n, value in enumerate(dict.fromkeys(one))} for one in columns]
        codes = [list(map(own.__getitem__, one)) for own, one in zip(places, columns, strict=True)]
        return cls(fields, [list(own) for own in places], np.array(codes, np.uint32))

    @property
    def size(self) -> int:
        """How many rows it has."""
        return int(self.codes.shape[1])

    def column(self, field: str) -> Coded:
        """One field of every row."""
        line = self.fields.index(field)
        return Coded(self.values[line], self.codes[line])

    def row(self, number: int) -> list[Any]:
        """Every field of one row."""
        return list(map(getitem, self.values, self.codes[:, number].tolist()))

    def pack(self) -> bytes:
        """As bytes."""
        return joined([packed_json(self.values), self.codes.astype("<u4").tobytes()])

    @classmethod
    def unpack(cls, fields: Sequence[str], blob: memoryview) -> Self:
        """The reverse of `pack`."""
        written, codes = parted(blob)
        values = [
            list(map(tuple, column)) if column and isinstance(column[0], list) else column
            for column in unpacked_json(written)
        ]
        return cls(fields, values, np.frombuffer(codes, "<u4").reshape(len(fields), -1))


class Rows(Generic[Row]):
    """The rows of some blocks, end to end. Each is made when it is first asked for."""

    def __init__(self, make: Callable[[list[Any]], Row]) -> None:
        self._make = make
        self._made: list[Row | None] = []
        self._starts: list[int] = []
        self.blocks: list[Block] = []

    def add(self, block: Block) -> None:
        """Append a block's rows."""
        self._starts.append(len(self._made))
        self.blocks.append(block)
        self._made += [None] * block.size

    def __len__(self) -> int:
        return len(self._made)

    def __getitem__(self, number: int) -> Row:
        row = self._made[number]
        if row is None:
            place = bisect(self._starts, number) - 1
            row = self._make(self.blocks[place].row(number - self._starts[place]))
            self._made[number] = row
        return row


def packed_json(value: object) -> bytes:
    """A value as compressed JSON."""
    return zlib.compress(json.dumps(value, separators=(",", ":")).encode(), 1)


def unpacked_json(blob: memoryview) -> Any:
    """The reverse of `packed_json`."""
    return json.loads(zlib.decompress(blob))


def joined(parts: Sequence[bytes]) -> bytes:
    """Several blobs as one."""
    return b"".join(piece for part in parts for piece in (_SIZE.pack(len(part)), part))


def parted(blob: memoryview) -> list[memoryview]:
    """The reverse of `joined`."""
    parts, start = [], 0
    while start < len(blob):
        [size] = _SIZE.unpack_from(blob, start)
        start += _SIZE.size + size
        parts.append(blob[start - size : start])
    return parts


def sealed(maker: str, parts: Sequence[bytes]) -> bytes:
    """Blobs as they are stored, under a checksum that also covers the name of what made them."""
    body = joined(parts)
    return _PADDING + _checksum(maker, body) + body


def unsealed(maker: str, blob: object) -> list[memoryview] | None:
    """None if the blob is missing or damaged, or something else made it."""
    if not isinstance(blob, bytes):
        return None
    start = len(_PADDING) + _SIZE.size
    body = memoryview(blob)[start:]
    return parted(body) if blob[len(_PADDING) : start] == _checksum(maker, body) else None


def _checksum(maker: str, body: bytes | memoryview) -> bytes:
    return _SIZE.pack(zlib.crc32(body, zlib.crc32(maker.encode())))
