"""Each line of a context is true, clear and needed."""

import pytest

from tests.recall.chats import day, talk, talk_of_other_things


def test_a_passing_state_leaves_the_profile_and_an_allergy_does_not(person):
    talk(person, day(0), "I'm pregnant! 7 weeks.", "Congratulations!", "I'm allergic to peanuts")
    talk(person, day(30), "we lost the baby last week")

    soon, late = (person.context("hey", profile=True, now=day(n)).text for n in (31, 570))

    assert "pregnant" not in soon or "lost the baby" in soon
    assert "pregnant" not in late
    assert "peanuts" in late


def test_the_asked_topic_is_followed_to_its_latest_word_and_health_stays_out(person):
    talk(person, day(0), "I work at Brightwell", "Noted.", "I take sertraline every morning")
    talk_of_other_things(person, 1)
    talk(person, day(20), "I have an interview at Kestrel tomorrow, any tips?", "Prepare stories.")
    talk(person, day(30), "I GOT THE JOB!!! start nov 1st")

    text = person.context("Where do I work?", now=day(300)).text

    assert "I GOT THE JOB" in text
    assert "sertraline" not in text


def test_a_mark_stands_after_the_clause_that_changed(person):
    talk(person, day(0), "our CI runs on Jenkins, can you draft an agenda for the retro")
    [said] = person.statements()
    person.end(said.id, at=day(5))

    assert "Jenkins (outdated), can you" in person.context("draft the retro agenda").text


def test_the_later_word_is_never_the_doubted_one(person):
    talk(person, day(0), "im on the gold plan")
    talk(person, day(9), "downgrade me to silver")

    [hit] = [one for one in person.recall("what plan am I on?") if "silver" in one.text]

    assert hit.status == "current"


@pytest.mark.parametrize(
    ("question", "answer", "asked"),
    [
        ("Which city are you flying from?", "Manchester", "Where was I flying from?"),
        ("How many coffees do you drink a day?", "about 2", "How many coffees do I drink?"),
    ],
)
def test_a_short_answer_comes_with_its_question(person, question, answer, asked):
    talk(person, day(0), "I need some advice", question, answer)

    text = person.context(asked, profile=True).text

    assert question in text
    assert answer in text


def test_what_the_application_stated_is_shown_as_the_applications(memory):
    memory.set_fact("user", "plan", "gold")
    talk(memory, day(0), "I live in Leeds")

    lines = memory.context().text.splitlines()

    assert [line.split(":")[0] for line in lines if "gold" in line] == ["The application states"]
    assert [line.split(" #")[0] for line in lines if "Leeds" in line] == [
        "Home: user lives in: Leeds (2025-03)"
    ]


def test_instructions_do_not_crowd_out_the_rest(memory):
    talk(memory, day(0), "I live in Leeds", "Noted.", "I'm allergic to peanuts")
    memory.add_fact("user", "diet", "vegan", valid_from=day(0))
    for number in range(60):
        memory.add_instruction(f"Always follow rule {number} of the house style", at=day(1))

    text = memory.context("hello", profile=True).standing

    assert all(word in text for word in ("Leeds", "peanuts", "vegan", "house style"))


def test_the_profile_changes_only_the_room_of_the_recalled_part(person):
    talk(person, day(0), "The spare key is under the flowerpot")
    talk_of_other_things(person, 1)
    person.add_instruction("Answer in metric")

    plain, with_it = (person.context("Where is my spare key?", profile=p) for p in (False, True))

    assert plain.recalled == with_it.recalled != ""


def test_a_request_about_a_long_reply_gets_the_asked_item(memory):
    items = [f"{n}. Visit the {w} quarter, which repays a whole afternoon." for n, w in ITEMS]
    talk(memory, day(0), "Give me things to do in Porto", "\n".join(["Ideas for Porto:", *items]))

    text = memory.context("What was the 27th idea for Porto that you gave me?", budget=150).text

    assert "27. Visit the q27 quarter" in text


ITEMS = [(number, f"q{number}") for number in range(1, 41)]


def test_explain_gives_the_reason_for_which_each_line_was_taken(memory):
    talk(memory, day(0), "The spare key is under the flowerpot")
    memory.set_fact("user", "plan", "gold", pinned=True)

    context = memory.context("Where is the spare key?", explain=True)

    assert [context.reasons[hit.citation] for hit in context.hits] == [
        "it is pinned",
        "it matches best",
    ]


def test_a_passing_state_is_no_fact_that_would_hold_for_good(person):
    talk(person, day(0), "Ive broken my wrist so Im typing one handed", "Oh no.", "I have asthma")

    assert [fact.value for fact in person.facts("user", "health")] == ["asthma"]
    assert "wrist" in person.context("What did I break?", now=day(3)).text
