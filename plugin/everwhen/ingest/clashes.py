"""Settle what two merging scopes both use: an event's id, a key, or a document's source.

What the target holds already is not doubled. Anything else gets a name of its own, since under
the same one it would replace the target's, and be forgotten with it.
"""

import secrets
from collections.abc import Callable, Iterable
from itertools import count
from typing import NamedTuple

from everwhen.ingest.tool_results import unmarked
from everwhen.log import chain
from everwhen.log.chain import Payload, Row
from everwhen.log.event_log import ScopeRows
from everwhen.log.journal import current_document
from everwhen.log.merged_keys import MergedKeys
from everwhen.log.payloads import full_payload
from everwhen.model import limits

_NOT_CONTENT = dict.fromkeys(("at", "expires", "document", "text_of"))


class Arrival(NamedTuple):
    """An event of the scope that is leaving, with the payload that it is to have."""

    row: Row
    payload: Payload


def settle(arrivals: list[Arrival], target: ScopeRows) -> tuple[list[Arrival], dict[str, str]]:
    """The events to append, and the id in the target of each event that can't keep its own."""
    # Two scopes share events if one was restored from the other's export.
    taken = {row.id: row.recorded_at for row in target.with_ids([one.row.id for one in arrivals])}
    arrivals = [one for one in arrivals if taken.get(one.row.id) != one.row.recorded_at]
    new_ids = {row.id: chain.draft(row.kind, {}).id for row, _ in arrivals if row.id in taken}

    by_key: dict[bytes, list[Arrival]] = {}
    for one in arrivals:
        if one.row.key_tag is not None:
            by_key.setdefault(one.row.key_tag, []).append(one)
    documents = [one for one in by_key.values() if one[0].row.kind == "document"]
    keyed = [one for one in by_key.values() if one[0].row.kind != "document"]
    twins = _settle_keys(keyed, target) | _settle_sources(documents, target)
    return [one for one in arrivals if one.row.id not in twins], new_ids | twins


def _settle_keys(keyed: list[list[Arrival]], target: ScopeRows) -> dict[str, str]:
    """Rename the keys that clash, in place. Return the twins of the events that need no moving."""
    merged_keys = MergedKeys.of(target)

    def tag_of(one: Arrival, key: str) -> bytes:
        return chain.key_tag(target.scope.secret, one.row.kind, one.payload.get("session"), key)

    def is_forgotten(one: Arrival, key: str) -> bool:
        session = one.payload.get("session")
        return one.row.kind == "message" and merged_keys.erased_row(session, key) is not None

    def free_key(one: Arrival) -> str:
        def is_taken(key: str) -> bool:
            tag = tag_of(one, key)
            return tag in arriving or bool(target.latest([tag])) or is_forgotten(one, key)

        return _free_name(one.payload["key"], is_taken)

    tags = [tag_of(first, first.payload["key"]) for first, *_ in keyed]
    arriving, held = set(tags), target.latest(tags)
    twins: dict[str, str] = {}
    for tag, revisions in zip(tags, keyed, strict=True):
        first = revisions[0]
        if tag not in held and not is_forgotten(first, first.payload["key"]):
            continue
        if found := _twins(revisions, target, tag):
            twins |= found
            continue
        key = free_key(first)
        arriving.add(tag_of(first, key))
        for one in revisions:
            one.payload["key"] = key
    return twins


def _settle_sources(documents: list[list[Arrival]], target: ScopeRows) -> dict[str, str]:
    """The same for documents. A former source clashes too: it would hide the target's document."""
    twins: dict[str, str] = {}
    moving: list[Arrival] = []
    for versions in documents:
        held = current_document(target, versions[-1].payload["source"])
        if held and (found := _twins(versions, target, held.key_tag)):
            twins |= found
            continue
        identity = secrets.token_hex(8)
        moving += versions
        for one in versions:
            one.payload["document"] = identity

    sources = {one.payload["source"]: one.payload["source"] for one in moving}

    def is_taken(source: str) -> bool:
        return source in sources.values() or current_document(target, source) is not None

    for source in sources:
        if current_document(target, source):
            sources[source] = _free_name(source, is_taken)
    for one in moving:
        one.payload["source"] = sources[one.payload["source"]]
    return twins


def _twins(revisions: Iterable[Arrival], target: ScopeRows, tag: bytes | None) -> dict[str, str]:
    """The target's copy of each revision, if it has them all and keeps none for a shorter time."""
    live = (row for row in target.where(key_tag=tag) if row.payload is not None)
    copies = {}
    for row in live:
        payload = full_payload(target, row)
        copies[_content(payload), payload.get("expires")] = row.id
    twins = {}
    for row, payload in revisions:
        content = _content(payload)
        twin = copies.get((content, payload.get("expires"))) or copies.get((content, None))
        if twin is None:
            return {}
        twins[row.id] = twin
    return twins


def _content(payload: Payload) -> bytes:
    return chain.encode_payload(dict(sorted((unmarked(payload) | _NOT_CONTENT).items())))


def _free_name(name: str, is_taken: Callable[[str], bool]) -> str:
    endings = (" (merged)" if number == 1 else f" (merged {number})" for number in count(1))
    names = (name[: limits.NAME_CHARACTERS - len(ending)] + ending for ending in endings)
    return next(one for one in names if not is_taken(one))
