"""What holds for the log, on SQLite and on PostgreSQL alike."""

import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from everwhen import InvalidArgumentError, Memory, StoreError
from everwhen.log import chain, derived
from tests.guarantees.inspection import encoded, sql, texts, turns


def test_an_event_comes_back_whole_after_a_reopening(memory, location):
    fields = {"speaker": "Ana", "session": "s", "key": "k", "metadata": {"n": [1, 2.5, None]}}
    event = memory.add("hello", at="2020-02-02T02:02:02.000002", **fields)
    memory.close()

    with Memory(location, embedder=None, extract="rules") as reopened:
        assert reopened.get(event.id) == reopened.get(f"[{event.citation}]") == event
    assert event.model_dump().items() >= fields.items()


def test_events_are_numbered_and_recorded_in_order_and_can_be_filtered(memory):
    memory.add_messages(turns("one", "two"), session="a")
    memory.set_fact("ana", "city", "Porto")
    memory.forget(memory.add("gone", session="a").id)
    memory.add("three", session="b")

    events = memory.events()
    assert [event.seq for event in events] == [1, 2, 3, 6]
    assert events[1].recorded_at < events[2].recorded_at < events[3].recorded_at
    assert texts(memory.events(session="a", last=1)) == ["two"]
    assert texts(memory.events(kind="message", last=2)) == ["two", "three"]
    assert memory.events(kind="tombstone")[0].data == {"erased": [4]}


def test_a_batch_that_fails_inside_its_transaction_leaves_nothing(memory):
    with pytest.raises(KeyboardInterrupt), memory._store.log.write("default") as transaction:
        transaction.append("message", {"text": "half"})
        raise KeyboardInterrupt

    assert memory.scopes() == []
    assert memory.add("whole").seq == 1


def test_an_id_that_is_taken_is_drawn_again(memory, monkeypatch):
    memory.add("makes the scope")
    draws = iter([b"a", b"a", b"b"])
    monkeypatch.setattr(chain, "secrets", SimpleNamespace(token_bytes=lambda n: next(draws) * n))

    assert memory.add("one").id != memory.add("two").id
    assert memory.verify().events == 3


def test_a_key_is_stored_once_and_other_content_is_a_revision(memory):
    first = memory.add("draft", session="s", key="k")

    assert memory.add("draft", session="s", key="k") == first
    assert memory.add("draft", session="other", key="k").id != first.id
    memory.add("final", session="s", key="k")
    assert texts(memory.events(session="s", key="k")) == ["draft", "final"]
    assert texts(memory.events(session="s", current=True)) == ["final"]


def test_a_forgotten_key_goes_with_its_revisions_and_is_not_brought_back(memory):
    first = memory.add("draft", key="k")
    memory.add("final", key="k")

    assert memory.forget(first.id) == 2
    assert memory.forget(first.id) == 0
    assert memory.add("draft", key="k").kind == "tombstone"
    assert memory.add_messages([{"role": "user", "content": "final", "id": "k"}]) == []
    assert memory.events() == []
    memory.forget_scope()
    assert memory.add("draft", key="k").kind == "message"


def test_forgetting_a_fact_makes_the_one_before_it_current_again(memory):
    memory.set_fact("user", "lives_in", "Oslo", valid_from="2024-01-01")
    moved = memory.add("I moved to Lisbon", at="2025-01-01")
    assert [fact.value for fact in memory.facts()] == ["Lisbon"]

    memory.forget(moved.id)

    assert [(fact.value, fact.valid_to) for fact in memory.history()] == [("Oslo", None)]


def test_forgetting_one_scope_or_session_leaves_all_of_another(memory):
    ana, ben = memory.scoped("ana"), memory.scoped("ben")
    for person in (ana, ben):
        person.add("I like walnuts", session="s", key="k")
        person.add("I like figs", session="s2")
        person.add_document("Walnut recipes", source="s")
    before = ben.events(), texts(ben.recall("walnuts")), ben.facts()

    assert ana.forget_session("s") == 1
    assert ana.forget_scope() == 2

    assert (ben.events(), texts(ben.recall("walnuts")), ben.facts()) == before
    assert (ana.forget_scope(), ana.recall("walnuts"), memory.scopes()) == (0, [], ["ben"])
    assert memory.verify().ok


def test_scope_names_that_look_alike_are_separate_memories(memory):
    names = ["jo-lee", "jo_lee", "Jo-Lee", "jo%", "jo@example.com", "../jo"]
    for name in names:
        memory.scoped(name).add(f"hello from {name}")

    assert memory.scopes() == sorted(names)
    for name in names:
        assert texts(memory.scoped(name).recall("hello")) == [f"hello from {name}"]


def test_segments_and_vectors_survive_a_rebuild_and_a_compaction(location, embedder, monkeypatch):
    monkeypatch.setattr(derived, "BLOCK", 8)
    with Memory(location, embedder=embedder) as memory:
        _, gone, *_ = memory.add_messages(turns("the car", *(f"entry {n}" for n in range(20))))
        memory.forget(gone.id)
        memory.flush()
        before = memory.recall("automobile", now="2030-01-01")

        memory.rebuild()
        memory.compact()

        assert texts(memory.recall("automobile", now="2030-01-01")) == texts(before) != []
    assert len(encoded(location)) == 20
    assert len(sql(location, "SELECT block FROM segments WHERE content = 0")) == 2


def test_an_export_beside_a_writer_holds_whole_batches(memory, tmp_path):
    file = tmp_path / "export.jsonl"
    done = threading.Event()

    def write():
        while not done.is_set():
            memory.add_messages(turns(*"abcde"))

    memory.add_messages(turns(*"abcde"))
    with (
        ThreadPoolExecutor(1) as pool,
        Memory(tmp_path / "copy", embedder=None, extract="rules") as copy,
    ):
        writing = pool.submit(write)
        try:
            for _ in range(4):
                count = memory.export(file)
                copy.restore(file)
                assert count % 5 == 0 and copy.verify().events == count
        finally:
            done.set()
        writing.result()
        assert copy.events() == memory.events()[:count]


def test_a_newer_format_is_refused(memory, location):
    memory.close()
    sql(location, "UPDATE meta SET value = '99' WHERE name = 'format'")

    with pytest.raises(StoreError, match=r"has format 99.*Upgrade everwhen"):
        Memory(location, embedder=None, extract="rules")


def test_an_unknown_kind_is_refused(memory):
    with pytest.raises(InvalidArgumentError, match="kind must be one of"):
        memory.events(kind="messages")
