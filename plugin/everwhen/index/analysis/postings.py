"""Which of some rows hold each term, in the form that is stored."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from everwhen.index import blocks

COUNT_BITS = 4  # A posting is a row number, shifted, with the term's count in the low bits.
MOST_COUNT = 2**COUNT_BITS - 1


class Postings(NamedTuple):
    """`packed` has each term's postings end to end, and `sizes` how many each term has."""

    terms: list[str]
    sizes: NDArray[np.uint32]
    packed: NDArray[np.uint32]

    @classmethod
    def of(cls, rows: Iterable[Mapping[str, int]]) -> Self:
        """From each row's terms, with their counts."""
        by_term: defaultdict[str, array[int]] = defaultdict(lambda: array("I"))
        for row, counts in enumerate(rows):
            shifted = row << COUNT_BITS
            for term, count in counts.items():
                by_term[term].append(shifted + (count if count < MOST_COUNT else MOST_COUNT))
        sizes = np.fromiter(map(len, by_term.values()), np.uint32, len(by_term))
        return cls(list(by_term), sizes, np.frombuffer(b"".join(by_term.values()), np.uint32))

    def pack(self) -> bytes:
        """As bytes."""
        numbers = (one.astype("<u4").tobytes() for one in (self.sizes, self.packed))
        return blocks.joined([blocks.packed_json(" ".join(self.terms)), *numbers])

    @classmethod
    def unpack(cls, blob: memoryview) -> Self:
        """The reverse of `pack`."""
        written, sizes, packed = blocks.parted(blob)
        spaced = blocks.unpacked_json(written)
        terms = spaced.split(" ") if spaced else []
        return cls(terms, np.frombuffer(sizes, "<u4"), np.frombuffer(packed, "<u4"))
