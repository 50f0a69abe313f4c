"""Check callers' arguments, and refuse a bad one with its name and the reason."""

import math
from collections.abc import Iterable, Mapping
from datetime import date
from numbers import Integral
from typing import Any
from uuid import UUID

from everwhen.model import limits
from everwhen.model.errors import InvalidArgumentError


def string(value: object, label: str, most: int = limits.TEXT_CHARACTERS) -> str:
    """A string of at most `most` characters."""
    if not isinstance(value, str):
        raise InvalidArgumentError(f"{label} must be a string, not {type(value).__name__}.")
    if len(value) > most:
        raise InvalidArgumentError(f"{label} has {len(value):,} characters; the limit is {most:,}.")
    return str.__str__(value)


def text(value: object, label: str, most: int = limits.TEXT_CHARACTERS) -> str:
    """A string that is more than white space."""
    checked = string(value, label, most)
    if not checked or checked.isspace():
        raise InvalidArgumentError(f"{label} is empty. Give it some text.")
    return checked


def name(value: object, label: str) -> str:
    """A scope, session, key or source: any non-empty string, kept exactly."""
    if not (checked := string(value, label, limits.NAME_CHARACTERS)):
        raise InvalidArgumentError(f"{label} is empty. Give it a name.")
    return checked


def optional_name(value: object, label: str) -> str | None:
    """As `name`, but None stays None."""
    return None if value is None else name(value, label)


def scope_name(value: object) -> str:
    """The name of a scope."""
    return name(value, "scope")


def names(values: object, label: str) -> tuple[str, ...]:
    """A collection of names. A lone string would be read letter by letter, so it is refused."""
    if isinstance(values, str | bytes) or not isinstance(values, Iterable):
        raise InvalidArgumentError(f"{label} must be a list of strings, not {values!r:.80}.")
    return tuple(name(value, f"An entry of {label}") for value in values)


def positive(value: object, label: str) -> int:
    """A whole number from one up."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < 1:
        raise InvalidArgumentError(f"{label} must be a whole number from 1 up, not {value!r:.80}.")
    return int(value)


def choice(value: object, label: str, choices: tuple[str, ...]) -> str:
    """One of a few words."""
    if value not in choices:
        listed = " or ".join(f'"{one}"' for one in choices)
        raise InvalidArgumentError(f"{label} must be {listed}, not {value!r:.80}.")
    return str(value)


def share(value: object, label: str) -> float:
    """A number from 0 to 1. False is 0."""
    if not isinstance(value, int | float) or not 0 <= value <= 1:
        raise InvalidArgumentError(
            f"{label} must be True, False or from 0 to 1, not {value!r:.80}."
        )
    return float(value)


def json_object(value: object, label: str, most: int, *, exact: bool = False) -> dict[str, Any]:
    """A copy made of JSON's types alone.

    Dates and UUIDs become strings, unless `exact` asks for a value that comes back unchanged.
    """
    if not isinstance(value, Mapping):
        raise InvalidArgumentError(f"{label} must be a dict, not {type(value).__name__}.")
    size = 0

    def copy(part: object, depth: int) -> Any:
        nonlocal size
        size += len(part) + 1 if isinstance(part, str) else 1
        if size > most:
            raise InvalidArgumentError(f"{label} is over its limit of {most:,} characters.")
        if depth > limits.JSON_DEPTH:
            raise InvalidArgumentError(f"{label} is nested over {limits.JSON_DEPTH} levels deep.")
        if isinstance(part, Mapping):
            if not all(isinstance(key, str) for key in part):
                raise InvalidArgumentError(f"{label} has a key that is not a string.")
            return {copy(key, depth): copy(item, depth + 1) for key, item in part.items()}
        if isinstance(part, list | tuple):
            return [copy(item, depth + 1) for item in part]
        return _scalar(part, label, exact)

    copied: dict[str, Any] = copy(value, 0)
    return copied


def _scalar(value: object, label: str, exact: bool) -> object:
    if isinstance(value, float) and not math.isfinite(value):
        raise InvalidArgumentError(f"{label} holds {value}, which JSON can't store.")
    if isinstance(value, int) and value.bit_length() > 8192:
        raise InvalidArgumentError(f"{label} holds an integer too long to store.")
    if value is None or isinstance(value, str | bool | int | float):
        return value
    if not exact and isinstance(value, date | UUID):
        return value.isoformat() if isinstance(value, date) else str(value)
    raise InvalidArgumentError(
        f"{label} holds a value of type {type(value).__name__}, which JSON can't store. "
        "Use strings, numbers, booleans, None, lists and dicts."
    )
