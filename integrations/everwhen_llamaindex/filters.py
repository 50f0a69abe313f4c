"""Apply LlamaIndex's MetadataFilters as its own SimpleVectorStore does."""

from collections.abc import Iterator, Mapping
from typing import Any

from llama_index.core.vector_stores import MetadataFilter, MetadataFilters
from llama_index.core.vector_stores.utils import build_metadata_filter_fn

from everwhen import InvalidArgumentError

_FIELDS = ("kind", "session", "source", "at")
# A node has these, but the store does not keep them under these names.
_DERIVED = ("date", "said_by", "scope", "page_label", "citation", "event_id", "outdated")
_RANGES = {"GT": "$gt", "GTE": "$gte", "LT": "$lt", "LTE": "$lte"}


class NodeFilter:
    """Filters and a `where`, which hold together.

    Each node is tested by LlamaIndex's own rules. Tests that the store can make too are added to
    `where`, so that fewer nodes are fetched in vain.
    """

    def __init__(self, where: Mapping[str, Any] | None, filters: object) -> None:
        if not isinstance(filters, MetadataFilters):
            raise InvalidArgumentError(
                f"filters must be MetadataFilters, not {type(filters).__name__}. "
                "A dict goes in where."
            )
        self.where = dict(where or {})
        metadata = self.where["metadata"] = dict(self.where.get("metadata", {}))
        given = {*self.where, *metadata}
        self._tests: list[MetadataFilter | MetadataFilters] = []
        for test in _conjuncts(filters):
            if isinstance(test, MetadataFilter) and test.key not in given:
                operator = _store_operator(test)
                place = self.where if test.key in _FIELDS else metadata
                if operator and operator not in place.get(test.key, {}):
                    place.setdefault(test.key, {})[operator] = test.value
                    if test.key == "at":  # The store compares times, where a node has only text.
                        continue
            self._tests.append(test)

    def passes(self, metadata: Mapping[str, Any]) -> bool:
        """Whether a node with this metadata is let through."""
        return all(_holds(test, metadata) for test in self._tests)


def _condition(filters: MetadataFilters) -> str:
    return filters.condition.name if filters.condition and filters.filters else "AND"


def _conjuncts(
    test: MetadataFilter | MetadataFilters,
) -> Iterator[MetadataFilter | MetadataFilters]:
    """Tests that must all hold."""
    if isinstance(test, MetadataFilters) and _condition(test) == "AND":
        for part in test.filters:
            yield from _conjuncts(part)
    else:
        yield test


def _store_operator(test: MetadataFilter) -> str | None:
    """The operator with which the store lets through at least what this test does."""
    name, value = test.operator.name, test.value
    if test.key in _DERIVED or value is None:
        return None
    if name in _RANGES and (test.key == "at" or isinstance(value, int | float)):
        return _RANGES[name]
    if name == "IN" and isinstance(value, list):
        return "$in"
    if name == "NE" and test.key == "at":
        return "$ne"
    return "$eq" if name == "EQ" and not isinstance(value, list) else None


def _holds(test: MetadataFilter | MetadataFilters, metadata: Mapping[str, Any]) -> bool:
    if isinstance(test, MetadataFilters):
        results = [_holds(part, metadata) for part in test.filters]
        return {"AND": all(results), "OR": any(results), "NOT": not any(results)}[_condition(test)]
    try:
        return build_metadata_filter_fn(lambda _: metadata, MetadataFilters(filters=[test]))("")
    except TypeError:  # A scope holds all kinds of metadata. A value of another type is no match.
        return False
