"""What the LangGraph store promises beyond LangGraph's own."""

from typing import TypedDict

import pytest
from langgraph.graph import START, StateGraph
from langgraph.store.base import GetOp, InvalidNamespaceError, PutOp

from everwhen import InvalidArgumentError, Memory
from everwhen_langchain import EverwhenStore

NOTES = ("users", "ana", "notes")


@pytest.fixture
def store(memory):
    return EverwhenStore(memory)


@pytest.fixture
def per_user(memory):
    return EverwhenStore(memory, scope_from=lambda namespace: namespace[1])


def keys(items):
    return [item.key for item in items]


def test_a_graph_node_reads_what_an_earlier_run_put(memory, run):
    store = EverwhenStore(memory, scope_from=lambda namespace: namespace[1])

    class State(TypedDict):
        visits: int

    def count(state, runtime):
        namespace = ("visits", runtime.context["user_id"])
        seen = runtime.store.get(namespace, "count")
        runtime.store.put(namespace, "count", {"n": seen.value["n"] + 1 if seen else 1})

    graph = StateGraph(State).add_node(count).add_edge(START, "count").compile(store=store)
    for _ in range(2):
        run(graph, {"visits": 0}, context={"user_id": "ana"})

    assert store.get(("visits", "ana"), "count").value == {"n": 2}


def test_values_come_back_exactly_as_put_after_a_restart(folder):
    value = {"z": " password=Tr0ub4dor3x \x00", "a": [1, 1.0, True, None, {"é": 2**70}]}
    with Memory(folder, embedder=None, extract="rules") as memory:
        EverwhenStore(memory).put(NOTES, "k", value)
    with Memory(folder, embedder=None, extract="rules") as memory:
        assert repr(EverwhenStore(memory).get(NOTES, "k").value) == repr(value)


def test_changing_a_returned_value_does_not_change_the_store(store):
    store.put(NOTES, "k", {"tags": ["a"]})
    store.get(NOTES, "k").value["tags"].append("b")
    store.search(NOTES)[0].value["tags"].append("c")

    assert store.get(NOTES, "k").value == {"tags": ["a"]}


def test_an_overwrite_keeps_the_time_of_creation(store):
    store.put(NOTES, "k", {"n": 1})
    first = store.get(NOTES, "k")
    store.put(NOTES, "k", {"n": 2})

    for item in (store.get(NOTES, "k"), *store.search(NOTES)):
        assert item.created_at == first.created_at <= item.updated_at


def test_a_delete_erases_every_revision_and_frees_the_key(store, memory, folder):
    store.put(NOTES, "k", {"text": "xylocarp"})
    store.put(NOTES, "k", {"text": "zugzwang"})
    store.delete(NOTES, "k")

    on_disk = b"".join(path.read_bytes() for path in folder.glob("*.*"))
    assert on_disk and b"xylocarp" not in on_disk and b"zugzwang" not in on_disk
    assert store.list_namespaces() == [] and memory.verify().ok
    store.put(NOTES, "k", {"text": "again"})
    assert store.get(NOTES, "k").value == {"text": "again"}


def test_search_ranks_matches_first_then_filters_and_pages(store):
    store.put(NOTES, "car", {"text": "The car is blue", "open": True})
    store.put(NOTES, "bees", {"text": "Bees like thyme", "open": True})
    store.put(NOTES, "hive", {"text": "Hive:\nbees swarm\nin May", "open": False})
    store.put(("users", "anatol"), "other", {"text": "bees swarm"})

    def search(**options):
        return store.search(("users", "ana"), query="bees swarm", **options)

    best, second, unmatched = search()
    assert keys(search()) == ["hive", "bees", "car"]
    assert best.score > second.score and unmatched.score is None
    assert keys(search(limit=1, offset=1)) == keys(search(limit=1, filter={"open": True}))


def test_search_finds_by_meaning_with_the_real_encoder(real_memory):
    store = EverwhenStore(real_memory)
    store.put(NOTES, "job", {"text": "Works as an accountant"})
    store.put(NOTES, "food", {"text": "Loves pizza and pasta"})
    real_memory.flush()

    assert keys(store.search(NOTES, query="Italian cuisine", limit=1)) == ["food"]


def test_only_the_current_indexed_fields_are_searched(store):
    store.put(NOTES, "old", {"text": "bees"})
    store.put(NOTES, "old", {"text": "goats"})
    store.put(NOTES, "hidden", {"text": "bees"}, index=False)
    store.put(NOTES, "elsewhere", {"title": "goats", "text": "bees"}, index=["title"])
    store.put(NOTES, "listed", {"parts": [{"text": "bees"}]}, index=["parts[*].text"])

    found = store.search(NOTES, query="bees")
    assert keys(item for item in found if item.score is not None) == ["listed"]


def test_items_and_conversations_do_not_mix(store, memory):
    memory.add("bees in a chat", session="notes", key="k")
    store.put(("notes",), "k", {"text": "bees in the store"})

    assert [hit.text for hit in memory.recall("bees")] == ["bees in a chat"]
    memory.forget_session("notes")
    assert keys(store.search((), query="bees")) == ["k"]


