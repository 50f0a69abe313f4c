"""A LangGraph store whose items are events in the log."""

import asyncio
import copy
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from functools import lru_cache
from itertools import chain, islice, takewhile
from typing import Any

from langgraph.store.base import (
    BaseStore,
    GetOp,
    Item,
    ListNamespacesOp,
    Op,
    PutOp,
    Result,
    SearchItem,
    SearchOp,
    TTLConfig,
    get_text_at_path,
    validate_op_namespace,
)

from everwhen import Event, InvalidArgumentError, Memory
from everwhen_langchain.arguments import checked_count, checked_memory
from everwhen_langchain.catalog import Catalog, Entry, Namespace, namespace_of, session_of
from everwhen_langchain.expiry import checked_ttl_config, expiry, is_due, renew
from everwhen_langchain.filters import check_filter, value_matches
from everwhen_langchain.runs import Run, RunScope

_CATALOGS = 128
_FIRST_REVISIONS = 10_000
# So many are ranked whatever the page, so that neither a filter nor a page changes their order.
_RANKED = 200


class EverwhenStore(BaseStore):
    """A durable `BaseStore` with ranked search. Values are JSON, and come back unredacted.

    Args:
        memory: The items live in its scope, unless `scope_from` is given.
        scope_from: Maps a namespace, or the prefix of a search, to the name of a user's scope.
            No search then spans users, and `forget_scope()` covers that user's items.
        ttl: LangGraph's `default_ttl`, in minutes, and `refresh_on_read`.
        scope_key: The field by which a run names its user. Such a run can't use the default scope,
            where erasing that user would miss their items. None lets every run share it.
    """

    supports_ttl = True

    def __init__(
        self,
        memory: Memory,
        *,
        scope_from: Callable[[Namespace], str | None] | None = None,
        ttl: TTLConfig | None = None,
        scope_key: str | None = "user_id",
    ) -> None:
        if scope_from is not None and not callable(scope_from):
            raise InvalidArgumentError(
                "scope_from must be a function from a namespace to a scope's name, such as "
                f"lambda namespace: namespace[1], not {scope_from!r:.80}."
            )
        self._memory = checked_memory(memory)
        self._scope_from = scope_from
        self._run_scope = RunScope(memory, scope_key)
        self.ttl_config = checked_ttl_config(ttl)
        self._catalog_of: Callable[[str], Catalog] = lru_cache(_CATALOGS)(lambda scope: Catalog())
        self._first_of: Callable[[str, str, str], dict[str, datetime]] = lru_cache(
            _FIRST_REVISIONS
        )(lambda scope, session, key: {})

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        """Run the operations in order. Each write is durable by itself."""
        checked = [(self._memory_for(_checked_namespace(op)), op) for op in ops]
        return [self._run(memory, op) for memory, op in checked]

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        """As `batch`, off the event loop."""
        return await asyncio.to_thread(self.batch, list(ops))

    def _run(self, memory: Memory, op: Op) -> Result:
        if isinstance(op, GetOp):
            return self._get(memory, op)
        if isinstance(op, SearchOp):
            return self._search(memory, op)
        if isinstance(op, ListNamespacesOp):
            with self._catalog(memory) as catalog:
                found = catalog.namespaces(op.match_conditions or (), op.max_depth)
                return list(islice(found, op.offset, op.offset + op.limit))
        session = session_of(op.namespace)
        if op.value is not None:
            text, expires = _searchable_text(op), expiry(op.ttl)
            memory.add_item(op.key, op.value, session=session, text=text, expires=expires)
        else:
            for event in memory.events(kind="item", session=session, key=op.key, last=1):
                memory.forget(event.id)
        return None

    def _get(self, memory: Memory, op: GetOp) -> Item | None:
        session = session_of(op.namespace)
        revisions = memory.events(kind="item", session=session, key=op.key, last=2)
        if not revisions:
            return None
        created_at = revisions[0].recorded_at
        if len(revisions) > 1:
            created_at = self._created_at(memory, session, op.key) or created_at
        if op.refresh_ttl and is_due(revisions[-1]):
            renew(memory, revisions[-1])
        return Item(**_fields(revisions[-1], created_at))

    def _created_at(self, memory: Memory, session: str, key: str) -> datetime | None:
        """A key's revisions are read once. After that, it is enough that the first exists."""
        known = self._first_of(memory.scope, session, key)
        for event_id, created_at in known.copy().items():
            if memory.get(event_id):
                return created_at
            known.pop(event_id, None)
        for first in memory.events(kind="item", session=session, key=key)[:1]:
            return known.setdefault(first.id, first.recorded_at)
        return None

    def _search(self, memory: Memory, op: SearchOp) -> list[SearchItem]:
        prefix = tuple(op.namespace_prefix)
        with self._catalog(memory) as catalog:
            scores = _ranked(memory, catalog, op) if op.query and op.query.strip() else {}
            rest = (one for one in catalog.under(prefix) if one not in scores and _passes(one, op))
            page = [
                (entry.latest, entry.created_at, scores.get(entry))
                for entry in islice(chain(scores, rest), op.offset, op.offset + op.limit)
            ]
        for event, _, _ in page:
            if op.refresh_ttl and is_due(event):
                renew(memory, event)
        return [
            SearchItem(**_fields(event, created), score=score) for event, created, score in page
        ]

    @contextmanager
    def _catalog(self, memory: Memory) -> Iterator[Catalog]:
        catalog = self._catalog_of(memory.scope)
        with catalog.lock:
            catalog.catch_up(memory)
            yield catalog

    def _memory_for(self, namespace: Namespace) -> Memory:
        if self._scope_from is None:
            if self._memory.scope == "default" and self._run_scope.is_named_by(Run()):
                raise InvalidArgumentError(
                    "This run names a user, and the store would keep their items in the default "
                    "scope, which forget_scope() on that user does not erase. Pass scope_from, "
                    "such as lambda namespace: namespace[1], or scope_key=None to share one scope."
                )
            return self._memory
        try:
            name = self._scope_from(namespace)
        except LookupError:
            name = None
        if name is None:
            raise InvalidArgumentError(
                f"scope_from finds no scope in {namespace!r}, and no operation spans scopes. "
                "Give a namespace or prefix that is long enough to name one."
            )
        return self._memory.scoped(name)


