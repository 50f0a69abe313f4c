"""Describe a class's methods to a model as JSON schemas, and run the calls that it makes."""

import inspect
import json
from collections.abc import Callable, Mapping
from typing import Any, Literal, cast

from pydantic import TypeAdapter

from everwhen.model import checks
from everwhen.model.errors import InvalidArgumentError

ToolApi = Literal["openai", "responses", "anthropic"]

_NOT_TOOLS = ("schemas", "call")


def tool_names(tools: type, allow_forget: bool = True) -> list[str]:
    """The names of the methods that a model may call."""
    public = (name for name in vars(tools) if not name.startswith("_") and name not in _NOT_TOOLS)
    return [name for name in public if allow_forget or name != "forget"]


def schema_of(tool: Callable[..., str], api: ToolApi) -> dict[str, Any]:
    """A method as an entry of a request's `tools`."""
    checks.choice(api, "api", ("openai", "responses", "anthropic"))
    adapter: TypeAdapter[Any] = TypeAdapter(cast(Any, tool))
    parameters = adapter.json_schema()
    for one in parameters["properties"].values():
        del one["title"]
    named = {"name": tool.__name__, "description": inspect.getdoc(tool)}
    if api == "anthropic":
        return {**named, "input_schema": parameters}
    if api == "responses":
        # Strict is that API's default, and allows no optional argument.
        return {"type": "function", **named, "parameters": parameters, "strict": False}
    return {"type": "function", "function": {**named, "parameters": parameters}}


def answer(
    tools: Mapping[str, Callable[..., str]], name: str, arguments: Mapping[str, Any] | str
) -> str:
    """A tool's result, or an error from which the model can correct its call."""
    if name not in tools:
        return f"Error: there is no tool {name!r:.80}. The tools are {', '.join(tools)}."
    try:
        given = json.loads(arguments or "{}") if isinstance(arguments, str) else arguments
    except (ValueError, RecursionError):
        given = None
    if not isinstance(given, Mapping):
        return "Error: the arguments must be a JSON object."
    try:
        inspect.signature(tools[name]).bind(**given)
    except TypeError as error:
        return f"Error: {error}."
    try:
        return tools[name](**given)
    except InvalidArgumentError as error:
        return f"Error: {error}"
