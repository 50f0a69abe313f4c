"""On any sequence of operations, the store answers as LangGraph's InMemoryStore does."""

import itertools

from hypothesis import given
from hypothesis import strategies as st
from langgraph.store.base import GetOp, ListNamespacesOp, MatchCondition, PutOp, SearchOp
from langgraph.store.memory import InMemoryStore

from everwhen_langchain import EverwhenStore

labels = st.sampled_from(["a", "ab", "A", " é/%"])
namespaces = st.lists(labels, min_size=1, max_size=3).map(tuple)
keys = st.sampled_from(["k", "K", " k", "a.b", ""])
numbers = st.sampled_from([0, 1, 1.0, True, 2.5, "2"])
anything = st.recursive(
    st.sampled_from([None, 1, "1", "bees", ""]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.just("x"), inner),
    max_leaves=3,
)
# Every value has a number at "n", because InMemoryStore's ranges raise on anything else.
values = st.fixed_dictionaries({"n": numbers}, optional={"v": anything})
ranges = st.dictionaries(st.sampled_from(["$gt", "$gte", "$lt", "$lte"]), numbers, min_size=1)
equalities = st.dictionaries(st.sampled_from(["$eq", "$ne"]), anything, min_size=1)
filters = st.fixed_dictionaries({}, optional={"n": numbers | ranges, "v": anything | equalities})
patterns = st.lists(labels | st.just("*"), min_size=1, max_size=2).map(tuple)
conditions = st.builds(MatchCondition, st.sampled_from(["prefix", "suffix"]), patterns)
pages = {"limit": st.sampled_from([100, 2, 0]), "offset": st.sampled_from([0, 0, 1])}
listings = st.builds(
    ListNamespacesOp,
    st.lists(conditions, max_size=2).map(tuple),
    st.none() | st.integers(1, 3),
    **pages,
)


@st.composite
def scripts(draw):
    """Operations on a few namespaces and keys, so that they often meet."""
    namespace = st.sampled_from(draw(st.lists(namespaces, min_size=1, max_size=4)))
    key = st.sampled_from(draw(st.lists(keys, min_size=2, max_size=3, unique=True)))
    prefix = st.builds(lambda labels, size: labels[:size], namespace, st.integers(0, 3))
    put = st.builds(PutOp, namespace, key, values, st.sampled_from([None, False, ["v"]]), st.none())
    others = st.one_of(
        put,
        st.builds(PutOp, namespace, key, st.none(), ttl=st.none()),
        st.builds(GetOp, namespace, key),
        st.builds(SearchOp, prefix, filters, query=st.sampled_from([None, "bees"]), **pages),
        listings,
    )
    return draw(st.lists(put, min_size=3, max_size=6)) + draw(st.lists(others, min_size=8))


def contents(items):
    return [(item.namespace, item.key, repr(item.value)) for item in items if item]


def answer(store, op):
    return store.batch([op])[0]


def without_empty_namespaces(reference):
    """InMemoryStore goes on listing a namespace that was emptied, or only read."""
    fresh = InMemoryStore()
    for item in reference.search((), limit=1000):
        fresh.put(item.namespace, item.key, item.value)
    return fresh


def test_it_agrees_with_the_in_memory_store(memory):
    scopes = itertools.count()

    @given(scripts())
    def check(script):
        ours, reference = EverwhenStore(memory.scoped(f"s{next(scopes)}")), InMemoryStore()
        for op in [*script, SearchOp((), limit=100), ListNamespacesOp()]:
            got = answer(ours, op)
            if isinstance(op, ListNamespacesOp):
                assert got == answer(without_empty_namespaces(reference), op)
            elif isinstance(op, SearchOp):
                # LangGraph fixes no order, so compare whole results, and each page with its whole.
                whole = op._replace(limit=1000, offset=0)
                everything = contents(answer(ours, whole))
                assert sorted(everything) == sorted(contents(answer(reference, whole)))
                assert contents(got) == everything[op.offset : op.offset + op.limit]
            else:
                assert contents([got]) == contents([answer(reference, op)])

    check()
