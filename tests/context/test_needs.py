"""A context holds what a request needs, however that is worded."""

import re

import pytest

from tests.recall.chats import day, talk, talk_of_other_things


@pytest.fixture(scope="module")
def lived(shared):
    memory = shared.scoped("needs")
    talk(memory, day(0), "we're at S10 2TN now", "Thanks, noted.")
    talk(memory, day(1), "I was diagnosed coeliac", "I'm sorry to hear that.")
    talk_of_other_things(memory, 2)
    return memory


@pytest.mark.parametrize("profile", [False, True])
@pytest.mark.parametrize(
    "query", ["whats my postcode", "whats my postcode?", "What's my postcode?", "WHATS MY POSTCODE"]
)
def test_capitals_and_question_marks_do_not_decide_what_is_found(lived, query, profile):
    assert "S10 2TN" in lived.context(query, profile=profile).text


@pytest.mark.parametrize("profile", [False, True])
def test_a_need_is_met_that_shares_no_word_with_the_request(lived, profile):
    assert "coeliac" in lived.context("Plan a dinner for Friday", profile=profile).text


def test_a_policy_is_found_by_a_complaint_that_shares_no_word_with_it(person):
    for source, text in [
        ("returns", "Returns policy: damaged or broken goods are replaced or refunded in 30 days."),
        ("hours", "Our shop opens at nine and closes at five, Monday to Saturday."),
        ("loyalty", "Members earn one point for each pound that they spend."),
    ]:
        person.add_document(text, source=source)
    person.flush()

    assert "Returns policy" in person.context("it arrived smashed").text


def test_asking_what_is_known_gives_the_profile(person):
    talk(person, day(0), "I have coeliac disease", "Noted.", "I live in Leeds")

    text = person.context("What do you know about me?").text

    assert all(word in text for word in ("coeliac", "Leeds"))


def test_without_the_gate_anything_gets_a_context(lived):
    assert lived.context("What is the capital of Peru?").text == ""
    assert lived.context("What is the capital of Peru?", gate=False).hits


@pytest.mark.parametrize("reader", ["memory", "person"])
@pytest.mark.parametrize(
    ("fact", "question"),
    [
        ("My locker code at the gym is 4417", "What is my locker code?"),
        ("The plumber we used is called Declan", "who was the plumber we used"),
    ],
)
def test_earlier_askings_do_not_bury_the_answer(request, reader, fact, question):
    memory = request.getfixturevalue(reader)
    (stated,) = talk(memory, day(0), fact)
    for number in range(1, 9):
        talk(memory, day(number), question, "I'm sorry, I don't have that information.")

    assert memory.recall(question)[0].event_id == stated.id
    assert fact[-4:] in memory.context(question).text


def test_a_statement_too_unsure_for_a_fact_is_still_in_the_profile(lived):
    assert "coeliac" in lived.context("What do you know about me?").text


def test_a_count_gets_its_long_messages_whole(person):
    rambling = (
        "I have been meaning to ask about the allotment, which has had a hard year with the slugs "
        "and the late frost, and my neighbour keeps leaving the gate open so that the hens get in. "
        "I went to the {} film festival last weekend. The train was late and we missed the soup."
    )
    said = [rambling.format(town) for town in ("Leeds", "Ghent")]
    for number, text in enumerate(said):
        talk(person, day(number), text)
    talk_of_other_things(person, 3)

    shown = person.context("How many film festivals did I go to?", now=day(40)).text

    assert all(text in shown for text in said)


def test_a_cut_list_has_no_number_without_its_item(person):
    items = (f"{n}. Prune the {'roses' if n == 7 else 'hedge'} well." for n in range(1, 90))
    talk(person, day(0), "Give me a garden plan", "\n".join(items))

    shown = person.context("When did you say to prune the roses?", budget=120, now=day(1)).text

    assert "7. Prune the roses" in shown
    assert not re.search(r"\d\. …", shown)
