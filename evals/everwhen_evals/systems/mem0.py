"""A peer: mem0 with `infer=False`, on its default local Qdrant. `pip install mem0ai` to use it."""

import os
import sys
from collections.abc import Sequence
from datetime import datetime
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from everwhen import Embedder, EverwhenError
from everwhen_evals.data.cases import Session
from everwhen_evals.systems.protocol import System

_USER = "user"


class _Embedding:
    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder

    def embed(self, text: str, action: str | None = None) -> list[float]:
        return self.embed_batch([text])[0]

    def embed_batch(self, texts: Sequence[str], action: str | None = None) -> list[list[float]]:
        return [list(vector) for vector in self._embedder.embed(texts)]


class Mem0(System):
    """A memory for each turn, with telemetry off and no model called."""

    def __init__(self, folder: Path, embedder: Embedder) -> None:
        embedding = _Embedding(embedder)
        # mem0 insists on making an LLM and an embedder. Neither is ever called.
        unused = {"provider": "openai", "config": {"api_key": "unused"}}
        store = {"path": str(folder / "qdrant"), "on_disk": True}
        self._memory = _offline_mem0(folder).Memory.from_config(
            {
                "llm": unused,
                "embedder": unused,
                "history_db_path": str(folder / "history.db"),
                "vector_store": {
                    "provider": "qdrant",
                    "config": store | {"embedding_model_dims": len(embedding.embed("size"))},
                },
            }
        )
        self._memory.embedding_model = embedding
        self._memory.llm = None
        self._turns: dict[str, str] = {}

    def add(self, sessions: Sequence[Session]) -> None:
        for session in sessions:
            turns = [turn for turn in session.turns if turn.role != "system"]  # It drops those.
            messages = [{"role": turn.role, "content": turn.attributed} for turn in turns]
            added = self._memory.add(messages, user_id=_USER, infer=False)["results"]
            self._turns |= {made["id"]: turn.id for made, turn in zip(added, turns, strict=True)}

    def search(self, query: str, k: int, now: datetime) -> list[str]:
        found = self._memory.search(query, top_k=k, filters={"user_id": _USER})["results"]
        return [self._turns[memory["id"]] for memory in found]

    def close(self) -> None:
        self._memory.close()
        self._memory.vector_store.client.close()


def _offline_mem0(folder: Path) -> Any:
    if find_spec("fastembed") or (find_spec("spacy") and not find_spec("en_core_web_sm")):
        raise EverwhenError(
            "With fastembed or spaCy installed, mem0 downloads models of its own. "
            "Run the mem0 system in an environment without them."
        )
    if "mem0" not in sys.modules:  # It reads both of these as it is imported.
        os.environ.update(MEM0_TELEMETRY="False", MEM0_DIR=str(folder / "home"))
    import mem0

    if sys.modules["mem0.memory.telemetry"].MEM0_TELEMETRY:
        raise EverwhenError("mem0 was imported with telemetry on. Set MEM0_TELEMETRY=False.")
    return mem0
