"""Arrays that grow at the end without being copied each time."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]


class Column:
    """One value, or one vector, for each row. `values` is a view that may be written to."""

    def __init__(self, dtype: DTypeLike = np.int64, width: int | None = None) -> None:
        self._all: NDArray[Any] = np.empty((0,) if width is None else (0, width), dtype)
        self.values: NDArray[Any] = self._all

    def extend(self, more: ArrayLike) -> None:
        """Append rows."""
        added = np.asarray(more, self._all.dtype)
        size, needed = len(self.values), len(self.values) + len(added)
        if needed > len(self._all):
            self._all = np.empty((needed + needed // 2, *self._all.shape[1:]), self._all.dtype)
            self._all[:size] = self.values
        self._all[size:needed] = added
        self.values = self._all[:needed]


class Labels(Column):
    """A column of repeated values, each stored as a number."""

    def __init__(self) -> None:
        super().__init__(np.int32)
        self.codes: dict[Any, int] = {}

    def add(self, labels: Sequence[Hashable], places: NDArray[np.integer[Any]]) -> None:
        """Append rows, each given by its place among some labels."""
        codes = [self.codes.setdefault(label, len(self.codes)) for label in labels]
        self.extend(np.array(codes, np.int32)[places])

    def is_any(self, labels: Iterable[Hashable], rows: Ints | slice = slice(None)) -> Bools:
        """Which rows have one of these values."""
        wanted = np.zeros(len(self.codes), bool)
        wanted[[self.codes[label] for label in labels if label in self.codes]] = True
        found: Bools = wanted[self.values[rows]]
        return found
