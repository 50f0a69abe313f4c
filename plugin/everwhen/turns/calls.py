"""Leave the memory tools' own calls and results out of what is recorded."""

import inspect
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from everwhen.tool_schemas import tool_names
from everwhen.tools import MemoryTools
from everwhen.turns.echoes import without_memories
from everwhen.turns.said import Said, arguments_of


def is_memory_call(tools: MemoryTools, name: str, arguments: object, result: str | None) -> bool:
    """Whether a call is to a memory tool, and not to an application's tool of the same name."""
    if name not in tool_names(MemoryTools) or not isinstance(arguments, Mapping):
        return False
    tool = getattr(tools, name)
    parameters = list(inspect.signature(tool).parameters)
    if parameters:
        return parameters[0] in arguments and set(arguments) <= set(parameters)
    # With no arguments, only the result can tell. Such a tool only reads, so it can be asked again.
    return not arguments and (not without_memories(result or "") or result == tool())


@dataclass(frozen=True)
class CallFilter:
    """Chooses the tool calls that are recorded."""

    tools: MemoryTools
    ignored: Collection[str]
    kept: Collection[str]

    def recordable(self, turn: Sequence[Said]) -> list[tuple[int, Said]]:
        """What was said in a turn, each with its place in it, less the calls that are left out."""
        found = []
        is_dropped: dict[object, bool] = {}
        for place, said in enumerate(turn):
            calls = []
            for call in said.calls:
                name = call["id"] or call["name"]
                is_dropped[name] = self._drops(call, _result_of(name, turn[place:]))
                if not is_dropped[name]:
                    calls.append(call)
            if said.role == "tool" and is_dropped.get(_answered(said), self._is_ignored(said)):
                continue
            if not said.is_notice and (said.text or calls):
                found.append((place, replace(said, plain=said.plain | {"tool_calls": calls})))
        return found

    def _drops(self, call: Mapping[str, Any], result: str | None) -> bool:
        if call["name"] in self.ignored:
            return True
        return call["name"] not in self.kept and is_memory_call(
            self.tools, call["name"], arguments_of(call), result
        )

    def _is_ignored(self, result: Said) -> bool:
        """For a result whose call is no longer among the messages, only its name is known."""
        name = result.plain.get("name")
        return name in self.ignored or (name in tool_names(MemoryTools) and name not in self.kept)


def _answered(result: Said) -> object:
    # Providers that give a call no id answer it by the tool's name.
    return result.plain.get("tool_call_id") or result.plain.get("name")


def _result_of(call: object, later: Sequence[Said]) -> str | None:
    return next((one.text for one in later if one.role == "tool" and _answered(one) == call), None)
