"""A LangGraph store whose items are events in the log."""

import asyncio
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import takewhile
from typing import Any, NamedTuple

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
    get_text_at_path,
    validate_op_namespace,
)

from everwhen import Event, InvalidArgumentError, Memory
from everwhen_langchain.arguments import checked_count, checked_memory
from everwhen_langchain.filters import namespace_matches, value_matches

Namespace = tuple[str, ...]

# An item's session is this root and its labels, joined by dots, which no label may hold. The
# root keeps a namespace apart from a chat thread of the same name.
_ROOT = "langgraph"


class _Stored(NamedTuple):
    first: Event
    latest: Event

    def fields(self) -> dict[str, Any]:
        return {
            "namespace": _namespace(self.latest),
            "key": self.latest.key,
            "value": self.latest.data["value"],
            "created_at": self.first.recorded_at,
            "updated_at": self.latest.recorded_at,
        }


class EverwhenStore(BaseStore):
    """A durable `BaseStore` with ranked search. Values are JSON, and come back unredacted.

    Args:
        memory: The items live in its scope, unless `scope_from` is given.
        scope_from: Maps a namespace, or the prefix of a search, to the name of a user's scope.
            No search then spans users, and `forget_scope()` covers that user's items.
    """

    def __init__(
        self, memory: Memory, *, scope_from: Callable[[Namespace], str | None] | None = None
    ) -> None:
        if scope_from is not None and not callable(scope_from):
            raise InvalidArgumentError(
                "scope_from must be a function from a namespace to a scope's name, such as "
                f"lambda namespace: namespace[1], not {scope_from!r:.80}."
            )
        self._memory = checked_memory(memory)
        self._scope_from = scope_from

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        """Run the operations in order. Each write is durable by itself."""
        checked = [(self._memory_for(_checked_namespace(op)), op) for op in ops]
        return [_run(memory, op) for memory, op in checked]

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        """As `batch`, off the event loop."""
        return await asyncio.to_thread(self.batch, list(ops))

    def _memory_for(self, namespace: Namespace) -> Memory:
        if self._scope_from is None:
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
    if isinstance(op, PutOp) and op.ttl is not None:
        raise InvalidArgumentError("EverwhenStore's items don't expire. Pass ttl=None.")
    if isinstance(op, GetOp | PutOp):
        return tuple(op.namespace)
    if not isinstance(op, SearchOp | ListNamespacesOp):
        raise InvalidArgumentError(f"{op!r:.80} is not one of LangGraph's store operations.")
    checked_count(op.limit, "limit", least=0)
    checked_count(op.offset, "offset", least=0)
    if isinstance(op, SearchOp):
        return tuple(op.namespace_prefix)
    prefixes = (each.path for each in op.match_conditions or () if each.match_type == "prefix")
    return tuple(takewhile(lambda label: label != "*", next(prefixes, ())))


def _run(memory: Memory, op: Op) -> Result:
    if isinstance(op, SearchOp):
        return _search(memory, op)
    if isinstance(op, ListNamespacesOp):
        return _list_namespaces(memory, op)
    session = _session(op.namespace)
    if isinstance(op, PutOp) and op.value is not None:
        memory.add_item(op.key, op.value, session=session, text=_searchable_text(op))
        return None
    # LangGraph allows an empty key, which `events` can't look up.
    events = memory.events(kind="item", session=session, key=op.key or None)
    revisions = [event for event in events if event.key == op.key]
    if revisions and isinstance(op, GetOp):
        return Item(**_Stored(revisions[0], revisions[-1]).fields())
    if revisions:
        memory.forget(revisions[-1].id)
    return None


def _search(memory: Memory, op: SearchOp) -> list[SearchItem]:
    under = _stored_under(memory, tuple(op.namespace_prefix))
    found = [each for each in under if value_matches(each.latest.data["value"], op.filter or {})]
    scores: dict[str, float] = {}
    if found and op.query and op.query.strip():
        where = {"kind": "item", "session": list({each.latest.session for each in found})}
        # Everything is ranked, so that neither the filter nor the page changes the order.
        for hit in memory.recall(op.query, k=len(under), where=where):
            scores.setdefault(hit.event_id, hit.score)
        places = {event_id: place for place, event_id in enumerate(scores)}
        found.sort(key=lambda each: places.get(each.latest.id, len(places)))
    page = found[op.offset : op.offset + op.limit]
    return [SearchItem(**each.fields(), score=scores.get(each.latest.id)) for each in page]


def _list_namespaces(memory: Memory, op: ListNamespacesOp) -> list[Namespace]:
    namespaces = {
        namespace[: op.max_depth]
        for namespace in {_namespace(each.latest) for each in _stored_under(memory, ())}
        if all(namespace_matches(namespace, condition) for condition in op.match_conditions or ())
    }
    return sorted(namespaces)[op.offset : op.offset + op.limit]


def _stored_under(memory: Memory, prefix: Namespace) -> list[_Stored]:
    """The items under a prefix, in the order of their first put."""
    start = _session(prefix) + "."
    stored: dict[tuple[str | None, str | None], _Stored] = {}
    for event in memory.events(kind="item"):
        if f"{event.session}.".startswith(start):
            before = stored.get((event.session, event.key))
            stored[event.session, event.key] = _Stored(before.first if before else event, event)
    return list(stored.values())


def _session(namespace: Namespace) -> str:
    return ".".join((_ROOT, *namespace))


def _namespace(event: Event) -> Namespace:
    return tuple((event.session or "").split(".")[1:])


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
