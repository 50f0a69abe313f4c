"""The vector baseline: exact cosine search over sentence vectors."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from everwhen import Embedder, InvalidArgumentError
from everwhen_evals.data.cases import Session, Turn
from everwhen_evals.systems.protocol import System

_SHORT_CHARACTERS = 300


class Vector(System):
    """Encodes the turns that everwhen does: people's, and short ones. `encode=all` takes all."""

    def __init__(self, folder: Path, embedder: Embedder, *, encode: str = "people") -> None:
        if encode not in ("people", "all"):
            raise InvalidArgumentError(f'encode must be "people" or "all", not {encode!r}.')
        self._embedder, self._encode = embedder, encode
        self._ids: list[str] = []
        self._blocks: list[NDArray[np.float64]] = []

    def add(self, sessions: Sequence[Session]) -> None:
        turns = [turn for session in sessions for turn in session.turns if self._wanted(turn)]
        if turns:
            self._blocks.append(self._unit([turn.attributed for turn in turns]))
            self._ids += [turn.id for turn in turns]

    def search(self, query: str, k: int, now: datetime) -> list[str]:
        return list(self.scores(query))[:k]

    def scores(self, query: str) -> dict[str, float]:
        """The cosine of each encoded turn, best first."""
        if not self._ids:
            return {}
        if len(self._blocks) > 1:
            self._blocks = [np.concatenate(self._blocks)]
        cosines = self._blocks[0] @ self._unit([query])[0]
        return {self._ids[row]: float(cosines[row]) for row in np.argsort(-cosines, kind="stable")}

    def _wanted(self, turn: Turn) -> bool:
        is_long_output = turn.role in ("assistant", "tool") and len(turn.text) > _SHORT_CHARACTERS
        return self._encode == "all" or not is_long_output

    def _unit(self, texts: list[str]) -> NDArray[np.float64]:
        vectors = np.asarray(self._embedder.embed(texts), dtype=np.float64)
        vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
        return vectors
