"""A LangChain retriever over one scope. It needs langchain-core alone."""

import asyncio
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

from everwhen import Hit, InvalidArgumentError, Memory
from everwhen_langchain.runs import Run, RunScope

_OPTIONS = ("k", "where", "also_read", "now", "as_of", "known_at")
_RECENT = 100  # So many messages are looked at, to tell a person's scope from one of documents.


class EverwhenRetriever(BaseRetriever):
    """Recalls messages, facts and document chunks as Documents, best first.

    The fields are those of `Memory.recall`, and `invoke` takes any of its options for one call.
    `also_read` may be a function of the run, and the run may give `timezone` and `now`.

    A run that names a user under `scope_key` reads that user's scope, or a scope of shared
    documents that `memory` names. With `scope_key=None`, every run reads `memory`'s scope.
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
    scope_key: str | None = Field(default="user_id", min_length=1)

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
        memory, options = await asyncio.to_thread(self._with, options)
        return [_document(hit) for hit in await memory.arecall(query, **options)]

    def _with(self, options: dict[str, Any]) -> tuple[Memory, dict[str, Any]]:
        options.pop("verbose", None)  # LangChain reads this one itself, and still passes it on.
        run = options.pop("_run") if "_run" in options else Run()
        options = {name: getattr(self, name) for name in _OPTIONS} | options
        options |= {"also_read": run.shared(options["also_read"]), "now": options["now"] or run.now}
        return self._scope_for(run), options

    def _scope_for(self, run: Run) -> Memory:
        scope = RunScope(self.memory, self.scope_key)
        if not scope.is_named_by(run):
            return run.in_zone(self.memory)
        own = scope.memory(run)
        if self.memory.scope in ("default", own.scope):
            return own
        if any(one.role == "user" for one in self.memory.events(kind="message", last=_RECENT)):
            raise InvalidArgumentError(
                f"This run is for {own.scope!r:.80}, and the retriever reads what a user said in "
                f"{self.memory.scope!r:.80}. Give it the store's own Memory to read each run's "
                "user, or pass scope_key=None if all may read that scope."
            )
        return run.in_zone(self.memory)


def _document(hit: Hit) -> Document:
    fields = hit.model_dump(mode="json", exclude={"id", "text", "metadata"}, exclude_none=True)
    return Document(id=hit.id, page_content=hit.text, metadata=hit.metadata | fields)
