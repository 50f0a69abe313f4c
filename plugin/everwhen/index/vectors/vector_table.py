"""The sentence vectors of one scope, in memory, for exact scoring."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from everwhen.index.columns import Column, Ints
from everwhen.index.embedding.encoding import Floats
from everwhen.log.chain import Scope

# Up to this many vectors an exact scan is faster than asking Chroma, and misses nothing.
EXACT_SCAN = 4000
_CHUNK = 2048  # Vectors turned into floats at a time, so that they stay in the CPU's cache.


class VectorColumn(Column):
    """Vectors at one byte a dimension."""

    def __init__(self, dimensions: int) -> None:
        super().__init__(np.int8, dimensions)
        self._scale = Column(np.float32)

    def extend(self, more: ArrayLike) -> None:
        floats = np.asarray(more, np.float32)
        self._scale.extend(1 / np.maximum(np.sqrt(np.einsum("ij,ij->i", floats, floats)), 1e-9))
        super().extend(more)

    def units(self, slots: Ints) -> Floats:
        """The unit vectors in these slots."""
        found: Floats = self.values[slots] * self._scale.values[slots, None]
        return found

    def cosines(self, vector: Floats, slots: Ints) -> Floats:
        """The cosine between a unit vector and each of these slots."""
        found = np.empty(len(slots), np.float32)
        for start in range(0, len(slots), _CHUNK):
            chunk = self.values.take(slots[start : start + _CHUNK], axis=0)
            np.einsum(
                "ij,j->i", chunk.astype(np.float32), vector, out=found[start : start + _CHUNK]
            )
        found *= self._scale.values[slots]
        return found


class VectorTable:
    """A slot is a vector's position; not every row has one."""

    def __init__(self, dimensions: int) -> None:
        self.position = 0
        self.seq, self.row, self.encoding_id = Column(), Column(), Column()
        self._vectors = VectorColumn(dimensions)
        self._slot = Column()
        self.heirs: dict[str, int] = {}  # By Chroma's id, the row of a chunk's latest version.

    def __len__(self) -> int:
        return len(self.row.values)

    def add(self, rows: Ints, seqs: Ints, ids: Ints, matrix: NDArray[np.int8]) -> None:
        """Append vectors, each with its row, sequence number and encoding id."""
        self.slots(rows)
        self._slot.values[rows] = np.arange(len(self), len(self) + len(rows))
        self._vectors.extend(matrix)
        for column, values in ((self.seq, seqs), (self.row, rows), (self.encoding_id, ids)):
            column.extend(values)

    def slots(self, rows: Ints) -> Ints:
        """Each row's slot, or -1."""
        if len(rows) and (missing := int(rows.max()) + 1 - len(self._slot.values)) > 0:
            self._slot.extend(np.full(missing, -1))
        found: Ints = self._slot.values[rows]
        return found

    def find(self, ids: Sequence[str]) -> Ints:
        """The slots of those of Chroma's ids that are here."""
        if not ids:
            return np.empty(0, np.int64)
        seqs, parts = np.array([one.split(".") for one in ids], np.int64).T
        # An event's encoded parts have consecutive rows, unless one was left out.
        slots = np.minimum(np.searchsorted(self.seq.values, seqs) + parts, len(self) - 1)
        heirs = np.array([self.heirs[one] for one in ids if one in self.heirs], np.int64)
        return np.concatenate([slots[self.seq.values[slots] == seqs], self.slots(heirs)])

    def vectors(self, slots: Ints) -> Floats:
        """The unit vectors in these slots."""
        return self._vectors.units(slots)

    def cosines(self, vector: Floats, slots: Ints) -> Floats:
        """The cosine between a unit vector and each of these slots."""
        return self._vectors.cosines(vector, slots)


class VectorIndex(Protocol):
    """Narrows a table down to the slots that are worth scoring exactly."""

    def slots_near(self, scope: Scope, table: VectorTable, vector: Floats, count: int) -> Ints:
        """Slots among which are the `count` nearest to a vector, or nearly all of them."""


class ExactScan:
    """Misses nothing, and is the fastest for a small or filtered scope."""

    def slots_near(self, scope: Scope, table: VectorTable, vector: Floats, count: int) -> Ints:
        return np.arange(len(table))
