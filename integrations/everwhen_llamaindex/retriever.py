"""Recall, as a LlamaIndex retriever."""

import asyncio
from collections.abc import Iterable, Mapping
from datetime import date
from typing import Any

from llama_index.core.callbacks import CallbackManager
from llama_index.core.retrievers import BaseRetriever
from llama_index.core.schema import BaseNode, NodeWithScore, QueryBundle
from llama_index.core.vector_stores import MetadataFilters

from everwhen import Event, Memory
from everwhen_llamaindex import checks
from everwhen_llamaindex.documents import sources
from everwhen_llamaindex.filters import with_filters
from everwhen_llamaindex.nodes import best_nodes, placeholder_node
from everwhen_llamaindex.run import AlsoRead, Now, Run


class EverwhenRetriever(BaseRetriever):
    """Retrieves messages, facts and document chunks from one scope, each with its citation.

    Args:
        memory: The scope to read, and to add documents to.
        k: How many nodes to return at most.
        placeholder: The text of the one node returned when nothing is found. Without a node,
            LlamaIndex's engines answer "Empty Response" and never call the LLM. None gives none.
        filters: LlamaIndex's filters on a node's metadata. They hold together with `where`.
        timezone: The user's IANA zone, if it is not `memory`'s.

    `where`, `as_of`, `known_at`, `also_read` and `now` are as for `Memory.recall`. The last two
    may be functions, which are called for each query.
    """

    def __init__(
        self,
        memory: Memory,
        *,
        k: int = 5,
        where: Mapping[str, Any] | None = None,
        as_of: date | str | None = None,
        known_at: date | str | None = None,
        also_read: AlsoRead = (),
        placeholder: str | None = "Nothing is remembered about this.",
        callback_manager: CallbackManager | None = None,
        filters: MetadataFilters | None = None,
        now: Now = None,
        timezone: str | None = None,
    ) -> None:
        super().__init__(callback_manager=callback_manager)
        self._run = Run(memory, also_read, now, timezone)
        self._placeholder = placeholder
        self._options: dict[str, Any] = {
            "k": checks.positive(k, "k"),
            "where": where if filters is None else with_filters(where, filters),
            "as_of": as_of,
            "known_at": known_at,
        }

    def add_documents(self, documents: Iterable[BaseNode]) -> list[Event]:
        """Remember LlamaIndex documents. Return one event for each source.

        The source is the metadata's `source`, `file_path`, `url` or `file_name`, or else the
        document's id. Documents of one source are joined, and replace its earlier version.
        """
        memory, now = self._run.memory, self._run.now()
        return [
            memory.add_document(source.text, source=source.name, at=now, metadata=source.metadata)
            for source in sources(documents, memory)
        ]

    async def aadd_documents(self, documents: Iterable[BaseNode]) -> list[Event]:
        """As `add_documents`, without blocking the event loop."""
        return await asyncio.to_thread(self.add_documents, documents)

    def _retrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        run, query = self._run, query_bundle.query_str
        hits = run.memory.recall(query, now=run.now(), also_read=run.also_read(), **self._options)
        if hits or not self._placeholder:
            return best_nodes(hits, query, self._options["k"], run)
        return [placeholder_node(self._placeholder)]

    async def _aretrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        return await asyncio.to_thread(self._retrieve, query_bundle)
