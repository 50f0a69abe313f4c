"""What is known follows from the set of events and their own times, and from nothing else."""

from uuid import uuid4

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from everwhen import Memory
from everwhen.log import derived
from tests.knowledge.histories import SAYINGS, Step, account, histories, statements, told
from tests.recall.chats import day

few = settings(max_examples=12)


@pytest.fixture
def fresh(shared):
    return lambda: shared.scoped(uuid4().hex)


@few
@given(histories(), st.randoms(use_true_random=False))
def test_any_order_of_arrival_gives_the_same_account(fresh, steps, chance):
    shuffled = fresh()
    for step in chance.sample(steps, len(steps)):
        step.tell(shuffled)
        shuffled.statements()  # So that each is linked to what came before it.

    assert account(shuffled) == account(told(fresh(), steps))


@settings(max_examples=5)
@given(histories(), st.data())
def test_so_do_a_reopen_a_rebuild_and_a_restore(tmp_path_factory, model, monkeypatch, steps, data):
    monkeypatch.setattr(derived, "BLOCK", 32)  # Even a short history is then saved in pieces.
    folder = tmp_path_factory.mktemp("stores")
    with Memory(folder / "first", embedder=model) as memory:
        events = [step.tell(memory) for step in steps]
        memory.flush()
        memory.forget(data.draw(st.sampled_from(events)).id)
        expected = account(memory)
        memory.export(folder / "backup.jsonl")

    with Memory(folder / "first", embedder=model) as memory:
        assert account(memory) == expected
        memory.rebuild()
        assert account(memory) == expected
    with Memory(folder / "copy", embedder=model) as memory:
        memory.restore(folder / "backup.jsonl")
        assert account(memory) == expected


@few
@given(histories(), st.data())
def test_forgetting_equals_never_having_said_it(fresh, steps, data):
    memory, place = fresh(), data.draw(st.integers(0, len(steps) - 1))
    events = [step.tell(memory) for step in steps]
    account(memory)

    memory.forget(events[place].id)

    assert account(memory) == account(told(fresh(), steps[:place] + steps[place + 1 :]))


@few
@given(histories(), st.data())
def test_retracting_equals_never_having_said_it(fresh, steps, data):
    memory = fresh()
    events = [step.tell(memory) for step in steps]
    if not (known := memory.statements()):
        return
    retracted = data.draw(st.sampled_from(known))

    memory.retract(retracted.id)

    # Its message stays, and so still parts a later "she" from the turns before it.
    rest = [
        step._replace(what="How do tides work?") if event.citation in retracted.sources else step
        for step, event in zip(steps, events, strict=True)
    ]
    assert account(memory) == account(told(fresh(), rest))


@few
@given(
    histories(),
    st.integers(0, 10),
    st.sampled_from(
        [
            *((text, "Bob") for text in SAYINGS),
            ("I own a tandem", None),
            ("My son is called Idris", None),
            ("How do tides work?", None),
            ("Shipment WB/7051-K has been cancelled", None),
        ]
    ),
)
def test_another_topic_speaker_or_identifier_changes_no_status(fresh, steps, when, other):
    memory = told(fresh(), steps)
    memory.add("My shipment WB/7050-K arrives on 20 March", session="post", at=day(-1))
    before = statements(memory)

    memory.add(other[0], speaker=other[1], session="other", at=day(when + 0.5))

    assert [one for one in statements(memory) if one["at"].hour == day(0).hour] == before


@few
@given(histories(SAYINGS), st.integers(0, 9))
def test_no_guess_changes_what_the_application_has_pinned(fresh, steps, when):
    memory, pins = fresh(), {"lives_in": "Oslo", "allergic_to": "kiwi", "wife": "Maya"}
    pins["instruction"] = "Never use emojis"
    for pin in pins.items():
        Step(pin, when, 20).tell(memory, pinned=True)

    told(memory, steps)

    held = {one.predicate: one for one in memory.facts("user") if one.pinned}
    assert {name: (one.value, one.status) for name, one in held.items()} == {
        name: (value, "current") for name, value in pins.items()
    }


@few
@given(histories())
def test_a_value_leaves_history_only_if_it_is_named_or_corrected_in_its_conversation(fresh, steps):
    memory = fresh()
    for step in steps:
        before = memory.history()
        step.tell(memory)
        after = {one.value for one in memory.history()}

        for lost in (one for one in before if one.value not in after):
            is_its_conversation = memory.get(lost.event_id).session == f"day {step.day}"
            assert lost.value in step.what or (is_its_conversation and "orry" in step.what)
