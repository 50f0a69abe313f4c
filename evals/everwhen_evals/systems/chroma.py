"""A peer: plain embedded Chroma, holding each turn's text and vector."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

import chromadb
import numpy as np
from chromadb.config import Settings

from everwhen import Embedder
from everwhen_evals.data.cases import Session
from everwhen_evals.systems.protocol import System


class Chroma(System):
    """One persistent collection, with cosine distance and Chroma's other defaults."""

    def __init__(self, folder: Path, embedder: Embedder) -> None:
        self._embedder = embedder
        self._client = chromadb.PersistentClient(folder, Settings(anonymized_telemetry=False))
        self._collection = self._client.get_or_create_collection(
            "turns", embedding_function=None, configuration={"hnsw": {"space": "cosine"}}
        )
        self._batch = self._client.get_max_batch_size()

    def add(self, sessions: Sequence[Session]) -> None:
        rows = [(session, turn) for session in sessions for turn in session.turns]
        for start in range(0, len(rows), self._batch):
            batch = rows[start : start + self._batch]
            texts = [turn.attributed for _, turn in batch]
            self._collection.add(
                ids=[turn.id for _, turn in batch],
                embeddings=np.asarray(self._embedder.embed(texts), dtype=np.float32),
                documents=texts,
                metadatas=[{"session": session.id, "role": turn.role} for session, turn in batch],
            )

    def search(self, query: str, k: int, now: datetime) -> list[str]:
        vectors = np.asarray(self._embedder.embed([query]), dtype=np.float32)
        return self._collection.query(query_embeddings=vectors, n_results=k)["ids"][0]

    def close(self) -> None:
        self._client.close()  # type: ignore[attr-defined]  # Client has it; ClientAPI doesn't.
