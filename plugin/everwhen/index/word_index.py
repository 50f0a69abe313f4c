"""Which records hold a term, and which known term a misspelt one may be."""

from collections import defaultdict
from itertools import accumulate, chain, islice, pairwise, product

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from everwhen.index.columns import Ints
from everwhen.index.encoding import Floats
from everwhen.index.records import COUNT_BITS, MOST_COUNT, Segment


class WordIndex:
    """The postings of one scope, appended to as records arrive."""

    def __init__(self) -> None:
        self._postings: defaultdict[str, bytearray] = defaultdict(bytearray)
        self._by_shape: defaultdict[tuple[str, int], list[str]] = defaultdict(list)
        self._shaped = 0
        self.languages: set[str] = set()

    def add(self, segment: Segment, first_row: int) -> None:
        """Append a segment whose first record has this row number."""
        shifted = (segment.postings + np.uint32(first_row << COUNT_BITS)).tobytes()
        edges = pairwise(accumulate((4 * size for size in segment.sizes), initial=0))
        postings = self._postings
        for term, (start, end) in zip(segment.terms, edges, strict=True):
            postings[term] += shifted[start:end]
        self.languages.update(segment.languages)

    def __contains__(self, term: str) -> bool:
        return term in self._postings

    def postings(self, term: str) -> tuple[Ints, Floats]:
        """The rows that hold a term, in order, and how often each does."""
        packed = np.frombuffer(bytes(self._postings.get(term, b"")), np.uint32)
        return (packed >> COUNT_BITS).astype(np.int64), (packed & MOST_COUNT).astype(np.float32)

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
        for new in reversed(
            [*islice(reversed(self._postings), len(self._postings) - self._shaped)]
        ):
            self._by_shape[new[0], len(new)].append(new)
        self._shaped = len(self._postings)
        shapes = product(sorted(initials), range(shortest, longest + 1))
        return [*chain.from_iterable(self._by_shape.get(shape, ()) for shape in shapes)]
