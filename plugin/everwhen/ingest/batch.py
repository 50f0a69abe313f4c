"""Append messages or items, each unless its key has that content, holding the lock only briefly."""

from collections.abc import Sequence
from contextlib import suppress

from everwhen.ingest.tool_results import unmarked
from everwhen.log import chain
from everwhen.log.chain import Payload, Row, Scope, Tags
from everwhen.log.event_log import EventLog, IdTakenError, ScopeRows, new_origin
from everwhen.log.merged_keys import MergedKeys, tombstone_tag
from everwhen.log.payloads import read_payload, to_event, to_tombstone
from everwhen.model.events import Event
from everwhen.process.threads import politely

_LARGE = 100  # From so many, looking the scope's secret up first is worth a round trip.


def append_once(
    log: EventLog, name: str, kind: str, payloads: Sequence[Payload]
) -> tuple[list[Event], int, Scope]:
    """The event for each payload, how many of them are new, and the scope afterwards."""
    while True:
        with suppress(IdTakenError):
            return _append(log, name, kind, payloads)


def _append(
    log: EventLog, name: str, kind: str, payloads: Sequence[Payload]
) -> tuple[list[Event], int, Scope]:
    drafts, origin, secret = (
        [chain.draft(kind, one) for one in politely(payloads)],
        new_origin(),
        b"",
    )
    tags: list[Tags] = []
    if len(payloads) >= _LARGE:
        secret = scope.secret if (scope := log.scope(name)) else origin[1]
        tags = [chain.tags(secret, kind, one) for one in politely(payloads)]
    with log.write(name, origin) as transaction:
        if transaction.scope.secret != secret:
            tags = [chain.tags(transaction.scope.secret, kind, one) for one in payloads]
        keyed = {key: one for one, (_, key) in zip(payloads, tags, strict=True) if key}
        stored = _latest_rows(transaction, kind, keyed)
        # What stands for each payload: a stored row, or the number of a payload that is appended.
        latest: dict[bytes | None, Row | int] = {**stored}
        standing: list[Row | int] = []
        for number, (payload, (_, key)) in enumerate(zip(payloads, tags, strict=True)):
            before = latest.get(key) if key else None
            if before is None or _is_revised(before, payload, payloads, kind):
                before = latest[key] = number
            standing.append(before)
        new = [number for number, one in enumerate(standing) if one == number]
        rows = dict(
            zip(new, transaction.append_all([(drafts[n], tags[n]) for n in new]), strict=True)
        )
    events = [
        to_event(rows[one], payloads[one]) if isinstance(one, int) else _stored(one)
        for one in politely(standing)
    ]
    return events, len(new), transaction.scope


def _latest_rows(
    rows: ScopeRows, kind: str, keyed: dict[bytes, Payload]
) -> dict[bytes | None, Row]:
    """The newest row of each key. One that a merged scope had forgotten has an erased row."""
    if kind != "message" or not keyed:
        return rows.latest([*keyed])
    merged_tag = tombstone_tag(rows.scope.secret)
    latest = rows.latest([*keyed, merged_tag])
    merged = MergedKeys(latest.pop(merged_tag, None))
    for tag, payload in keyed.items():
        if tag not in latest and (row := merged.erased_row(payload.get("session"), payload["key"])):
            latest[tag] = row
    return latest


def _is_revised(
    before: Row | int, payload: Payload, payloads: Sequence[Payload], kind: str
) -> bool:
    """A key that was forgotten stays forgotten."""
    earlier = payloads[before] if isinstance(before, int) else read_payload(before)
    return bool(earlier) and _content(earlier, kind) != _content(payload, kind)


def _content(payload: Payload, kind: str) -> object:
    """A retry has another time but the same content. In an item, even 1 and True differ."""
    timeless = unmarked(payload) | {"at": None}
    return chain.encode_payload(timeless) if kind == "item" else timeless | {"expires": None}


def _stored(row: Row) -> Event:
    return to_tombstone(row) if row.payload is None else to_event(row, read_payload(row))
