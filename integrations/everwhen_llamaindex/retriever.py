"""Recall, as a LlamaIndex retriever."""

import asyncio
from collections.abc import Iterable, Mapping
from datetime import date
from typing import Any

from llama_index.core.callbacks import CallbackManager
from llama_index.core.retrievers import BaseRetriever
from llama_index.core.schema import BaseNode, NodeWithScore, QueryBundle
from llama_index.core.vector_stores import MetadataFilters

from everwhen import Conversation, Event, Memory
from everwhen_llamaindex.documents import sources
from everwhen_llamaindex.filters import NodeFilter
from everwhen_llamaindex.nodes import best_nodes, placeholder_node
from everwhen_llamaindex.options import AlsoRead, Now, positive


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
        # It records no turn, so the default scope is as good as any other.
        scope = memory.scoped(memory.scope) if isinstance(memory, Memory) else memory
        self._user = Conversation(scope, also_read=also_read, now=now, timezone=timezone)
        self._k = positive(k, "k")
        self._filter = None if filters is None else NodeFilter(where, filters)
        self._placeholder = placeholder
        self._options: dict[str, Any] = {
            "where": self._filter.where if self._filter else where,
            "as_of": as_of,
            "known_at": known_at,
        }

    def add_documents(self, documents: Iterable[BaseNode]) -> list[Event]:
        """Remember LlamaIndex documents. Return one event for each source.

        The source is the metadata's `source`, `file_path`, `url` or `file_name`, or else the
        document's id. Documents of one source are joined, and replace its earlier version.
        """
        memory, now = self._user.memory, self._user.now
        return [
            memory.add_document(source.text, source=source.name, at=now, metadata=source.metadata)
            for source in sources(documents, memory)
        ]

    async def aadd_documents(self, documents: Iterable[BaseNode]) -> list[Event]:
        """As `add_documents`, without blocking the event loop."""
        return await asyncio.to_thread(self.add_documents, documents)

    def _retrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        nodes = self._best(query_bundle.query_str)
        if nodes or not self._placeholder:
            return nodes
        return [placeholder_node(self._placeholder)]

    async def _aretrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        return await asyncio.to_thread(self._retrieve, query_bundle)

    def _best(self, query: str) -> list[NodeWithScore]:
        """Ask for more hits until enough of them pass the filters, or there are no more."""
        memory, count = self._user.memory, self._k
        now, shared = self._user.now, self._user.also_read
        passes = self._filter.passes if self._filter else lambda metadata: True
        while True:
            hits = memory.recall(query, k=count, now=now, also_read=shared, **self._options)
            nodes = best_nodes(hits, query, self._k, memory, passes)
            if len(nodes) == self._k or len(hits) < count:
                return nodes
            count *= 8
