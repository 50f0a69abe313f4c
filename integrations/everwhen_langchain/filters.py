"""LangGraph's rules for matching a store's values and namespaces."""

import operator
from collections.abc import Callable, Mapping
from typing import Any

from langgraph.store.base import MatchCondition

from everwhen import InvalidArgumentError


def _ordered(compare: Callable[[Any, Any], bool]) -> Callable[[Any, Any], bool]:
    def holds(value: Any, bound: Any) -> bool:
        if isinstance(value, int | float) and isinstance(bound, int | float):
            return compare(value, bound)
        try:
            return compare(float(value), float(bound))
        except (TypeError, ValueError, OverflowError):
            # ISO dates order as text. An item that lacks the field is no match, and no error.
            return isinstance(value, str) and isinstance(bound, str) and compare(value, bound)

    return holds


_OPERATORS: dict[str, Callable[[Any, Any], bool]] = {
    "$eq": operator.eq,
    "$ne": operator.ne,
    "$gt": _ordered(operator.gt),
    "$gte": _ordered(operator.ge),
    "$lt": _ordered(operator.lt),
    "$lte": _ordered(operator.le),
}


def value_matches(value: Mapping[str, Any], wanted: Mapping[str, Any]) -> bool:
    """Whether each field that `wanted` names passes its test."""
    return all(_matches(value.get(field), test) for field, test in wanted.items())


def namespace_matches(namespace: tuple[str, ...], condition: MatchCondition) -> bool:
    """Whether a namespace starts or ends with a path, in which "*" is any one label."""
    size = len(condition.path)
    if size > len(namespace):
        return False
    start = 0 if condition.match_type == "prefix" else len(namespace) - size
    labels = namespace[start : start + size]
    return all(wanted in ("*", label) for wanted, label in zip(condition.path, labels, strict=True))


def _matches(value: Any, test: Any) -> bool:
    if isinstance(test, Mapping):
        if any(str(name).startswith("$") for name in test):
            return all(_operator(name)(value, operand) for name, operand in test.items())
        return isinstance(value, Mapping) and value_matches(value, test)
    if isinstance(test, list | tuple):
        same_length = isinstance(value, list) and len(value) == len(test)
        return same_length and all(map(_matches, value, test))
    return bool(value == test)


def _operator(name: str) -> Callable[[Any, Any], bool]:
    if name not in _OPERATORS:
        raise InvalidArgumentError(
            f"{name!r} is not a filter operator. Use one of {', '.join(_OPERATORS)}."
        )
    return _OPERATORS[name]
