"""A peer: LangGraph's InMemoryStore with a vector index."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from langgraph.store.base import PutOp
from langgraph.store.memory import InMemoryStore

from everwhen import Embedder
from everwhen_evals.data.cases import Session
from everwhen_evals.systems.protocol import System

_NAMESPACE = ("memories",)


class LangGraph(System):
    """An item for each turn. Nothing is written to disk."""

    def __init__(self, folder: Path, embedder: Embedder) -> None:
        def embed(texts: Sequence[str]) -> list[list[float]]:
            return [list(vector) for vector in embedder.embed(list(texts))]

        dimensions = len(embed(["size"])[0])
        self._store = InMemoryStore(index={"embed": embed, "dims": dimensions, "fields": ["text"]})

    def add(self, sessions: Sequence[Session]) -> None:
        # The store refuses a batch that holds one text twice, so a repeat starts a new batch.
        batch: dict[str, PutOp] = {}
        for session in sessions:
            for turn in session.turns:
                text = turn.attributed
                if text in batch:
                    self._store.batch(batch.values())
                    batch = {}
                batch[text] = PutOp(_NAMESPACE, turn.id, {"text": text, "session": session.id})
        self._store.batch(batch.values())

    def search(self, query: str, k: int, now: datetime) -> list[str]:
        return [item.key for item in self._store.search(_NAMESPACE, query=query, limit=k)]
