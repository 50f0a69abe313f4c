"""The retriever's filters: everwhen's own operators, and LlamaIndex's MetadataFilters."""

import pytest
from llama_index.core.vector_stores import MetadataFilter, MetadataFilters

from everwhen import InvalidArgumentError
from everwhen_llamaindex import EverwhenRetriever

STORED = {
    "a": {"stars": 1, "shop": "oslo", "tags": ["red", "big"]},
    "b": {"stars": 3, "shop": "rome", "tags": ["red"]},
    "c": {"stars": 5, "shop": "bern"},
}


def one(key, operator, value):
    return MetadataFilter(key=key, operator=operator, value=value)


def of(*filters, condition="and"):
    return MetadataFilters(filters=list(filters), condition=condition)


def found(memory, **options):
    for day, (name, metadata) in enumerate(STORED.items(), 1):
        memory.add(f"Locker review {name}", session=name, at=f"2026-03-0{day}", metadata=metadata)
    nodes = EverwhenRetriever(memory, placeholder=None, **options).retrieve("locker review")
    return "".join(sorted(node.metadata["session"] for node in nodes))


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        (of(), "abc"),
        (of(one("shop", "==", "oslo")), "a"),
        (of(one("shop", "!=", "oslo")), "bc"),
        (of(one("stars", ">", 1), one("stars", "<=", 3)), "b"),
        (of(one("stars", ">=", 3), of(one("stars", "<", 5))), "b"),
        (of(one("shop", "in", ["oslo", "bern"])), "ac"),
        (of(one("shop", "nin", ["oslo"])), "bc"),
        (of(one("tags", "any", ["big", "blue"])), "a"),
        (of(one("tags", "all", ["red"])), "ab"),
        (of(one("tags", "contains", "big")), "a"),
        (of(one("tags", "is_empty", None)), "c"),
        (of(one("stars", "==", 1), one("stars", "in", [5]), condition="or"), "ac"),
        (of(one("stars", "==", 1), one("shop", "==", "rome"), condition="not"), "c"),
        (of(one("at", ">=", "2026-03-02")), "bc"),
        (of(one("session", "==", "b"), one("kind", "==", "message")), "b"),
    ],
)
def test_metadata_filters_narrow_the_retriever(alice, filters, expected):
    assert found(alice, filters=filters) == expected


def test_where_and_filters_hold_together(alice):
    where = {"at": {"$lt": "2026-03-03"}, "metadata": {"tags": "red"}}

    assert found(alice, where=where, filters=of(one("stars", ">", 1))) == "b"


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"filters": of(one("shop", "text_match", "os"))}, "TEXT_MATCH"),
        ({"filters": of(one("shop", "nin", ["oslo", "rome"]))}, "NIN"),
        ({"filters": of(one("tags", "all", ["red", "big"]))}, "ALL"),
        ({"filters": of(one("shop", "in", "oslo"))}, "IN"),
        ({"filters": of(one("shop", "==", "oslo"), one("stars", "==", 5), condition="or")}, "OR"),
        ({"filters": of(one("stars", ">", 1), condition="not")}, "NOT"),
        ({"filters": of(one("shop", "!=", "oslo"), one("shop", "!=", "rome"))}, "two NE"),
        ({"filters": of(one("said_by", "==", "user"))}, "said_by"),
        ({"filters": of(one("session", "==", "a")), "where": {"session": "b"}}, "session"),
        ({"filters": {"shop": "oslo"}}, "MetadataFilters"),
        ({"where": {"metadata": {"shop": {"$regex": "os"}}}}, r"\$regex"),
    ],
)
def test_what_cannot_be_expressed_is_refused_by_name(alice, options, named):
    with pytest.raises(InvalidArgumentError, match=named):
        found(alice, **options)
