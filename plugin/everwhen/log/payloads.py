"""Decode stored rows into the events that callers see."""

import json
from collections.abc import Iterable
from datetime import UTC, datetime

from everwhen.log.chain import Payload, Row
from everwhen.log.event_log import ScopeRows
from everwhen.model.errors import StoreError
from everwhen.model.events import Event
from everwhen.model.times import to_datetime

_FIELDS = ("text", "role", "speaker", "session", "key", "source", "metadata", "expires")
_INTERNAL = frozenset((*_FIELDS, "at", "document", "text_of", "forgotten_keys"))


def read_payload(row: Row) -> Payload:
    """The payload of a row; empty if it was erased."""
    if row.payload is None:
        return {}
    try:
        payload: Payload = json.loads(row.payload)
        return payload
    except ValueError as error:
        raise damaged(row) from error


def damaged(row: Row) -> StoreError:
    """The error for a row that can't be decoded."""
    return StoreError(
        f"Event {row.id} in the log is damaged. Run verify(), and restore from an export."
    )


def decode(rows: ScopeRows, found: Iterable[Row], *, local: bool = False) -> list[Event]:
    """The events of the rows that have not been erased. `local` keeps the offset of their `at`."""
    live = (row for row in found if row.payload is not None)
    return [to_event(row, full_payload(rows, row), local) for row in live]


def full_payload(rows: ScopeRows, row: Row) -> Payload:
    """A payload with its text, which a renamed document borrows from an earlier version."""
    payload = read_payload(row)
    if "text_of" in payload:
        [earlier] = rows.at([payload["text_of"]])
        payload["text"] = read_payload(earlier).get("text", "")
    return payload


def to_event(row: Row, payload: Payload, local: bool = False) -> Event:
    """The event that a row and its payload stand for."""
    try:
        fields = {name: payload[name] for name in _FIELDS if name in payload}
        data = {name: value for name, value in payload.items() if name not in _INTERNAL}
        if row.kind == "message" and data:
            data["content"] = payload["text"]
            calls = [f"{call['name']}({call['arguments']})" for call in data.get("tool_calls", ())]
            fields["text"] = "\n".join([payload["text"], *calls]).strip()
        elif row.kind == "fact":
            fields["text"] = fact_text(data["subject"], data["predicate"], data["value"] or "")
        recorded_at = to_datetime(row.recorded_at)
        at = datetime.fromisoformat(payload["at"]) if "at" in payload else recorded_at
        at = at if local else at.astimezone(UTC)
        stored = {"id": row.id, "seq": row.seq, "kind": row.kind, "at": at, "data": data}
        return Event.model_validate({**stored, **fields, "recorded_at": recorded_at})
    except (KeyError, TypeError, ValueError, AttributeError, OverflowError) as error:
        raise damaged(row) from error


def fact_text(subject: str, predicate: str, value: str) -> str:
    """A fact as a line of text."""
    return f"{subject} {predicate.replace('_', ' ')}: {value}".strip()


def to_tombstone(row: Row) -> Event:
    """What stands for an erased row whose key is asked for."""
    return to_event(row._replace(kind="tombstone"), {"erased": [row.seq]})
