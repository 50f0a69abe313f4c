"""Memory: the one object that callers hold."""

import copy
import functools
import os
import re
from collections.abc import Callable, Collection, Coroutine, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, ParamSpec, Self, TypeVar

from everwhen.index.embedding.embedders import DEFAULT_EMBEDDER, EmbedderLike
from everwhen.model import checks
from everwhen.model.events import Event, EventKind
from everwhen.model.results import Context, Fact, Hit, ImportReport, Stats, Verification
from everwhen.model.times import When, optional_time
from everwhen.recall.query.request import Request

if TYPE_CHECKING:
    import networkx

    from everwhen.ingest.distiller import DistillerLike
    from everwhen.ingest.writer import Writer

_P = ParamSpec("_P")
_R = TypeVar("_R")


def _in_thread(method: Callable[_P, _R]) -> Callable[_P, Coroutine[Any, Any, _R]]:
    @functools.wraps(method)
    async def run(*args: _P.args, **kwargs: _P.kwargs) -> _R:
        import asyncio

        return await asyncio.to_thread(method, *args, **kwargs)

    return run


class Memory:
    """Long-term memory for one scope of a store. Threads and processes may share a store.

    Args:
        location: A folder, made if it is missing, or a `postgresql://` URL.
        scope: The user, team or project that reads and writes belong to.
        embedder: An `Embedder`, a LangChain or LlamaIndex embedding object, or a function from
            texts to vectors. The default is a `LocalEmbedder`. None runs on words alone.
        encode: "people" leaves long assistant and tool messages to the word index; "all" doesn't.
        redact: Whether secrets are removed before they reach the log, or further patterns to
            remove beside the built-in ones.
        distiller: A LangChain chat model, a LlamaIndex LLM or a function from prompt to reply,
            which turns conversations into observations and facts in the background.
        count_tokens: Measures text for `context`.
        weights: Replaces the weights of the ranking signals that it names; "*" names all
            the fitted ones.
        chroma_url: A Chroma server for the vectors, such as "http://localhost:8000".

    Times are datetimes, dates or ISO strings; no zone means UTC. `as_of` asks what was true at a
    time, and `known_at` what the memory had been told by then.
    """

    def __init__(
        self,
        location: str | os.PathLike[str],
        *,
        scope: str = "default",
        embedder: EmbedderLike | None = DEFAULT_EMBEDDER,
        encode: Literal["people", "all"] = "people",
        redact: bool | Sequence[str | re.Pattern[str]] = True,
        distiller: "DistillerLike | None" = None,
        count_tokens: Callable[[str], int] | None = None,
        weights: Mapping[str, float] | None = None,
        chroma_url: str | None = None,
    ) -> None:
        from everwhen.store import Store  # The engine loads with the first Memory, not on import.

        self._scope = checks.scope_name(scope)
        self._is_view = False
        self._store = Store(
            location,
            embedder=embedder,
            encode=encode,
            redact=redact,
            distiller=distiller,
            count_tokens=count_tokens,
            weights=weights,
            chroma_url=chroma_url,
        )

    @property
    def scope(self) -> str:
        """The name of this memory's scope."""
        return self._scope

    def scoped(self, name: str) -> Self:
        """Another scope of the same store. This is cheap, and the view needs no closing."""
        view = copy.copy(self)
        view._scope, view._is_view = checks.scope_name(name), True
        return view

    def scopes(self) -> list[str]:
        """The names of the store's scopes, sorted."""
        return sorted(scope.name for scope in self._store.log.scopes() if scope.name is not None)

    def add(
        self,
        text: str,
        *,
        role: str = "user",
        speaker: str | None = None,
        session: str | None = None,
        at: When | None = None,
        key: str | None = None,
        metadata: Mapping[str, Any] | None = None,
    ) -> Event:
        """Remember one message, durably.

        Within a session, the same `key` with the same content is stored once, and with other
        content is a revision. A forgotten key stays forgotten: the result is then a tombstone.
        """
        return self._writer.add(text, role, speaker, session, at, key, metadata)

    def add_messages(
        self,
        messages: Iterable[object],
        *,
        session: str | None = None,
        at: When | None = None,
    ) -> list[Event]:
        """Remember messages in one transaction.

        Each is a dict or an object of OpenAI, Anthropic, Gemini, LangChain or LlamaIndex. A dict
        has `role`, and may have `content`, `name`, `tool_calls`, `tool_call_id`, `id` (its key),
        `at` and `metadata`. A tool's result becomes a message of its own, whatever role it came
        under. Blank and forgotten ones are left out of the result.
        """
        return self._writer.add_messages(messages, session=session, at=at)

    def add_document(
        self,
        text: str,
        *,
        source: str,
        at: When | None = None,
        metadata: Mapping[str, Any] | None = None,
    ) -> Event:
        """Remember a document, cited by line range. The same `source` again is a new version."""
        return self._writer.add_document(text, source=source, at=at, metadata=metadata)

    def add_item(
        self,
        key: str,
        value: Mapping[str, Any],
        *,
        session: str | None = None,
        text: str | None = None,
    ) -> Event:
        """Keep a JSON object under a key, exactly as given and unredacted.

        `events(kind="item", current=True)` reads items. `recall` finds one by its `text`, and
        only when `where` asks for the kind "item".
        """
        return self._writer.add_item(key, value, session, text)

    def redact(self, text: str) -> str:
        """The text as it would be stored: with its secrets removed, if this memory redacts."""
        return self._store.cleaner.text(checks.string(text, "text"))

    def import_files(
        self,
        path: str | os.PathLike[str],
        *,
        day_first: bool | None = None,
        encoding: str | None = None,
        progress: Callable[[int, int], None] | None = None,
        scope_by: str | None = None,
    ) -> ImportReport:
        """Remember the chats and documents in a file or folder, writing only what changed.

        An export is restored. `day_first` settles dates such as 03/04/2025, and `encoding` a file
        whose encoding is unclear. `progress` is called with the bytes done and their total.
        `scope_by` names a field, such as "user_id", whose value is each message's scope.
        """
        from everwhen.ingest.files import import_path

        return import_path(
            self._writer,
            path,
            restore=self.restore,
            day_first=day_first,
            encoding=encoding,
            progress=progress,
            scope_by=scope_by,
            writer_of=self._store.writer,
        )

    def set_fact(
        self,
        subject: str,
        predicate: str,
        value: str,
        *,
        valid_from: When | None = None,
        valid_to: When | None = None,
        pinned: bool = False,
    ) -> Event:
        """State the one value of a predicate, which closes the window of the value before it.

        A pinned fact is in every context while it holds.
        """
        return self._writer.state("set", subject, predicate, value, valid_from, valid_to, pinned)

    def add_fact(
        self,
        subject: str,
        predicate: str,
        value: str,
        *,
        valid_from: When | None = None,
        valid_to: When | None = None,
        pinned: bool = False,
    ) -> Event:
        """State one of several values that hold at once, such as a like or a dependency."""
        return self._writer.state("add", subject, predicate, value, valid_from, valid_to, pinned)

    def end_fact(
        self, subject: str, predicate: str, value: str | None = None, *, at: When | None = None
    ) -> Event:
        """End one value of a predicate, or all of them."""
        return self._writer.end(subject, predicate, value, at, self.history(subject, predicate))

    def facts(
        self,
        subject: str | None = None,
        predicate: str | None = None,
        *,
        as_of: When | None = None,
        known_at: When | None = None,
    ) -> list[Fact]:
        """The facts that hold now, or that held at `as_of`."""
        return self._store.reader.facts(self._scope, subject, predicate, as_of, known_at)

    def history(
        self,
        subject: str | None = None,
        predicate: str | None = None,
        *,
        known_at: When | None = None,
    ) -> list[Fact]:
        """Every value that has held or will hold, oldest first."""
        known = optional_time(known_at, "known_at")
        return self._store.reader.history(self._scope, subject, predicate, known)

    def graph(
        self, *, as_of: When | None = None, known_at: When | None = None
    ) -> "networkx.MultiDiGraph[str]":
        """Entities, the facts between them and the records that mention them. Yours to change.

        A node's `kind` is "entity" (named by itself) or "message" or "document" (named by its
        citation). An edge has a `predicate`: a fact's, with its window, or "mentions".
        """
        return self._store.reader.graph(self._scope, as_of, known_at)

    def recall(
        self,
        query: str,
        *,
        k: int = 10,
        now: When | None = None,
        as_of: When | None = None,
        known_at: When | None = None,
        where: Mapping[str, Any] | None = None,
        previous: str | None = None,
        exclude: Collection[str] = (),
        also_read: Collection[str] = (),
    ) -> list[Hit]:
        """The `k` best hits, best first.

        Args:
            now: Anchors words like "last week" in the query. It filters nothing.
            where: Equality on `kind`, `role`, `speaker`, `session`, `source`, or keys of
                `metadata`. A list means any of its values.
            previous: The turn before the query, used when the query is a short follow-up.
            exclude: Ids of events to leave out, such as those already in the prompt.
            also_read: Further scopes to search, such as a shared handbook.
        """
        request = Request.checked(query, now, as_of, known_at, where, previous, exclude)
        return self._store.reader.recall(self._with(also_read), request, checks.positive(k, "k"))

    def context(
        self,
        query: str | None = None,
        *,
        budget: int = 1000,
        now: When | None = None,
        as_of: When | None = None,
        known_at: When | None = None,
        where: Mapping[str, Any] | None = None,
        previous: str | None = None,
        exclude: Collection[str] = (),
        also_read: Collection[str] = (),
    ) -> Context:
        """Cited text for a prompt, in at most `budget` tokens. The rest is as for `recall`.

        It is empty when nothing is relevant or pinned. With no query it is a briefing to open a
        conversation: pinned facts, then current ones.
        """
        request = Request.checked(
            query, now, as_of, known_at, where, previous, exclude, needs_query=False
        )
        budget = checks.positive(budget, "budget")
        return self._store.reader.context(self._with(also_read), request, budget)

    def get(self, id: str) -> Event | None:
        """The event behind an id or a citation, or None if this scope has no such event."""
        return self._store.journal(self._scope).get(checks.text(id, "id"))

    def events(
        self,
        *,
        kind: EventKind | None = None,
        session: str | None = None,
        key: str | None = None,
        current: bool = False,
        last: int | None = None,
    ) -> list[Event]:
        """This scope's events, oldest first.

        `current` leaves out replaced revisions, and `last` keeps only the newest so many. A `key`
        is looked up within `session`. Tombstones are listed only when `kind` asks for them.
        """
        return self._store.journal(self._scope).events(kind, session, key, current, last)

    def forget(self, id: str) -> int:
        """Erase an event with its revisions and all that came from it. Return how many events."""
        return self._store.eraser(self._scope).event(checks.text(id, "id"))

    def forget_session(self, session: str) -> int:
        """Erase a session. Return the number of events erased."""
        return self._store.eraser(self._scope).session(checks.name(session, "session"))

    def forget_document(self, source: str) -> int:
        """Erase every version of a document. Return the number of events erased."""
        return self._store.eraser(self._scope).document(self._writer.source(source))

    def forget_scope(self) -> int:
        """Erase this scope and its name. Return the number of events erased."""
        return self._store.eraser(self._scope).scope()

    def flush(self) -> None:
        """Wait until all that has been written to the store is encoded and distilled."""
        self._store.flush()

    def verify(self) -> Verification:
        """Check the hash chain of this scope, or of every scope for the store's own Memory."""
        return self._store.verify(self._only_scope)

    def export(self, path: str | os.PathLike[str]) -> int:
        """Write this scope, or every scope for the store's own Memory, as JSON Lines.

        It is safe beside writers. Return the number of events written.
        """
        return self._store.export(self._only_scope, path)

    def restore(self, path: str | os.PathLike[str]) -> int:
        """Add an export's events, exactly as they were. Return the number that were new."""
        return self._store.restore(self._only_scope, path)

    def rebuild(self) -> None:
        """Make the store's indexes anew from the log, reusing the encoder's output."""
        self._store.rebuild()

    def compact(self) -> None:
        """Give back free space, and destroy the vector bytes that Chroma keeps after a forget."""
        self._store.compact()

    def stats(self) -> Stats:
        """Count what this scope holds."""
        return self._store.stats(self._scope)

    def close(self) -> None:
        """Release the store without waiting for the encoder. On a scoped view, do nothing."""
        if not self._is_view:
            self._store.close()

    aadd = _in_thread(add)
    aadd_messages = _in_thread(add_messages)
    aadd_document = _in_thread(add_document)
    aadd_item = _in_thread(add_item)
    aset_fact = _in_thread(set_fact)
    aadd_fact = _in_thread(add_fact)
    aend_fact = _in_thread(end_fact)
    afacts = _in_thread(facts)
    ahistory = _in_thread(history)
    arecall = _in_thread(recall)
    acontext = _in_thread(context)
    aget = _in_thread(get)
    aevents = _in_thread(events)
    aforget = _in_thread(forget)
    aforget_session = _in_thread(forget_session)
    aforget_document = _in_thread(forget_document)
    aforget_scope = _in_thread(forget_scope)
    aflush = _in_thread(flush)
    averify = _in_thread(verify)
    arebuild = _in_thread(rebuild)
    aclose = _in_thread(close)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    def __deepcopy__(self, _: object) -> Self:
        # Frameworks copy the objects that hold a Memory; the copy must reach the same store.
        return self

    def __repr__(self) -> str:
        return f"Memory({self._store.label!r}, scope={self._scope!r})"

    @property
    def _writer(self) -> "Writer":
        return self._store.writer(self._scope)

    @property
    def _only_scope(self) -> str | None:
        """None for the store's own Memory: the one opened directly, on the default scope."""
        return self._scope if self._is_view or self._scope != "default" else None

    def _with(self, also_read: Collection[str]) -> list[str]:
        return list(dict.fromkeys([self._scope, *checks.names(also_read, "also_read")]))
