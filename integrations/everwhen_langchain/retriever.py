"""A LangChain retriever over one scope. It needs langchain-core alone."""

from collections.abc import Sequence
from datetime import date, datetime
from typing import Any

from langchain_core.callbacks import (
    AsyncCallbackManagerForRetrieverRun,
    CallbackManagerForRetrieverRun,
)
from langchain_core.documents import Document
from langchain_core.retrievers import BaseRetriever
from pydantic import ConfigDict, Field

from everwhen import Hit, Memory

_OPTIONS = ("k", "where", "also_read", "now", "as_of", "known_at")


class EverwhenRetriever(BaseRetriever):
    """Recalls messages, facts and document chunks as Documents, best first.

    The fields are those of `Memory.recall`, and `invoke` takes any of its options for one call.
    """

    # A misspelt `as_of` or `where` would otherwise be dropped, and widen the search unnoticed.
    model_config = ConfigDict(extra="forbid")

    memory: Memory
    k: int = Field(default=5, gt=0, strict=True)
    where: dict[str, Any] | None = None
    also_read: Sequence[str] = ()
    now: str | datetime | date | None = None
    as_of: str | datetime | date | None = None
    known_at: str | datetime | date | None = None

    def _get_relevant_documents(
        self, query: str, *, run_manager: CallbackManagerForRetrieverRun, **options: Any
    ) -> list[Document]:
        return [_document(hit) for hit in self.memory.recall(query, **self._with(options))]

    async def _aget_relevant_documents(
        self, query: str, *, run_manager: AsyncCallbackManagerForRetrieverRun, **options: Any
    ) -> list[Document]:
        return [_document(hit) for hit in await self.memory.arecall(query, **self._with(options))]

    def _with(self, options: dict[str, Any]) -> dict[str, Any]:
        options.pop("verbose", None)  # LangChain reads this one itself, and still passes it on.
        return {name: getattr(self, name) for name in _OPTIONS} | options


def _document(hit: Hit) -> Document:
    fields = hit.model_dump(mode="json", exclude={"id", "text", "metadata"}, exclude_none=True)
    return Document(id=hit.id, page_content=hit.text, metadata=hit.metadata | fields)
