"""A LangChain retriever over one scope. It needs langchain-core alone."""

from collections.abc import Callable, Collection, Mapping, Sequence
from datetime import date, datetime
from typing import Any

from langchain_core.callbacks import (
    AsyncCallbackManagerForRetrieverRun,
    CallbackManagerForRetrieverRun,
)
from langchain_core.documents import Document
from langchain_core.retrievers import BaseRetriever
from langchain_core.runnables import RunnableConfig
from pydantic import ConfigDict, Field

from everwhen import Hit, Memory
from everwhen_langchain.runs import Run

_OPTIONS = ("k", "where", "also_read", "now", "as_of", "known_at")


class EverwhenRetriever(BaseRetriever):
    """Recalls messages, facts and document chunks as Documents, best first.

    The fields are those of `Memory.recall`, and `invoke` takes any of its options for one call.
    `also_read` may be a function of the run, and the run may give `timezone` and `now`.
    """

    # A misspelt `as_of` or `where` would otherwise be dropped, and widen the search unnoticed.
    model_config = ConfigDict(extra="forbid")

    memory: Memory
    k: int = Field(default=5, gt=0, strict=True)
    where: dict[str, Any] | None = None
    also_read: Sequence[str] | Callable[[Mapping[str, Any]], Collection[str]] = ()
    now: str | datetime | date | None = None
    as_of: str | datetime | date | None = None
    known_at: str | datetime | date | None = None

    def invoke(
        self, input: str, config: RunnableConfig | None = None, **kwargs: Any
    ) -> list[Document]:
        """The documents for a query."""
        # LangChain does not pass a retriever its config.
        return super().invoke(input, config, _run=Run(config=config), **kwargs)

    async def ainvoke(
        self, input: str, config: RunnableConfig | None = None, **kwargs: Any
    ) -> list[Document]:
        """As `invoke`, off the event loop."""
        return await super().ainvoke(input, config, _run=Run(config=config), **kwargs)

    def _get_relevant_documents(
        self, query: str, *, run_manager: CallbackManagerForRetrieverRun, **options: Any
    ) -> list[Document]:
        memory, options = self._with(options)
        return [_document(hit) for hit in memory.recall(query, **options)]

    async def _aget_relevant_documents(
        self, query: str, *, run_manager: AsyncCallbackManagerForRetrieverRun, **options: Any
    ) -> list[Document]:
        memory, options = self._with(options)
        return [_document(hit) for hit in await memory.arecall(query, **options)]

    def _with(self, options: dict[str, Any]) -> tuple[Memory, dict[str, Any]]:
        options.pop("verbose", None)  # LangChain reads this one itself, and still passes it on.
        run = options.pop("_run") if "_run" in options else Run()
        options = {name: getattr(self, name) for name in _OPTIONS} | options
        options |= {"also_read": run.shared(options["also_read"]), "now": options["now"] or run.now}
        return run.in_zone(self.memory), options


def _document(hit: Hit) -> Document:
    fields = hit.model_dump(mode="json", exclude={"id", "text", "metadata"}, exclude_none=True)
    return Document(id=hit.id, page_content=hit.text, metadata=hit.metadata | fields)
