"""Any statement can be ended or put right, and its message stays."""

import pytest

from everwhen import InvalidArgumentError
from tests.recall.chats import day, talk, values


def test_an_ended_fact_stays_in_history(memory):
    [said] = talk(memory, day(0), "I live in Leeds")

    memory.end(memory.statements()[0].id, at=day(5))

    assert memory.facts() == []
    assert values(memory.facts(as_of=day(2))) == ["Leeds"]
    assert memory.get(said.id).text == said.text


def test_it_cannot_end_before_it_began(memory):
    talk(memory, day(3), "I live in Leeds")

    with pytest.raises(InvalidArgumentError, match="must end after it starts"):
        memory.end(memory.statements()[0].id, at=day(1))


def test_the_right_value_takes_the_wrong_ones_place_and_time(memory):
    talk(memory, day(0), "I live in Leeds")
    talk(memory, day(9), "I moved to York")

    memory.correct(memory.statements()[0].id, "Leek")

    assert values(memory.history()) == ["Leek", "York"]
    assert values(memory.facts(as_of=day(2))) == ["Leek"]


def test_a_plan_can_be_put_right_and_ended(person):
    talk(person, day(0), "I have a dentist appointment on 20 March at 3pm")

    person.correct(person.statements(kind="plan")[0].id, "I have a dentist appointment on 21 March")
    person.flush()
    assert [plan.when.day for plan in person.upcoming(now=day(1))] == [21]

    person.end(person.statements(kind="plan")[0].id, at=day(1))
    assert person.upcoming(now=day(2)) == []
