"""Read a tool call of any provider as its id, name and arguments."""

from collections.abc import Mapping
from typing import Any

from everwhen.ingest.shapes.kinds import CODE_CALL
from everwhen.ingest.shapes.values import as_json, fields_of, first
from everwhen.model.errors import InvalidArgumentError

_ARGUMENTS = ("arguments", "args", "input", "tool_kwargs")
# OpenAI's and Gemini's built-in tools have no name, and each calls its arguments something else.
_BUILT_IN_ARGUMENTS = ("action", "actions", "operation", "queries", "code", "revised_prompt")


def plain_call(value: object, kind: str = "") -> dict[str, Any]:
    """A call. `kind` is the type of the block that it was, which names a built-in tool."""
    call = fields_of(value)
    function = call and fields_of(first(call, "function", "custom") or call)
    if call is None or function is None:
        raise InvalidArgumentError("a tool call must be a dict with a name and arguments.")
    return {
        "id": first(call, "call_id", "tool_call_id", "tool_id", "toolUseId", "id"),
        "name": first(function, "name", "tool_name") or kind.removesuffix("_call"),
        "arguments": _arguments(function),
    }


def _arguments(function: Mapping[str, Any]) -> object:
    if (given := first(function, *_ARGUMENTS)) is not None:
        # An SDK may have a class for the arguments of its own tools.
        return given if isinstance(given, Mapping) or not fields_of(given) else as_json(given)
    if isinstance(code := function.get(CODE_CALL), str):
        return as_json({"code": code})  # LangChain's form of Gemini's block.
    own = {name: function[name] for name in _BUILT_IN_ARGUMENTS if function.get(name)}
    return as_json(own)