def _checked_namespace(op: Op) -> Namespace:
    """Refuse a bad operation, and return the labels that all its items start with."""
    validate_op_namespace(op)
    if isinstance(op, PutOp):
        expiry(op.ttl)
    if isinstance(op, GetOp | PutOp):
        return tuple(op.namespace)
    if not isinstance(op, SearchOp | ListNamespacesOp):
        raise InvalidArgumentError(f"{op!r:.80} is not one of LangGraph's store operations.")
    checked_count(op.limit, "limit", least=0)
    checked_count(op.offset, "offset", least=0)
    if isinstance(op, SearchOp):
        check_filter(op.filter or {})
        return tuple(op.namespace_prefix)
    if op.max_depth is not None:
        checked_count(op.max_depth, "max_depth", least=0)
    prefixes = (each.path for each in op.match_conditions or () if each.match_type == "prefix")
    return tuple(takewhile(lambda label: label != "*", next(prefixes, ())))


def _ranked(memory: Memory, catalog: Catalog, op: SearchOp) -> dict[Entry, float]:
    """The items that match the query and pass the filter, best first: enough to fill the page."""
    prefix, count = tuple(op.namespace_prefix), _RANKED
    if next(catalog.under(prefix), None) is None:
        return {}
    sessions = catalog.sessions(prefix)
    where = {"kind": "item"} if sessions is None else {"kind": "item", "session": sessions}
    scores: dict[Entry, float] = {}
    while True:
        hits = memory.recall(op.query or "", k=count, where=where)
        for hit in hits:
            if (entry := catalog.find(prefix, hit.event_id)) and _passes(entry, op):
                scores.setdefault(entry, hit.score)
        if len(hits) < count or len(scores) >= op.offset + op.limit:
            return scores
        count *= 8


def _passes(entry: Entry, op: SearchOp) -> bool:
    return value_matches(entry.latest.data["value"], op.filter or {})


def _fields(latest: Event, created_at: datetime) -> dict[str, Any]:
    return {
        "namespace": namespace_of(latest),
        "key": latest.key,
        "value": copy.deepcopy(latest.data["value"]),
        "created_at": created_at,
        "updated_at": latest.recorded_at,
    }


def _searchable_text(op: PutOp) -> str | None:
    if op.index is False:
        return None
    if op.index is None or "$" in op.index:
        lines = list(_lines(op.value))
    else:
        lines = [text for path in op.index for text in get_text_at_path(op.value, path)]
    return "\n".join(lines).strip() or None


def _lines(value: object, label: str = "") -> Iterator[str]:
    """A "field: value" line for each leaf. In JSON, an escape would fuse with the next word."""
    if isinstance(value, Mapping):
        for field, inner in value.items():
            yield from _lines(inner, f"{label} {field}".strip())
    elif isinstance(value, list | tuple):
        for inner in value:
            yield from _lines(inner, label)
    elif value is not None:
        yield f"{label}: {value}"
