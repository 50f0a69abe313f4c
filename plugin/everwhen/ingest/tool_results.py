"""Mark each tool result with the call that it answers."""

import hashlib
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from everwhen.log.chain import Payload
from everwhen.model.events import Event

# How far back in its session a result's call is looked for, when it came in an earlier batch.
LOOK_BACK = 100

_MARKS = ("tool", "call", "error")
_Call = Mapping[str, Any]


def mark_results(payloads: Sequence[Payload], earlier: Callable[[], Iterable[Event]]) -> None:
    """Put `tool` (a name) and `call` (a digest of name and arguments) in each result's metadata."""
    calls, has_looked = _Calls(), False
    for index, payload in enumerate(payloads):
        call = calls.see(payload)
        if payload["role"] != "tool":
            continue
        if call is None and not has_looked:
            calls, has_looked = _Calls(), True
            for event in earlier():
                if event.session == payload.get("session"):
                    calls.see({"role": event.role, "speaker": event.speaker, **event.data})
            call = [calls.see(one) for one in payloads[: index + 1]][-1]
        marks = {"tool": call["name"], "call": _digest(call)} if call else {}
        if not call and "speaker" in payload and "tool_call_id" in payload:
            marks = {"tool": payload["speaker"]}
        if marks:
            payload["metadata"] = marks | payload.get("metadata", {})


def unmarked(payload: Payload) -> Payload:
    """A message without its marks. They are derived, so a change in them makes no revision."""
    if payload.get("role") != "tool":
        return payload
    metadata = payload.get("metadata", {})
    return payload | {"metadata": {name: metadata[name] for name in metadata if name not in _MARKS}}


class _Calls:
    """The calls seen so far. Some providers give no ids, and answer calls in order."""

    def __init__(self) -> None:
        self._by_id: dict[str, _Call] = {}
        self._waiting: list[_Call] = []
        self._is_calling = False

    def see(self, message: Mapping[str, Any]) -> _Call | None:
        """Take the next message, and return the call that it answers."""
        made = message.get("tool_calls", ())
        if message["role"] != "tool" and not (made and self._is_calling):
            self._waiting = []
        self._is_calling = bool(made)
        self._waiting += made
        self._by_id |= {call["id"]: call for call in made if call["id"]}
        if message["role"] != "tool":
            return None
        answered, name = message.get("tool_call_id"), message.get("speaker")
        if answered in self._by_id:
            return self._by_id[answered]
        for index, call in enumerate(self._waiting):
            if name in (None, call["name"]) and not (answered and call["id"]):
                return self._waiting.pop(index)
        return None


def _digest(call: _Call) -> str:
    try:
        arguments = json.dumps(json.loads(call["arguments"]), sort_keys=True)
    except (ValueError, RecursionError):
        arguments = call["arguments"]
    return hashlib.sha256(f"{call['name']}\0{arguments}".encode()).hexdigest()[:16]
