"""Check a `where`, and apply it to a scope's rows."""

import json
import operator
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from typing import Any, Self, get_args

import numpy as np

from everwhen.index.columns import Bools
from everwhen.index.scope.scope_index import ScopeIndex
from everwhen.model import checks, limits
from everwhen.model.errors import InvalidArgumentError
from everwhen.model.results import HitKind
from everwhen.model.times import Clock, parse_time

_FIELDS = ("kind", "role", "speaker", "session", "source")
_RANGES = {"$gt": operator.gt, "$gte": operator.ge, "$lt": operator.lt, "$lte": operator.le}
_OPERATORS = ("$eq", "$ne", "$in", *_RANGES)

Tests = dict[str, Any]  # From operator to operand. All must hold.


@dataclass(frozen=True)
class Filters:
    """The tests on each field, on `at` in microseconds, and on each key of the metadata."""

    fields: dict[str, Tests] = field(default_factory=dict)
    at: Tests = field(default_factory=dict)
    metadata: dict[str, Tests] = field(default_factory=dict)

    @classmethod
    def checked(cls, where: object, clock: Clock) -> Self:
        """Refuse what can't be used."""
        if where is None:
            return cls()
        if not isinstance(where, Mapping):
            raise InvalidArgumentError(f"where must be a dict, not {type(where).__name__}.")
        if unknown := [name for name in where if name not in (*_FIELDS, "at", "metadata")]:
            raise InvalidArgumentError(
                f"where has no field {unknown[0]!r:.80}. It takes {', '.join(_FIELDS)}, at and "
                'metadata, as in {"metadata": {"project": "atlas"}}.'
            )
        fields = {name: _field_tests(name, where[name]) for name in _FIELDS if name in where}
        at = _time_tests(where["at"], clock) if "at" in where else {}
        return cls(fields, at, _metadata_tests(where.get("metadata", {})))

    def __bool__(self) -> bool:
        return bool(self.fields or self.at or self.metadata)

    def asks_for(self, name: str, value: str) -> bool:
        """Whether a field's value is asked for by name, as items and system messages must be."""
        return any(value in _any_of(self.fields.get(name, {}).get(one)) for one in ("$eq", "$in"))

    def narrow(self, index: ScopeIndex, visible: Bools) -> None:
        """Hide the rows that fail a test."""
        for name, tests in self.fields.items():
            labels = index.labels[name]
            visible &= labels.is_any(value for value in labels.codes if _passes(value, tests))
        for name, operand in self.at.items():
            if name in _RANGES:
                visible &= _RANGES[name](index.at.values, operand)
            else:
                visible &= np.isin(index.at.values, operand, invert=name == "$ne")
        if self.metadata:
            stored = index.labels["metadata"]
            visible &= stored.is_any(one for one in stored.codes if self._has_metadata(one))

    def _has_metadata(self, text: str | None) -> bool:
        metadata = json.loads(text or "{}")
        return all(_passes(metadata.get(key), tests) for key, tests in self.metadata.items())


def _tests(value: object, label: str) -> Tests:
    if not (isinstance(value, Mapping) and any(str(key).startswith("$") for key in value)):
        return {"$in": _any_of(value)}
    for name, operand in value.items():
        if name not in _OPERATORS:
            raise InvalidArgumentError(
                f"{label} has the unknown operator {name!r:.80}. "
                f"There are: {', '.join(_OPERATORS)}."
            )
        if name == "$in" and _any_of(operand) == [operand]:
            raise InvalidArgumentError(f"$in in {label} needs a list, not {operand!r:.80}.")
        if name in _RANGES and (
            isinstance(operand, bool) or not isinstance(operand, int | float | str | date)
        ):
            raise InvalidArgumentError(
                f"{name} in {label} needs a number, a string or a date, not {operand!r:.80}."
            )
    return {name: _any_of(one) if name == "$in" else one for name, one in value.items()}


def _field_tests(name: str, value: object) -> Tests:
    tests = _tests(value, f"where[{name!r}]")
    values = [one for operand in tests.values() for one in _any_of(operand)]
    if not all(one is None or isinstance(one, str) for one in values):
        raise InvalidArgumentError(f"where[{name!r}] must be a string or a list of strings.")
    if name == "kind" and not set(values) <= set(get_args(HitKind)):
        raise InvalidArgumentError(f"where['kind'] must be among {', '.join(get_args(HitKind))}.")
    return tests


def _time_tests(value: object, clock: Clock) -> Tests:
    label = "where['at']"
    times = {
        name: [clock.micros("" if one is None else one, label) for one in _any_of(operand)]
        for name, operand in _tests(value, label).items()
    }
    return {name: found[0] if name in _RANGES else found for name, found in times.items()}


def _metadata_tests(wanted: object) -> dict[str, Tests]:
    if isinstance(wanted, Mapping):
        if strange := [key for key in wanted if str(key) in ("$and", "$or", "$not", *_OPERATORS)]:
            raise InvalidArgumentError(
                f"where['metadata'] has the operator {strange[0]!r} in place of a key. "
                'Write {"metadata": {"stars": {"$lt": 4}}}; all keys must match.'
            )
        wanted = {
            key: _tests(one, f"where['metadata'][{key!r:.80}]") for key, one in wanted.items()
        }
    return checks.json_object(wanted, "where['metadata']", limits.METADATA_CHARACTERS)


def _any_of(value: object) -> list[Any]:
    return list(value) if isinstance(value, list | tuple | set | frozenset) else [value]


def _passes(stored: object, tests: Tests) -> bool:
    """A stored list passes if it, or one of its values, does."""
    values = [stored, *stored] if isinstance(stored, list) else [stored]
    ranges = {name: operand for name, operand in tests.items() if name in _RANGES}
    return (
        ("$eq" not in tests or tests["$eq"] in values)
        and ("$ne" not in tests or tests["$ne"] not in values)
        and ("$in" not in tests or any(value in tests["$in"] for value in values))
        and any(
            all(_compare(n, value, operand) for n, operand in ranges.items()) for value in values
        )
    )


def _compare(name: str, value: Any, operand: Any) -> bool:
    """Numbers compare with numbers, ISO times as moments, and other strings by their letters."""
    if isinstance(value, str) and isinstance(operand, str):
        with suppress(InvalidArgumentError):
            value, operand = parse_time(value, ""), parse_time(operand, "")
    elif isinstance(value, bool) or not isinstance(value, int | float) or isinstance(operand, str):
        return False
    return bool(_RANGES[name](value, operand))
