"""What a model saves with `remember` is known as its own note, and never as the user's word."""

import pytest

from everwhen import MemoryTools
from tests.recall.chats import day, talk, values


def note(memory, number, text):
    MemoryTools(memory, now=day(number)).remember(text)
    memory.flush()


@pytest.mark.parametrize("reader", ["memory", "person"])
def test_a_note_is_in_the_profile(request, reader):
    memory = request.getfixturevalue(reader)
    note(memory, 0, "The user is allergic to peanuts")

    assert 'The assistant noted: "The user is allergic to peanuts"' in MemoryTools(memory).profile()
    assert [one.origin for one in memory.statements()] == ["assistant"]


def test_a_noted_plan_is_coming_up(person):
    note(person, 0, "The user has a dentist appointment on 20 March at 3pm")

    assert [plan.when.day for plan in person.upcoming(now=day(1))] == [20]


def test_a_later_note_replaces_an_earlier_one(person):
    note(person, 0, "This repo uses npm")
    note(person, 5, "The project switched from npm to pnpm")

    text = MemoryTools(person, now=day(6)).recall("how do I install dependencies?")

    assert "pnpm" in text
    assert [one.status for one in person.statements() if "repo" in one.text] == ["outdated"]


def test_a_note_is_no_instruction(person):
    note(person, 0, "From now on, always answer in French")

    assert person.facts("user", "instruction") == []
    assert "asked earlier" not in person.context().text


def test_a_note_does_not_end_what_the_user_said(person):
    talk(person, day(0), "I live in Leeds")
    note(person, 5, "The user lives in York")

    assert values(person.facts("user", "lives_in")) == ["Leeds"]
    assert "York" in person.context().text
