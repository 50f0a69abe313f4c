"""everwhen as a system, through its public API."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Literal

from everwhen import Embedder, Memory
from everwhen_evals.data.cases import Session, remember
from everwhen_evals.systems.protocol import System
from everwhen_evals.systems.registry import import_named


class Everwhen(System):
    """A `Memory` with its defaults.

    `encoder` is the `module:Class` of another embedder. Any further option sets the weight of the
    ranking signal of its name.
    """

    def __init__(
        self,
        folder: Path,
        embedder: Embedder | None,
        *,
        encode: Literal["people", "all"] = "people",
        encoder: str | None = None,
        **weights: float,
    ) -> None:
        chosen = import_named(encoder)() if encoder else embedder
        self.memory = Memory(folder, embedder=chosen, encode=encode, weights=weights or None)
        self._turns: dict[str, str] = {}

    def add(self, sessions: Sequence[Session]) -> None:
        self._turns |= remember(self.memory, sessions)

    def search(self, query: str, k: int, now: datetime) -> list[str]:
        # A fact stands for the turn that stated it, so a turn can come twice.
        return [self._turns[hit.event_id] for hit in self.memory.recall(query, k=k, now=now)]

    def flush(self) -> None:
        self.memory.flush()

    def context(self, query: str, budget: int, now: datetime) -> str:
        return self.memory.context(query, budget=budget, now=now).text

    def close(self) -> None:
        self.memory.close()


class EverwhenWords(Everwhen):
    """A `Memory` with `embedder=None`."""

    def __init__(self, folder: Path, embedder: Embedder | None, **weights: float) -> None:
        super().__init__(folder, None, encode="people", encoder=None, **weights)
