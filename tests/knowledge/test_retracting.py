"""A retracted fact was never true."""

import pytest

from everwhen import InvalidArgumentError, Memory
from tests.recall.chats import day, talk, values


@pytest.fixture(params=["memory", "person"])
def misread(request):
    """A memory in which the move to Oslo has been retracted."""
    memory = request.getfixturevalue(request.param)
    talk(memory, day(0), "I live in Leeds")
    talk(memory, day(30), "I live in Oslo")
    (wrong,) = memory.facts("user", "lives_in")
    memory.retract(wrong.id)
    return memory


def test_what_it_replaced_holds_again_and_its_message_stays(misread):
    assert [(f.value, f.valid_to) for f in misread.history("user")] == [("Leeds", None)]
    assert [event.text for event in misread.events(kind="message")][-1] == "I live in Oslo"
    assert "Leeds" in misread.context().text
    assert "Oslo" not in misread.context().text


def test_it_stays_retracted_in_a_copy_with_another_reader_and_after_a_rebuild(misread, tmp_path):
    misread.export(tmp_path / "backup.jsonl")

    with Memory(tmp_path / "copy", scope=misread.scope, embedder=None) as copy:
        copy.restore(tmp_path / "backup.jsonl")
        assert values(copy.history("user")) == ["Leeds"]
        copy.rebuild()
        assert values(copy.history("user")) == ["Leeds"]


def test_the_same_value_may_become_true_later(misread):
    talk(misread, day(90), "I live in Oslo")

    assert values(misread.history("user")) == ["Leeds", "Oslo"]
    assert values(misread.facts("user", as_of=day(60))) == ["Leeds"]


def test_a_fact_that_was_said_twice_is_retracted_whole(memory):
    talk(memory, day(0), "I live in Oslo")
    talk(memory, day(30), "I live in Oslo")

    memory.retract(memory.facts()[0].id)

    assert memory.history() == []


def test_the_other_facts_of_its_message_stay(memory):
    talk(memory, day(0), "I live in Oslo. I work at Norvik.")

    memory.retract(memory.facts("user", "lives_in")[0].id)

    assert values(memory.facts()) == ["Norvik"]


def test_what_was_believed_before_is_still_known(memory):
    stated = memory.set_fact("ana", "city", "Oslo", valid_from=day(0), pinned=True)

    memory.retract(memory.facts()[0].id)

    assert (memory.facts(), memory.context("hello").text) == ([], "")
    assert values(memory.facts(known_at=stated.recorded_at)) == ["Oslo"]


def test_an_unknown_id_and_another_scopes_are_refused(memory):
    memory.set_fact("ana", "city", "Oslo")

    for fact_id in ("nothing", memory.facts()[0].id):
        with pytest.raises(InvalidArgumentError, match="No statement has the id"):
            memory.scoped("other").retract(fact_id)
    assert values(memory.facts()) == ["Oslo"]


@pytest.mark.parametrize("reader", ["memory", "person"])
def test_a_value_goes_without_another_that_has_its_letters(request, reader):
    memory = request.getfixturevalue(reader)
    talk(memory, day(0), "I'm allergic to peanuts and nuts")

    memory.retract(next(one.id for one in memory.facts() if one.value == "nuts"))

    assert values(memory.history()) == ["peanuts"]


def test_retracting_a_correction_brings_back_what_it_put_right(person):
    first, *_ = talk(person, day(0), "My sister's called Ana", "Noted.", "sorry, typo, she's Anya")

    person.retract(person.facts()[0].id)

    assert values(person.history()) == ["Ana"]
    assert {hit.status for hit in person.recall("sister") if hit.event_id == first.id} == {
        "current"
    }


@pytest.mark.parametrize(
    "text",
    [
        "Always answer in metric",
        "I have a dentist appointment on Wednesday",
        "I get up at five every day for the early shift",
    ],
)
def test_any_statement_can_be_retracted(person, text):
    talk(person, day(0), text)
    assert person.context(now=day(0)).text
    [statement] = person.statements()

    person.retract(statement.id)

    assert (person.statements(), person.context(now=day(0)).text) == ([], "")


def test_retracting_a_cancellation_brings_the_plan_back(person):
    talk(person, day(0), "I have a dentist appointment on the 9th")
    talk(person, day(1), "I cancelled the dentist appointment")

    person.retract(person.statements(kind="change")[0].id)

    assert len(person.upcoming(now=day(2))) == 1
