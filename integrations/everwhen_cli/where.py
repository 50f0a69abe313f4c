"""Turn --where options into the memory's `where`."""

import json
import math
import re
from contextlib import suppress
from typing import Annotated, Any

import typer

Where = Annotated[
    list[str] | None,
    typer.Option(
        metavar="TEST",
        help="Test kind, role, speaker, session, source, at or metadata.KEY with =, !=, <, <=, > "
        "or >=, as in 'at>=2025-03-01'. Repeatable. Or one JSON object, as in Python.",
    ),
]

_OPERATORS = {"!=": "$ne", ">=": "$gte", "<=": "$lte", "=": "$in", ">": "$gt", "<": "$lt"}
_TEST = re.compile(f"(.+?)({'|'.join(_OPERATORS)})(.*)", re.DOTALL)


def conditions(tests: Where) -> dict[str, Any] | None:
    """All the tests must hold, but `=` twice on one field means either value."""
    if not tests:
        return None
    if any(test.lstrip().startswith("{") for test in tests):
        return _from_json(tests)
    where: dict[str, Any] = {}
    for test in tests:
        if not (found := _TEST.fullmatch(test)) or found[1] == "metadata":
            raise _mistake(f"{test!a} should look like session=chat-1 or 'metadata.stars<4'.")
        field, sign, text = found.groups()
        if field.startswith("metadata."):
            wanted = where.setdefault("metadata", {}).setdefault(field.partition(".")[2], {})
            values = _readings(text)
        else:
            wanted, values = where.setdefault(field, {}), [text]
        if sign == "=":
            wanted.setdefault("$in", []).extend(values)
        elif wanted.setdefault(_OPERATORS[sign], values[-1]) != values[-1]:
            raise _mistake(f"{field!a} can be tested with {sign} only once.")
    return where


def _from_json(tests: list[str]) -> dict[str, Any]:
    if len(tests) > 1:
        raise _mistake("A JSON object must be the only --where.")
    try:
        return dict(json.loads(tests[0]))
    except (ValueError, RecursionError) as error:
        raise _mistake(f"It is not valid JSON: {error}.") from None


def _readings(text: str) -> list[object]:
    """A shell can't tell 7 from "7". Equality takes either, and other tests take the number."""
    with suppress(ValueError, RecursionError, OverflowError):
        if isinstance(parsed := json.loads(text), int | float) and math.isfinite(parsed):
            return [text, parsed]
    return [text]


def _mistake(message: str) -> typer.BadParameter:
    return typer.BadParameter(message, param_hint="--where")
