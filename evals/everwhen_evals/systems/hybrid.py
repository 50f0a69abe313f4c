"""The hybrid baseline: BM25 and vectors, fused."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import Path

from everwhen import Embedder, InvalidArgumentError
from everwhen_evals.data.cases import Session
from everwhen_evals.systems.bm25 import BM25
from everwhen_evals.systems.protocol import System
from everwhen_evals.systems.vector import Vector

_RRF_CONSTANT = 60


class Hybrid(System):
    """Sums the two scores, each scaled from 0 to 1. `fusion=rrf` sums reciprocal ranks instead."""

    def __init__(
        self, folder: Path, embedder: Embedder, *, encode: str = "people", fusion: str = "scores"
    ) -> None:
        if fusion not in ("scores", "rrf"):
            raise InvalidArgumentError(f'fusion must be "scores" or "rrf", not {fusion!r}.')
        self._share = _reciprocal_ranks if fusion == "rrf" else _scaled
        self._parts = (BM25(folder, embedder), Vector(folder, embedder, encode=encode))

    def add(self, sessions: Sequence[Session]) -> None:
        for part in self._parts:
            part.add(sessions)

    def search(self, query: str, k: int, now: datetime) -> list[str]:
        fused: defaultdict[str, float] = defaultdict(float)
        for part in self._parts:
            for turn, share in self._share(part.scores(query)).items():
                fused[turn] += share
        return sorted(fused, key=lambda turn: -fused[turn])[:k]


def _reciprocal_ranks(scores: Mapping[str, float]) -> dict[str, float]:
    return {turn: 1 / (_RRF_CONSTANT + rank) for rank, turn in enumerate(scores, 1)}


def _scaled(scores: Mapping[str, float]) -> dict[str, float]:
    low, high = min(scores.values(), default=0), max(scores.values(), default=0)
    return {turn: (s - low) / (high - low) if high > low else 1.0 for turn, s in scores.items()}
