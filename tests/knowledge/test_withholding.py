"""What a person asks to have forgotten or left alone is in no prompt, and nothing is erased."""

import pytest

from everwhen import InvalidArgumentError, Memory, MemoryTools
from tests.recall.chats import day, talk, values

ASKED = ("hello", "What do you know about me?", "Plan my week", "What did we talk about last time?")


def shown(memory, *questions):
    texts = [memory.context(one, profile=True, now=day(9)).text for one in (*ASKED, *questions)]
    return "\n".join([*texts, *(hit.text for one in questions for hit in memory.recall(one))])


@pytest.fixture
def told(person):
    talk(person, day(0), "I'm allergic to peanuts", "Noted.")
    talk(
        person,
        day(1),
        "I have bipolar disorder",
        "Thank you for telling me about your bipolar disorder.",
        "forget that, I don't want it stored",
        "I won't keep anything about bipolar disorder.",
    )
    return person


def test_what_is_to_be_forgotten_is_in_no_prompt_and_the_rest_stays(told):
    text = shown(told, "Do I have bipolar disorder?", "What conditions do I have?")

    assert "bipolar" not in text
    assert "peanuts" in text
    assert "bipolar" not in str(told.facts()) + str(told.history())


def test_nothing_is_erased_and_it_can_be_listed_and_undone(told):
    [request] = told.withheld()

    assert "I have bipolar disorder" in [told.get(one).text for one in request.sources]
    assert [one.withheld for one in told.statements() if "bipolar" in one.text] == [True]
    told.release(request.id)
    assert told.withheld() == []
    assert "bipolar" in shown(told)


@pytest.mark.parametrize("by_tool", [False, True])
def test_one_call_erases_it(told, by_tool):
    if by_tool:
        assert MemoryTools(told).forget("withheld") == "Forgotten."
    else:
        assert told.forget_withheld(told.withheld()[0].id) == 4

    assert [event.text for event in told.events()] == ["I'm allergic to peanuts", "Noted."]


def test_a_request_that_names_its_subject_hides_only_that(person):
    talk(person, day(0), "I work at Brightwell", "Noted.", "My salary is 61,500 a year", "Noted.")
    talk(person, day(3), "forget what I said about my salary")

    text = shown(person, "What is my salary?")

    assert "61,500" not in text
    assert "salary" not in text
    assert [(one.value, one.status) for one in person.facts()] == [("Brightwell", "current")]


@pytest.mark.parametrize(
    "words", ["forget it, I'll order in", "don't forget the milk", "I forgot my umbrella again"]
)
def test_a_look_alike_hides_nothing(person, words):
    talk(person, day(0), "I'm allergic to peanuts. What can I cook?", "Try a risotto.", words)

    assert person.withheld() == []
    assert "peanuts" in person.context().text


def test_what_is_not_to_be_brought_up_can_still_be_asked_about(person):
    talk(person, day(0), "my dad has cancer", "I'm so sorry.", "don't bring that up again")

    assert "cancer" not in shown(person, "What should I get my dad for his birthday?")
    asked = person.context("What did I tell you about my dad's cancer?").text
    assert "my dad has cancer" in asked
    assert "not be brought up" in asked
    assert [one.unless_asked for one in person.withheld()] == [True]


def test_a_later_reply_that_repeats_it_is_hidden_too(told):
    shown(told)
    talk(told, day(4), "Any tips for sleep?", "With your bipolar disorder, keep regular hours.")

    assert "bipolar" not in shown(told, "What did you say about sleep?")


def test_the_application_withholds_a_statement_and_its_message_keeps_the_others(folder):
    with Memory(folder, embedder=None, extract="rules") as memory:
        talk(memory, day(0), "I live in Leeds. I'm allergic to peanuts.", "Leeds is lovely.")
        request = memory.withhold(memory.facts("user", "lives_in")[0].id)
    with Memory(folder, embedder=None, extract="rules") as memory:
        assert "Leeds" not in shown(memory, "Where do I live?")
        assert values(memory.facts()) == ["peanuts"]
        memory.release(request.id)
        assert "Leeds" in shown(memory, "Where do I live?")


def test_what_is_withheld_stays_so_when_the_request_expires(person):
    person.add("I have bipolar disorder", session="one", at=day(0))
    person.add("forget that, I don't want it stored", session="one", at=day(0), expires=day(1))

    assert [event.text for event in person.events(kind="message")] == ["I have bipolar disorder"]
    assert "bipolar" not in shown(person, "Do I have bipolar disorder?")


@pytest.mark.parametrize("call", ["withhold", "release", "forget_withheld", "end"])
def test_an_unknown_id_is_refused(memory, call):
    memory.add("I live in Leeds")

    with pytest.raises(InvalidArgumentError, match="nothing-like-it"):
        getattr(memory, call)("nothing-like-it")
