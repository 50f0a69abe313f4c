"""Read dicts and SDK objects alike, without importing an SDK."""

import dataclasses
import json
from collections.abc import Mapping, Sequence
from enum import Enum
from typing import Any

from everwhen.model.errors import InvalidArgumentError

# role and content (text), and perhaps name, id, at, metadata, tool_calls and tool_call_id.
Message = dict[str, Any]

# What is left out is counted under its kind. This opens the kinds that nobody chose to leave out.
UNKNOWN = "unknown"

_OPAQUE = ("encrypted_content", "encrypted_stdout", "cache_control")


def fields_of(value: object) -> Mapping[str, Any] | None:
    """A dict as it is, and the fields of a Pydantic model or a dataclass."""
    if value is None or isinstance(value, Mapping):
        return value
    if hasattr(type(value), "model_fields") or dataclasses.is_dataclass(type(value)):
        fields = getattr(value, "__dict__", {}) | (getattr(value, "model_extra", None) or {})
        return {name: one.value if isinstance(one, Enum) else one for name, one in fields.items()}
    return None


def first(fields: Mapping[str, Any], *names: str) -> Any:
    """The first of these fields that has a value."""
    for name in names:
        if (value := fields.get(name)) is not None:
            return value
    return None


def listed(value: object, label: str) -> list[Any]:
    """A list, which None is an empty one of."""
    if value is not None and (isinstance(value, str | bytes) or not isinstance(value, Sequence)):
        raise InvalidArgumentError(f"{label} must be a list, not {type(value).__name__}.")
    return list(value or ())


def as_json(value: object) -> str:
    """A structured result or arguments as JSON text."""
    try:
        return json.dumps(_readable(value), ensure_ascii=False, default=str)
    except RecursionError:
        raise InvalidArgumentError("a tool's arguments or result are nested too deeply.") from None


def _readable(value: object) -> object:
    if isinstance(value, list | tuple):
        return [_readable(item) for item in value]
    if (fields := fields_of(value)) is None:
        return value
    # An SDK's object has every optional field, where the same thing as a dict has none.
    is_dict = fields is value
    return {
        str(name): _readable(item)
        for name, item in fields.items()
        if name not in _OPAQUE and (is_dict or item is not None)
    }
