"""Express LlamaIndex's MetadataFilters as a `where`, or say what can't be expressed."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from llama_index.core.vector_stores import MetadataFilter, MetadataFilters

from everwhen import InvalidArgumentError

_FIELDS = ("kind", "session", "source", "at")
# A node has these, but the store does not keep them under these names.
_DERIVED = {
    "date": 'Filter on "at".',
    "said_by": 'Pass where={"role": ...} or where={"speaker": ...}.',
    "scope": "Choose scopes with memory and also_read.",
    "page_label": "The pages of a file are one document. Filter the nodes that come back.",
    **dict.fromkeys(("citation", "event_id", "outdated"), "Filter the nodes that come back."),
}
_OPERATORS = {
    "EQ": "$eq",
    "NE": "$ne",
    "GT": "$gt",
    "GTE": "$gte",
    "LT": "$lt",
    "LTE": "$lte",
    "IN": "$in",
    "ANY": "$in",
    "CONTAINS": "$eq",
}
_OF_ONE_VALUE = {"NIN": "$ne", "ALL": "$eq"}


class _Test(NamedTuple):
    key: str
    operator: str
    value: Any


def with_filters(where: Mapping[str, Any] | None, filters: object) -> dict[str, Any]:
    """A `where` that lets through only what both do."""
    if not isinstance(filters, MetadataFilters):
        raise InvalidArgumentError(
            f"filters must be MetadataFilters, not {type(filters).__name__}. A dict goes in where."
        )
    tests: dict[str, dict[str, Any]] = {}
    for key, operator, value in _tests(filters):
        if tests.setdefault(key, {}).setdefault(operator, value) != value:
            raise _refusal(f"two {operator[1:].upper()} tests on the key {key!r:.80}")
    merged = dict(where or {})
    merged["metadata"] = dict(merged.get("metadata", {}))
    for key, test in tests.items():
        place = merged if key in _FIELDS else merged["metadata"]
        if key in place:
            raise InvalidArgumentError(f"where and filters both test {key!r:.80}. Use one of them.")
        place[key] = test
    return merged


def _tests(node: MetadataFilter | MetadataFilters) -> Iterator[_Test]:
    """Tests that must all hold."""
    if isinstance(node, MetadataFilter):
        yield _test(node)
        return
    parts = [list(_tests(one)) for one in node.filters]
    condition = node.condition.name if node.condition else "AND"
    if condition == "AND" or not parts or (condition == "OR" and len(parts) == 1):
        yield from (test for part in parts for test in part)
        return
    tests = [part[0] for part in parts if len(part) == 1]
    is_plain = len(tests) == len(parts)
    if condition == "NOT" and is_plain and all(test.operator == "$eq" for test in tests):
        yield from (test._replace(operator="$ne") for test in tests)
    elif (
        condition == "OR"
        and is_plain
        and all(test.key == tests[0].key and test.operator in ("$eq", "$in") for test in tests)
    ):
        lists = (test.value if test.operator == "$in" else [test.value] for test in tests)
        yield _Test(tests[0].key, "$in", [value for values in lists for value in values])
    else:
        but = "values of one key" if condition == "OR" else "EQ tests"
        raise _refusal(f"the condition {condition}, except over {but}")


def _test(one: MetadataFilter) -> _Test:
    name, value = one.operator.name, one.value
    if one.key in _DERIVED:
        raise InvalidArgumentError(f"filters can't test {one.key!r}. {_DERIVED[one.key]}")
    if name in _OF_ONE_VALUE and isinstance(value, list) and len(value) == 1:
        return _Test(one.key, _OF_ONE_VALUE[name], value[0])
    if name == "IS_EMPTY":
        return _Test(one.key, "$in", [None] if one.key in _FIELDS else [None, "", []])
    if name not in _OPERATORS:
        but = ", except with a list of one value" * (name in _OF_ONE_VALUE)
        raise _refusal(f"the operator {name} on {one.key!r:.80}{but}")
    if _OPERATORS[name] == "$in" and not isinstance(value, list):
        raise InvalidArgumentError(f"{name} on {one.key!r:.80} in filters needs a list.")
    return _Test(one.key, _OPERATORS[name], value)


def _refusal(what: str) -> InvalidArgumentError:
    return InvalidArgumentError(f"everwhen can't express these filters. It lacks {what}.")
