"""Which records hold a term, and which known term a misspelt one may be."""

from collections import defaultdict
from itertools import chain, count, islice, product

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import OSA

from everwhen.index.analysis.postings import COUNT_BITS, MOST_COUNT, Postings
from everwhen.index.columns import Ints
from everwhen.index.embedding.encoding import Floats

_LARGE = 1000  # Postings in a segment.


class WordIndex:
    """The postings of one scope.

    The large segments that a scope starts with stay as they are, since splitting them by term
    would be most of the cost of a reopen. Later postings are appended term by term.
    """

    def __init__(self) -> None:
        self._ids: defaultdict[str, int] = defaultdict(count().__next__)
        self._blocks: list[bytes] = []
        self._runs: list[NDArray[np.int32]] = []  # Lines of term id, block, start and end.
        self._directory: tuple[NDArray[np.int32], NDArray[np.int32]] | None = None
        self._later: defaultdict[int, bytearray] = defaultdict(bytearray)
        self._by_shape: defaultdict[tuple[str, int], list[str]] = defaultdict(list)
        self._shaped = 0
        self._erased: list[int] = []

    def add(self, postings: Postings, first_row: int) -> None:
        """Append the postings of some rows, of which the first has this number."""
        shifted = (postings.packed + np.uint32(first_row << COUNT_BITS)).tobytes()
        ids = list(map(self._ids.__getitem__, postings.terms))
        ends = 4 * np.cumsum(postings.sizes, dtype=np.int32)
        starts = ends - 4 * postings.sizes.astype(np.int32)
        if len(postings.packed) >= _LARGE and not self._later and self._directory is None:
            block = np.full(len(ids), len(self._blocks), np.int32)
            self._runs.append(np.array([np.array(ids, np.int32), block, starts, ends]))
            self._blocks.append(shifted)
        else:
            for term_id, start, end in zip(ids, starts.tolist(), ends.tolist(), strict=True):
                self._later[term_id] += shifted[start:end]

    def remove(self, rows: list[int]) -> None:
        """Have no term be held by these rows."""
        self._erased += rows

    def __contains__(self, term: str) -> bool:
        return term in self._ids and not (self._erased and not len(self.postings(term)[0]))

    def postings(self, term: str) -> tuple[Ints, Floats]:
        """The rows that hold a term, in order, and how often each does."""
        term_id = self._ids.get(term, -1)
        parts = [*self._in_blocks(term_id), self._later.get(term_id, b"")]
        packed = np.frombuffer(b"".join(parts), np.uint32)
        if self._erased:
            packed = packed[~np.isin(packed >> COUNT_BITS, self._erased)]
        return (packed >> COUNT_BITS).astype(np.int64), (packed & MOST_COUNT).astype(np.float32)

    def _in_blocks(self, term_id: int) -> list[bytes]:
        if not self._blocks:
            return []
        if self._directory is None:
            runs, self._runs = np.concatenate(self._runs, axis=1), []
            order = np.argsort(runs[0].astype(np.int64) << 20 | runs[1])
            self._directory = runs[0, order], runs[1:].T[order]
        ids, runs = self._directory
        first, last = ids.searchsorted(np.array([term_id, term_id + 1], np.int32))
        return [self._blocks[block][start:end] for block, start, end in runs[first:last].tolist()]

    def near(self, term: str) -> list[str]:
        """The known terms that are one slip of the finger from this one, or two if it is long."""
        if len(term) < 4 or not term.isalpha():
            return []
        slips = 1 if len(term) < 9 else 2
        choices = self._like({term[0], term[1]}, len(term) - slips, len(term) + slips)
        found = process.extract(term, choices, scorer=OSA.distance, score_cutoff=slips, limit=None)
        return sorted(known for known, distance, _ in found if distance == found[0][1])[:4]

    def kin(self, term: str) -> list[str]:
        """The known terms that are this one with or without an ending: stemmers are not exact."""
        if len(term) < 4 or not term.isalpha():
            return []
        shorter = (term[:size] for size in range(max(len(term) - 3, 4), len(term)))
        longer = self._like({term[0]}, len(term) + 1, len(term) + 3)
        return [*filter(self.__contains__, shorter), *(t for t in longer if t.startswith(term))][:4]

    def _like(self, initials: set[str], shortest: int, longest: int) -> list[str]:
        # Newest first, so that only the terms added since the last call are visited.
        for new in reversed([*islice(reversed(self._ids), len(self._ids) - self._shaped)]):
            self._by_shape[new[0], len(new)].append(new)
        self._shaped = len(self._ids)
        shapes = product(sorted(initials), range(shortest, longest + 1))
        return [*chain.from_iterable(self._by_shape.get(shape, ()) for shape in shapes)]
