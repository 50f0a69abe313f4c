"""withhold, withheld, release, and forget --withheld."""

import pytest

QUESTION = "What am I allergic to?"


@pytest.fixture
def told(memory):
    memory.add("I live in Porto.", session="a", at="2025-03-01")
    message = memory.add("I'm allergic to peanuts.", session="b", at="2025-03-03T10:00")
    memory.add("Noted: no peanuts.", role="assistant", session="b", at="2025-03-03T10:01")
    return message


def test_what_is_withheld_is_listed_and_in_no_answer_until_it_is_released(told, words):
    assert words("withhold", told.citation).status == 0
    listed = words("withheld").out

    assert f"{told.citation}  I'm allergic to peanuts." in listed
    assert "Noted: no peanuts." in listed
    assert "peanuts" not in words("context", QUESTION, "--profile").out

    assert words("release", listed.split()[0]).out == "Released 2 events.\n"
    assert "peanuts" in words("context", QUESTION, "--profile").out
    assert "Nothing is withheld" in words("withheld").err


def test_what_is_not_to_be_brought_up_can_still_be_asked_about(told, memory, words):
    request = words("withhold", memory.statements()[-1].id, "--unless-asked", "--json").json

    assert words("withheld", "--json").json == [request]
    assert "peanuts" not in words("context").out
    assert "peanuts" in words("context", "Am I allergic to peanuts?").out


def test_what_is_withheld_is_erased_by_its_requests_id(told, memory, words):
    request = memory.withhold(told.id)

    assert words("forget", "--withheld", request.id).status == 0
    assert [event.text for event in memory.events()] == ["I live in Porto."]


@pytest.mark.parametrize("arguments", [["release"], ["forget", "--withheld"]])
def test_a_messages_id_is_not_taken_for_a_requests(told, memory, words, arguments):
    memory.withhold(told.id)

    outcome = words(*arguments, told.id)

    assert (outcome.status, len(memory.withheld())) == (1, 1)
    assert "`everwhen withheld`" in outcome.err
