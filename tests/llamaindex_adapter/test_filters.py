"""The retriever's filters: everwhen's own operators, and LlamaIndex's MetadataFilters."""

import pytest
from llama_index.core.schema import TextNode
from llama_index.core.vector_stores import (
    MetadataFilter,
    MetadataFilters,
    SimpleVectorStore,
    VectorStoreQuery,
)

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
    "filters",
    [
        of(one("shop", "contains", "sl")),
        of(one("tags", "contains", "re")),
        of(one("tags", "==", "red")),
        of(one("tags", "==", ["red"])),
        of(one("tags", "!=", "red")),
        of(one("tags", "in", ["red", "big"])),
        of(one("tags", "nin", ["red"])),
        of(one("tags", "all", ["red", "big"])),
        of(one("shop", "any", ["ro", "rn"])),
        of(one("shop", "nin", ["oslo", "rome"])),
        of(one("shop", "text_match", "os")),
        of(one("shop", "text_match_insensitive", "OS")),
        of(one("shop", "!=", "oslo"), one("shop", "!=", "rome")),
        of(one("shop", "==", "oslo"), one("shop", "==", "rome")),
        of(one("shop", "==", "oslo"), one("stars", "==", 5), condition="or"),
        of(one("stars", ">", 1), condition="not"),
    ],
)
def test_a_filter_finds_what_it_finds_in_llamaindex_s_own_store(alice, filters):
    store = SimpleVectorStore()
    store.add([TextNode(id_=name, embedding=[1.0], metadata=m) for name, m in STORED.items()])
    query = VectorStoreQuery(query_embedding=[1.0], similarity_top_k=9, filters=filters)

    assert found(alice, filters=filters) == "".join(sorted(store.query(query).ids))


def test_a_filter_finds_the_few_that_pass_behind_many_that_do_not(alice):
    alice.add_messages([{"role": "user", "content": f"Locker review! {n}"} for n in range(600)])

    assert found(alice, k=2, filters=of(one("tags", "contains", "red"))) == "ab"


def test_any_key_of_a_node_can_be_tested_and_another_type_is_no_match(alice):
    dated = of(one("said_by", "==", "user"), one("date", ">", "2026-03-01"))
    mixed = of(one("shop", ">", 2), one("stars", "==", 3), condition="or")

    assert found(alice, filters=of(dated, mixed), where={"session": ["a", "b"]}) == "b"


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"filters": {"shop": "oslo"}}, "MetadataFilters"),
        ({"where": {"metadata": {"shop": {"$regex": "os"}}}}, r"\$regex"),
    ],
)
def test_a_malformed_filter_is_refused_by_name(alice, options, named):
    with pytest.raises(InvalidArgumentError, match=named):
        found(alice, **options)
