"""Recall, as a LlamaIndex retriever."""

import asyncio
from collections.abc import Collection, Iterable, Mapping
from datetime import date
from typing import Any

from llama_index.core.callbacks import CallbackManager
from llama_index.core.retrievers import BaseRetriever
from llama_index.core.schema import BaseNode, NodeWithScore, QueryBundle, TextNode

from everwhen import Event, Hit, Memory
from everwhen_llamaindex import checks
from everwhen_llamaindex.documents import sources

_SHOWN_TO_THE_LLM = ("citation", "date", "said_by", "source", "outdated")


class EverwhenRetriever(BaseRetriever):
    """Retrieves messages, facts and document chunks from one scope, each with its citation.

    Args:
        memory: The scope to read, and to add documents to.
        k: How many nodes to return at most.
        placeholder: The text of the one node returned when nothing is found. Without a node,
            LlamaIndex's engines answer "Empty Response" and never call the LLM. None gives none.

    `where`, `as_of`, `known_at` and `also_read` are as for `Memory.recall`.
    """

    def __init__(
        self,
        memory: Memory,
        *,
        k: int = 5,
        where: Mapping[str, Any] | None = None,
        as_of: date | str | None = None,
        known_at: date | str | None = None,
        also_read: Collection[str] = (),
        placeholder: str | None = "Nothing is remembered about this.",
        callback_manager: CallbackManager | None = None,
    ) -> None:
        super().__init__(callback_manager=callback_manager)
        self._memory = checks.memory(memory)
        self._placeholder = placeholder
        self._options: dict[str, Any] = {
            "k": checks.positive(k, "k"),
            "where": where,
            "as_of": as_of,
            "known_at": known_at,
            "also_read": checks.scopes(memory, also_read),
        }

    def add_documents(self, documents: Iterable[BaseNode]) -> list[Event]:
        """Remember LlamaIndex documents. Return one event for each source.

        The source is the metadata's `source`, `file_path`, `url` or `file_name`, or else the
        document's id. Documents of one source are joined, and replace its earlier version.
        """
        return [
            self._memory.add_document(source.text, source=source.name, metadata=source.metadata)
            for source in sources(documents)
        ]

    async def aadd_documents(self, documents: Iterable[BaseNode]) -> list[Event]:
        """As `add_documents`, without blocking the event loop."""
        return await asyncio.to_thread(self.add_documents, documents)

    def _retrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        hits = self._memory.recall(query_bundle.query_str, **self._options)
        if hits or not self._placeholder:
            return [NodeWithScore(node=_node(hit), score=hit.score) for hit in hits]
        node = _text_node("everwhen-placeholder", self._placeholder, {"kind": "placeholder"})
        return [NodeWithScore(node=node, score=0.0)]

    async def _aretrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        return await asyncio.to_thread(self._retrieve, query_bundle)


def _node(hit: Hit) -> TextNode:
    # Nothing here may depend on the query: fusion knows a node by the hash of text and metadata.
    own = {
        "citation": hit.citation,
        "date": hit.at.date().isoformat(),
        "said_by": hit.speaker or hit.role,
        "source": hit.source,
        "outdated": hit.outdated or None,
        "kind": hit.kind,
        "event_id": hit.event_id,
        "scope": hit.scope,
        "session": hit.session,
        "at": hit.at.isoformat(),
    }
    given = {key: value for key, value in hit.metadata.items() if key not in own}
    known = {key: value for key, value in own.items() if value is not None}
    return _text_node(hit.id, hit.text, known | given)


def _text_node(node_id: str, text: str, metadata: dict[str, Any]) -> TextNode:
    return TextNode(
        id_=node_id,
        text=text,
        metadata=metadata,
        excluded_llm_metadata_keys=[key for key in metadata if key not in _SHOWN_TO_THE_LLM],
        excluded_embed_metadata_keys=list(metadata),
    )
