"""Memory: the one object that callers hold."""

import copy
import os
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, Self, get_args

from everwhen.index.embedding.embedders import DEFAULT_EMBEDDER, EmbedderLike
from everwhen.model import checks, limits
from everwhen.model.errors import InvalidArgumentError
from everwhen.model.events import Event, EventKind
from everwhen.model.results import (
    Context,
    Fact,
    Forgotten,
    Hit,
    ImportReport,
    Plan,
    Session,
    Statement,
    StatementKind,
    Stats,
    Verification,
    Withheld,
)
from everwhen.model.times import Clock, When, to_micros
from everwhen.process.telemetry import observed
from everwhen.process.threads import reading, writing

if TYPE_CHECKING:
    import networkx

    from everwhen.amending import Amender
    from everwhen.ingest.writer import Writer
    from everwhen.reading.llm.distiller import Distiller, ModelLike
    from everwhen.recall.query.request import Request

_STANDING_SHARE = 0.4


class Memory:
    """Long-term memory for one scope of a store. Threads and processes may share a store.

    Args:
        location: A folder, made if it is missing, or a `postgresql://` URL.
        scope: The user, team or project that reads and writes belong to.
        embedder: An `Embedder`, a LangChain or LlamaIndex embedding object, or a function from
            texts to vectors. The default is a `LocalEmbedder`. None runs on words alone.
        encode: "people" leaves long assistant and tool messages to the word index; "all" doesn't.
        extract: How statements are read: by the "model" that ships with everwhen, which is what
            "auto" does, or by a few "rules" alone, which answer at once and read far less.
        timezone: An IANA name. Days are counted and shown in it, and a time with no zone is read
            in it. Without it, each time counts in its own offset, and no offset means UTC.
        redact: Whether secrets are removed before they reach the log, or further patterns to
            remove beside the built-in ones.
        distiller: A LangChain chat model, a LlamaIndex LLM or a function from prompt to reply,
            which then reads conversations in the background and outranks the local reader. Wrap it
            in a `Distiller` to give it options.
        count_tokens: Measures text for `context`.
        weights: Replaces the weights of the ranking signals that it names; "*" names all
            the fitted ones.
        chroma_url: A Chroma server for the vectors, such as "http://localhost:8000".

    Times are datetimes, dates or ISO strings. `as_of` asks what was true at a time, and `known_at`
    what the memory had been told by then. From a write's `expires` on, it is erased.
    """

    def __init__(
        self,
        location: str | os.PathLike[str],
        *,
        scope: str = "default",
        embedder: EmbedderLike | None = DEFAULT_EMBEDDER,
        encode: Literal["people", "all"] = "people",
        redact: bool | Sequence[str | re.Pattern[str]] = True,
        distiller: "Distiller | ModelLike | None" = None,
        count_tokens: Callable[[str], int] | None = None,
        weights: Mapping[str, float] | None = None,
        chroma_url: str | None = None,
        extract: Literal["auto", "model", "rules"] = "auto",
        timezone: str | None = None,
    ) -> None:
        from everwhen.store import Store  # The engine loads with the first Memory, not on import.

        self._scope = checks.scope_name(scope)
        self._is_view = False
        self._clock = Clock.named(timezone)
        self._store = Store(
            location,
            embedder=embedder,
            encode=encode,
            extract=extract,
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

    @property
    def timezone(self) -> str | None:
        """The name of the zone in which days are counted, if one was given."""
        return str(self._clock.zone) if self._clock.zone else None

    def scoped(self, name: str, *, timezone: str | None = None) -> Self:
        """Another scope of the store, in this zone or another. It is cheap and needs no closing."""
        view = copy.copy(self)
        view._clock = self._clock if timezone is None else Clock.named(timezone)
        view._scope, view._is_view = checks.scope_name(name), True
        return view

    def scopes(self) -> list[str]:
        """The names of the store's scopes, sorted."""
        return sorted(scope.name for scope in self._store.log.scopes() if scope.name is not None)

    @observed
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
        expires: When | None = None,
    ) -> Event:
        """Remember one message, durably.

        Within a session, the same `key` with the same content is stored once, and with other
        content is a revision. A forgotten key stays forgotten: the result is then a tombstone.
        """
        return self._writer.add(text, role, speaker, session, at, key, metadata, expires)

    @observed
    def add_messages(
        self,
        messages: Iterable[object],
        *,
        session: str | None = None,
        at: When | None = None,
        expires: When | None = None,
    ) -> list[Event]:
        """Remember messages in one transaction.

        Each is a dict or an object of OpenAI, Anthropic, Gemini, LangChain or LlamaIndex. A dict
        has `role`, and may have `content`, `name`, `tool_calls`, `tool_call_id`, `id` (its key),
        `at` and `metadata`. A tool's result becomes a message of its own, whatever role it came
        under. Blank and forgotten ones are left out of the result.
        """
        return self._writer.add_messages(messages, session=session, at=at, expires=expires)

    @observed
    def add_document(
        self,
        text: str,
        *,
        source: str,
        at: When | None = None,
        metadata: Mapping[str, Any] | None = None,
        expires: When | None = None,
    ) -> Event:
        """Remember a document, cited by line range. The same `source` again is a new version."""
        return self._writer.add_document(
            text, source=source, at=at, metadata=metadata, expires=expires
        )

    def add_item(
        self,
        key: str,
        value: Mapping[str, Any],
        *,
        session: str | None = None,
        text: str | None = None,
        expires: When | None = None,
    ) -> Event:
        """Keep a JSON object under a key, exactly as given and unredacted.

        `events(kind="item", current=True)` reads items. `recall` finds one by its `text`, and
        only when `where` asks for the kind "item".
        """
        return self._writer.add_item(key, value, session, text, expires)

    def redact(self, text: str) -> str:
        """The text as it would be stored: with its secrets removed, if this memory redacts."""
        return self._store.cleaner.text(checks.string(text, "text"))

    @observed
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
            writer_of=lambda scope: self._store.writer(scope, self._clock),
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
        expires: When | None = None,
    ) -> Event:
        """State the one value of a predicate, which closes the window of the value before it.

        A pinned fact is in every context while it holds.
        """
        return self._writer.state(
            "set", subject, predicate, value, valid_from, valid_to, pinned, expires
        )

    def add_fact(
        self,
        subject: str,
        predicate: str,
        value: str,
        *,
        valid_from: When | None = None,
        valid_to: When | None = None,
        pinned: bool = False,
        expires: When | None = None,
    ) -> Event:
        """State one of several values that hold at once, such as a like or a dependency."""
        return self._writer.state(
            "add", subject, predicate, value, valid_from, valid_to, pinned, expires
        )

    def add_instruction(
        self, text: str, *, at: When | None = None, expires: When | None = None
    ) -> Event:
        """State a standing instruction. It is the user's fact `instruction`, and ends like one."""
        return self.add_fact(
            "user", "instruction", checks.text(text, "text"), valid_from=at, expires=expires
        )

    def retract(self, fact_id: str) -> Event:
        """Say that a statement was never true: a fact, an instruction, a plan or a quotation.

        Its message stays, and what it replaced holds again.
        """
        return self._amender.retract(fact_id)

    def end(self, id: str, *, at: When | None = None) -> Event:
        """Say that a statement was true and is over, now or since `at`. Its message stays."""
        return self._amender.end(id, at)

    def correct(self, id: str, value: str) -> Event:
        """Retract a statement, and put the right value in its place and time.

        For a plan or a quotation, `value` is the whole sentence as it should have been said.
        """
        return self._amender.correct(id, checks.text(value, "value"))

    def withhold(self, id: str, *, unless_asked: bool = False) -> Event:
        """Keep a statement or a message, and the replies that repeat it, out of every answer.

        Nothing is erased. With `unless_asked`, a request that is about it still finds it.
        """
        return self._amender.withhold(checks.text(id, "id").strip(), bool(unless_asked))

    def withheld(self) -> list[Withheld]:
        """Each request to forget or not to mention something, in chat or by `withhold`."""
        return self._store.reader.withheld(self._scope)

    def release(self, id: str) -> Event:
        """Undo one of `withheld()`."""
        return self._amender.release(id)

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
        request = self._request(as_of=as_of, known_at=known_at)
        return self._store.reader.facts(self._scope, request, subject, predicate, holding=True)

    def history(
        self,
        subject: str | None = None,
        predicate: str | None = None,
        *,
        known_at: When | None = None,
    ) -> list[Fact]:
        """Every value that has held or will hold, oldest first."""
        request = self._request(known_at=known_at)
        return self._store.reader.facts(self._scope, request, subject, predicate, holding=False)

    def statements(
        self, *, kind: StatementKind | None = None, as_of: When | None = None
    ) -> list[Statement]:
        """All that a profile may draw on, oldest first, each with its status now or at `as_of`."""
        if kind is not None and kind not in get_args(StatementKind):
            kinds = ", ".join(get_args(StatementKind))
            raise InvalidArgumentError(f"kind must be one of {kinds}, not {kind!r:.80}.")
        return self._store.reader.statements(self._scope, self._request(as_of=as_of), kind)

    def graph(
        self, *, as_of: When | None = None, known_at: When | None = None
    ) -> "networkx.MultiDiGraph[str]":
        """Entities, the facts between them and the records that mention them. Yours to change.

        A node's `kind` is "entity" (named by itself) or "message" or "document" (named by its
        citation). An edge has a `predicate`: a fact's, with its window, or "mentions".
        """
        return self._store.reader.graph(self._scope, self._request(as_of=as_of, known_at=known_at))

    def sessions(self, *, last: int | None = None) -> list[Session]:
        """The conversations, oldest first. Without a session, half an hour's pause ends one."""
        first = 0 if last is None else -checks.positive(last, "last")
        return self._store.reader.sessions(self._scope, self._request())[first:]

    def upcoming(self, *, now: When | None = None, until: When | None = None) -> list[Plan]:
        """The plans mentioned in chat that are still to come, soonest first."""
        end = None if until is None else self._clock.moment(until, "until")
        return self._store.reader.upcoming(self._scope, self._request(now=now), end)

    @observed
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
            where: Tests on `kind`, `role`, `speaker`, `session`, `source`, `at`, or keys of
                `metadata`: a value, a list of which any will do, or a dict of `$eq`, `$ne`,
                `$in`, `$gt`, `$gte`, `$lt` and `$lte`.
            previous: The turn before the query, used when the query is a short follow-up.
            exclude: Ids of events to leave out, such as those already in the prompt.
            also_read: Further scopes to search, such as a shared handbook.
        """
        query = checks.text(query, "query", limits.QUERY_CHARACTERS)
        request = self._request(query, now, as_of, known_at, where, previous, exclude)
        return self._store.reader.recall(self._with(also_read), request, checks.positive(k, "k"))

    @observed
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
        profile: bool | float = False,
        gate: bool = True,
        explain: bool = False,
    ) -> Context:
        """Cited text for a prompt, in at most `budget` tokens. The rest is as for `recall`.

        It is empty for small talk and general knowledge, unless something is pinned. With no query
        it is the standing part alone.

        Args:
            profile: Adds the standing part, in at most 40% of the budget or the share given here.
            gate: False fills the budget whatever is asked.
            explain: Has the result say why each line is there, and each other is not.
        """
        from everwhen.context.composer import Options

        request = self._request(query, now, as_of, known_at, where, previous, exclude)
        share = _STANDING_SHARE if profile is True else checks.share(profile, "profile")
        options = Options(checks.positive(budget, "budget"), share, bool(gate), bool(explain))
        return self._store.reader.context(self._with(also_read), request, options)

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
        is looked up within `session`. Tombstones are listed only when `kind` asks for them;
        with a `key`, there is one if that key was forgotten.
        """
        return self._store.journal(self._scope).events(kind, session, key, current, last)

    @observed
    def forget(self, id: str, *, replies: bool = True) -> Forgotten:
        """Erase an event with its revisions and all that came from it. Return how many events.

        The `replies` that repeat a person's message go too. The result, an int, also cites those,
        and the other messages that still say the same.
        """
        return self._amender.forget(checks.text(id, "id"), bool(replies))

    @observed
    def forget_withheld(self, id: str) -> int:
        """Erase all that one of `withheld()` hides. Return the number of events erased."""
        return self._amender.forget_withheld(id)

    @observed
    def forget_session(self, session: str) -> int:
        """Erase a session. Return the number of events erased."""
        return self._store.eraser(self._scope).session(checks.name(session, "session"))

    @observed
    def forget_document(self, source: str) -> int:
        """Erase every version of a document. Return the number of events erased."""
        return self._store.eraser(self._scope).document(self._writer.source(source))

    @observed
    def forget_before(self, at: When) -> int:
        """Erase the messages dated before `at`, and what came from them. Return how many events.

        A message stays while it books a plan that is still to come. What an erased message ended
        stays ended.
        """
        moment = self._clock.moment("" if at is None else at, "at")
        return self._store.eraser(self._scope).before(to_micros(moment))

    @observed
    def forget_scope(self) -> int:
        """Erase this scope and its name. Return the number of events erased."""
        return self._store.eraser(self._scope).scope()

    @observed
    def merge(self, scope: str) -> int:
        """Move another scope's events into this one, and erase that scope. Return how many moved.

        Events keep their ids, times, retractions and expiries. It is all or nothing, and a scope
        that does not exist gives 0, so it is safe to call again. Where both scopes have one key or
        source with different content, the moved one's gets " (merged)" added.
        """
        return self._store.merge(checks.scope_name(scope), self._scope)

    def flush(self) -> None:
        """Wait until all that has been written to the store is encoded, read and distilled.

        Forgotten vectors have then left Chroma's files too, unless those are on a server.
        Raise `DistillerError` if the distiller fails. All the rest is done by then.
        """
        self._store.flush()

    def verify(self) -> Verification:
        """Check the hash chain of this scope, or of every scope for the store's own Memory."""
        return self._store.verify(self._only_scope)

    def export(self, path: str | os.PathLike[str], *, all_scopes: bool = False) -> int:
        """Write this scope, or with `all_scopes` the whole store, as JSON Lines.

        It is safe beside writers. Return the number of events written. In a store that has other
        scopes, the store's own Memory refuses to guess which is meant.
        """
        if all_scopes:
            return self._store.export(None, path)
        if self._only_scope is None and any(name != self._scope for name in self.scopes()):
            raise InvalidArgumentError(
                "This store has other scopes than the default one, so say which to export: "
                "memory.scoped(name).export(path) writes one, and export(path, all_scopes=True) "
                "writes every user's data."
            )
        return self._store.export(self._scope, path)

    def restore(self, path: str | os.PathLike[str]) -> int:
        """Add an export's events, exactly as they were. Return the number that were new."""
        return self._store.restore(self._only_scope, path)

    def rebuild(self) -> None:
        """Make the store's indexes anew from the log, reusing the encoder's output."""
        self._store.rebuild()

    def compact(self) -> None:
        """Give back free space, by rewriting the store without what was erased."""
        self._store.compact()

    def stats(self) -> Stats:
        """Count what this scope holds."""
        return self._store.stats(self._scope)

    def close(self) -> None:
        """Release the store without waiting for the encoder. On a scoped view, do nothing."""
        if not self._is_view:
            self._store.close()

    aadd = writing(add)
    aadd_messages = writing(add_messages)
    aadd_document = writing(add_document)
    aadd_item = writing(add_item)
    aset_fact = writing(set_fact)
    aadd_fact = writing(add_fact)
    aadd_instruction = writing(add_instruction)
    aretract = writing(retract)
    aend = writing(end)
    acorrect = writing(correct)
    awithhold = writing(withhold)
    awithheld = reading(withheld)
    arelease = writing(release)
    aend_fact = writing(end_fact)
    afacts = reading(facts)
    ahistory = reading(history)
    astatements = reading(statements)
    arecall = reading(recall)
    acontext = reading(context)
    asessions = reading(sessions)
    aupcoming = reading(upcoming)
    aget = reading(get)
    aevents = reading(events)
    aforget = writing(forget)
    aforget_withheld = writing(forget_withheld)
    aforget_session = writing(forget_session)
    aforget_document = writing(forget_document)
    aforget_before = writing(forget_before)
    aforget_scope = writing(forget_scope)
    amerge = writing(merge)
    aflush = writing(flush)
    averify = reading(verify)
    arebuild = writing(rebuild)
    aclose = writing(close)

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
        return self._store.writer(self._scope, self._clock)

    @property
    def _amender(self) -> "Amender":
        from everwhen.amending import Amender

        return Amender(self._store, self._scope, self._clock)

    @property
    def _only_scope(self) -> str | None:
        """None for the store's own Memory: the one opened directly, on the default scope."""
        return self._scope if self._is_view or self._scope != "default" else None

    def _request(self, *given: Any, **named: Any) -> "Request":
        from everwhen.recall.query.request import Request

        return Request.checked(self._clock, *given, **named)

    def _with(self, also_read: Collection[str]) -> list[str]:
        return list(dict.fromkeys([self._scope, *checks.names(also_read, "also_read")]))