def test_ranges_take_iso_dates_and_pass_over_items_without_the_field(store):
    for key, value in {"a": {"due": "2025-01-09"}, "b": {"due": "2025-03-01"}, "c": {}}.items():
        store.put(NOTES, key, value)

    assert keys(store.search(NOTES, filter={"due": {"$gt": "2025-02-01"}})) == ["b"]


def test_a_batch_runs_in_order_and_a_bad_label_stops_it_before_any_write(store):
    assert store.batch([PutOp(NOTES, "k", {"n": 1}), GetOp(NOTES, "k")])[1].value == {"n": 1}
    with pytest.raises(InvalidNamespaceError):
        store.batch([PutOp(NOTES, "k", {"n": 2}), PutOp(("jo@example.com",), "k", {})])
    assert store.get(NOTES, "k").value == {"n": 1}


def test_what_the_store_cannot_do_is_refused(store):
    store.put(NOTES, "k", {"n": 1})
    with pytest.raises(InvalidArgumentError, match=r"'\$in' is not a filter operator"):
        store.search(NOTES, filter={"n": {"$in": [1]}})
    with pytest.raises(InvalidArgumentError, match="limit"):
        store.search(NOTES, limit=-1)
    with pytest.raises(InvalidArgumentError, match="JSON"):
        store.put(NOTES, "k", {"n": object()})
    assert store.get(NOTES, "k").value == {"n": 1}


async def test_with_scope_from_forgetting_a_user_erases_their_items_alone(per_user, memory):
    for user in ("ana", "ben"):
        await per_user.aput(("users", user, "notes"), "k", {"text": "bees"})
    assert memory.scopes() == ["ana", "ben"]

    await memory.scoped("ana").aforget_scope()
    assert await per_user.asearch(("users", "ana"), query="bees") == []
    assert await per_user.alist_namespaces(prefix=("users", "ben")) == [("users", "ben", "notes")]


def test_with_scope_from_nothing_spans_users(per_user):
    with pytest.raises(InvalidArgumentError, match="spans scopes"):
        per_user.search(("users",))
    with pytest.raises(InvalidArgumentError, match="spans scopes"):
        per_user.list_namespaces(prefix=("users", "*", "notes"))


@pytest.mark.parametrize(
    ("wanted", "named"),
    [
        ({"$or": [{"n": 1}, {"n": 2}]}, "or"),
        ({"$gt": 1}, "gt"),
        ({"a": {"b": {"$regex": "x"}}}, "regex"),
    ],
)
def test_an_unknown_filter_is_refused_by_name_even_with_no_items(store, wanted, named):
    with pytest.raises(InvalidArgumentError, match=rf"'\${named}'"):
        store.search(NOTES, filter=wanted)


def test_a_dotted_key_is_a_field_s_name_or_else_a_path(store):
    for key, value in {"path": {"a": {"b": 2}}, "name": {"a.b": 2}, "no": {"a": 2}}.items():
        store.put(NOTES, key, value)

    assert keys(store.search(NOTES, filter={"a.b": {"$gt": 1}})) == ["path", "name"]


def test_a_store_follows_what_another_puts_and_erases(store, memory):
    other = EverwhenStore(memory)
    for key in "abc":
        other.put(NOTES, key, {"n": 1})
    assert keys(store.search(NOTES)) == ["a", "b", "c"]

    other.delete(NOTES, "a")
    other.delete(NOTES, "c")
    for n in range(20):
        other.put(NOTES, "a", {"n": n})
    assert [(i.key, i.value["n"]) for i in store.search(NOTES)] == [("b", 1), ("a", 19)]

    memory.forget_scope()
    for n in range(40):
        other.put(("new",), "k", {"n": n})
    assert store.list_namespaces() == [("new",)]


def test_a_key_that_another_deleted_and_put_again_has_a_new_time_of_creation(store, memory):
    other, times = EverwhenStore(memory), []
    for _ in range(2):
        other.delete(NOTES, "k")
        for n in range(3):
            other.put(NOTES, "k", {"n": n})
        times.append(store.get(NOTES, "k").created_at)

    assert times[0] < times[1] == memory.events(kind="item")[0].recorded_at


def test_a_repeated_read_takes_few_events_from_the_log(store, monkeypatch):
    for n in range(60):
        store.put(("many", str(n)), "k", {"n": n})
        store.put(NOTES, "k", {"n": n})
    reads = [lambda: store.get(NOTES, "k"), lambda: store.search(NOTES), store.list_namespaces]
    first, taken, events = [read() for read in reads], [], Memory.events

    def watched(self, **options):
        taken.extend(found := events(self, **options))
        return found

    monkeypatch.setattr(Memory, "events", watched)
    assert [read() for read in reads] == first
    assert len(taken) < 6


def test_a_filter_reaches_matches_that_rank_far_down(store):
    for n in range(260):
        store.put(NOTES, str(n), {"text": "bees" + " and more" * (n // 10), "n": n}, index=["text"])

    found = store.search(NOTES, query="bees", filter={"n": {"$gte": 255}})
    assert len(found) == 5 and all(item.score is not None for item in found)
