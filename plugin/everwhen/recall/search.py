"""A question as it applies to one scope: all that candidates and signals start from."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from everwhen.index.chroma_job import ChromaJob
from everwhen.index.encoding import Floats, QuestionEncoding
from everwhen.index.vector_table import VectorTable
from everwhen.recall.anchoring import Anchors
from everwhen.recall.hops import Reach
from everwhen.recall.naming import Entities
from everwhen.recall.question import Question
from everwhen.recall.terms import TYPO_SHARE, Term
from everwhen.recall.token_match import AskedTokens
from everwhen.recall.view import View


@dataclass(frozen=True)
class Meaning:
    """A question's encoding, and the scope's vectors to compare it with."""

    question: QuestionEncoding
    table: VectorTable
    zero: float  # The cosine that this embedder gives to unrelated texts.
    chroma: ChromaJob | None


@dataclass(frozen=True)
class Search:
    """`read_encodings` fetches stored token states by their ids."""

    question: Question
    view: View
    terms: list[Term]
    anchors: Anchors
    speakers: list[str]
    entities: Entities
    reached: dict[int, Reach]
    meaning: Meaning | None
    tokens: AskedTokens | None
    read_encodings: Callable[[list[int]], dict[int, bytes]]

    @cached_property
    def trusts(self) -> Floats:
        """What a match of each term is worth, as a share of the whole question."""
        total = sum(term.weight for term in self.terms) or 1
        trusts = [term.weight * (TYPO_SHARE if term.is_typo else 1) for term in self.terms]
        return np.array(trusts, np.float32) / total

    @cached_property
    def session_counts(self) -> Floats:
        """How often each term is in each thread."""
        index = self.view.index
        size = len(index.thread_length.values)
        counts = np.zeros((len(self.terms), size), np.float32)
        for line, term in zip(counts, self.terms, strict=True):
            line += np.bincount(index.thread.values[term.rows], term.counts, size)
        return counts
