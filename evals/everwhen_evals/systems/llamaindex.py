"""A peer: LlamaIndex's VectorStoreIndex on its default, in-memory store."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

from llama_index.core import VectorStoreIndex
from llama_index.core.embeddings import BaseEmbedding
from llama_index.core.schema import TextNode

from everwhen import Embedder
from everwhen_evals.data.cases import Session
from everwhen_evals.systems.protocol import System


class _Embedding(BaseEmbedding):
    embedder: Any

    def _get_text_embeddings(self, texts: list[str]) -> list[list[float]]:
        return [list(vector) for vector in self.embedder.embed(texts)]

    def _get_text_embedding(self, text: str) -> list[float]:
        return self._get_text_embeddings([text])[0]

    def _get_query_embedding(self, query: str) -> list[float]:
        return self._get_text_embedding(query)

    async def _aget_query_embedding(self, query: str) -> list[float]:
        return self._get_text_embedding(query)


class LlamaIndex(System):
    """A node for each turn. Nothing is written to disk."""

    def __init__(self, folder: Path, embedder: Embedder) -> None:
        self._index = VectorStoreIndex([], embed_model=_Embedding(embedder=embedder))

    def add(self, sessions: Sequence[Session]) -> None:
        turns = (turn for session in sessions for turn in session.turns)
        self._index.insert_nodes([TextNode(id_=turn.id, text=turn.attributed) for turn in turns])

    def search(self, query: str, k: int, now: datetime) -> list[str]:
        found = self._index.as_retriever(similarity_top_k=k).retrieve(query)
        return [node.node_id for node in found]
