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


def check_filter(wanted: object) -> None:
    """Refuse an operator that is unknown or out of place, whether or not an item would reach it."""
    if not isinstance(wanted, Mapping):
        raise InvalidArgumentError(f"filter must be a dict, not {wanted!r:.80}.")
    for field, test in wanted.items():
        if str(field).startswith("$"):
            raise InvalidArgumentError(
                f"filter has the operator {field!r:.80} in place of a field. "
                'Write {"stars": {"$lt": 4}}; all fields must match.'
            )
        _check_test(test)


def value_matches(value: Mapping[str, Any], wanted: Mapping[str, Any]) -> bool:
    """Whether each field that `wanted` names passes its test."""
    return all(_matches(_field(value, field), test) for field, test in wanted.items())


def namespace_matches(namespace: tuple[str, ...], condition: MatchCondition) -> bool:
    """Whether a namespace starts or ends with a path, in which "*" is any one label."""
    size = len(condition.path)
    if size > len(namespace):
        return False
    start = 0 if condition.match_type == "prefix" else len(namespace) - size
    labels = namespace[start : start + size]
    return all(wanted in ("*", label) for wanted, label in zip(condition.path, labels, strict=True))


def _field(value: object, name: object) -> object:
    """The field of that name, or else the one that its dots lead to."""
    if not isinstance(value, Mapping):
        return None
    if name in value or "." not in str(name):
        return value.get(name)
    outer, _, inner = str(name).partition(".")
    return _field(value.get(outer), inner)


def _check_test(test: object) -> None:
    if isinstance(test, Mapping) and any(str(name).startswith("$") for name in test):
        for name in test:
            _operator(name)
    elif isinstance(test, Mapping | list | tuple):
        for inner in test.values() if isinstance(test, Mapping) else test:
            _check_test(inner)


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
