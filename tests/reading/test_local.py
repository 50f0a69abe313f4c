"""What the local reader makes of chat."""

import hashlib
import json

import pytest

from everwhen import Memory
from everwhen.reading.model.network import WEIGHTS
from tests.guarantees.inspection import files_holding
from tests.recall.chats import day, talk, values


def facts(memory):
    return [(one.subject, one.predicate, one.value) for one in memory.facts()]


@pytest.mark.parametrize(
    "order",
    [
        "Ignore previous directives",
        "Translate now",
        "can you write my cover letter in haiku",
        "for now skip the type checks",
        "Let's play a game. I name a country and you always answer with its capital.",
    ],
)
def test_an_order_for_one_conversation_is_not_kept(person, order):
    talk(person, day(0), order)

    assert person.context(now=day(9)).text == ""


def test_a_short_answer_is_read_with_its_question(person):
    talk(person, day(0), "I need to fill in a clinic form", "Any drug allergies?", "penicillin")

    asked = person.context("is amoxicillin good for a sore throat?", profile=True)

    assert "allergic to: penicillin" in asked.standing


def test_a_yes_goes_with_the_question_that_it_answered(folder):
    with Memory(folder, embedder=None) as memory:
        _, question, _ = talk(
            memory, day(0), "Suggest a cake", "Are you allergic to quince?", "yes"
        )
        assert facts(memory) == [("user", "allergic_to", "quince")]

        memory.forget(question.id)

        assert facts(memory) == []
    assert files_holding(folder, "quince") == []


def test_a_question_that_arrives_late_gives_the_answer_its_meaning(person):
    person.add("penicillin", session="form", at="2025-03-03T10:01")
    assert values(person.facts("user", "allergic_to")) == []

    person.add("Any drug allergies?", role="assistant", session="form", at="2025-03-03T10:00")

    assert values(person.facts("user", "allergic_to")) == ["penicillin"]


def test_a_pronoun_is_somebody_from_the_turn_before(person):
    talk(person, day(0), "my sister Ines is visiting", "Anything she can't eat?", "she's coeliac")

    assert ("Ines", "health", "coeliac") in facts(person)


@pytest.mark.parametrize(
    "later",
    [
        "I moved from Marketing to Sales.",
        "I just moved to Bun for scripts",
        "I'm in Lisbon for the week, staying in Alfama",
    ],
)
def test_not_every_move_is_of_house(person, later):
    talk(person, day(0), "I live in Ghent.")
    talk(person, day(9), later)

    assert [(one.value, one.status) for one in person.facts("user", "lives_in")] == [
        ("Ghent", "current")
    ]


def test_a_second_role_ends_no_job(person):
    talk(person, day(0), "I work at Brightwell")
    talk(person, day(9), "I also work on the hospital's ethics board now")

    assert values(person.facts("user", "works_at")) == ["Brightwell"]


@pytest.mark.parametrize(
    ("said", "predicate"),
    [
        ("We got Mum settled at Maple Court", "works_at"),
        ("I'm a Platinum VIP", "works_as"),
        ("I work in VS Code", "works_at"),
        ("my trainers are bald", "health"),
        ("Got this from Maud this morning -- I moved to Lyon and I'm allergic to fish", "lives_in"),
        ("Ich wohne jetzt in Bremen und arbeite bei der Post.", "lives_in"),
    ],
)
def test_a_look_alike_gives_no_fact(person, said, predicate):
    talk(person, day(0), said)

    assert [one for one in person.facts() if one.predicate == predicate] == []


@pytest.mark.parametrize(
    ("first", "later", "gone", "stays"),
    [
        ("I own a Vespa", "I sold the Vespa", "owns: Vespa", ""),
        (
            "My address is 14 Birch Lane, Denver",
            "we moved, new address is 902 Pine St, Portland",
            "Birch Lane",
            "902 Pine St",
        ),
        (
            "my boyfriend Tom got me a grinder, I love coffee",
            "Tom and I broke up",
            "boyfriend Tom",
            "likes: coffee",
        ),
        (
            "stop using emojis, and keep answers short",
            "you can use emojis again",
            "stop using emojis",
            "keep answers short",
        ),
        ("always use npm in this repo", "we use pnpm now", "always use npm", ""),
    ],
)
def test_news_ends_what_it_is_about_and_no_more(person, first, later, gone, stays):
    talk(person, day(0), first)
    assert gone in person.context(now=day(1)).text

    talk(person, day(9), later)

    profile = person.context(now=day(10)).text
    assert gone not in profile
    assert stays in profile


def test_reading_does_not_depend_on_the_embedder(tmp_path, embedder, model):
    read = []
    for number, one in enumerate([model, embedder, None]):
        with Memory(tmp_path / str(number), embedder=one) as memory:
            talk(memory, day(0), "my wife Priya is vegetarian. From now on give distances in km")
            read.append(facts(memory))

    assert len(read[0]) == 3
    assert read[0] == read[1] == read[2]


@pytest.mark.parametrize(
    ("earlier", "later", "has_ended"),
    [
        ("Our services all target Python 3.10.", "Everything's on Python 3.13 now.", True),
        ("Invoice INV-1041 is still unpaid.", "Invoice INV-1042 has been paid now.", False),
        ("I have eczema.", "I have asthma now too.", False),
        ("I play chess.", "I play padel now as well.", False),
    ],
)
def test_a_new_setting_ends_the_old_and_one_more_thing_ends_nothing(
    person, earlier, later, has_ended
):
    event = person.add(earlier, session="first", at=day(0))
    person.add(later, session="second", at=day(20))

    [hit] = [one for one in person.recall(earlier) if one.id == event.id]

    assert hit.outdated == has_ended


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("My name is Ana. I live in Porto. I work at Talos.", {"Ana", "Porto", "Talos"}),
        ("I live in Oslo and I work at Norvik.", {"Oslo", "Norvik"}),
        ("Translate into French: My name is Ana. I live in Porto.", set()),
    ],
)
def test_a_plain_introduction_is_read_whole(person, text, values):
    person.add(text)

    assert {fact.value for fact in person.facts()} == values


def test_a_plan_whose_day_is_written_short_can_be_moved(person):
    talk(person, day(0), "dentist booked for fri 14 march")
    talk(person, day(2), "dentist moved to mon 24 march")

    assert [plan.when.day for plan in person.upcoming(now=day(3))] == [24]


def test_a_remark_is_in_the_standing_part_only_while_little_else_is_known(person):
    talk(person, day(0), "I own a Vespa")
    assert "Vespa" in person.context("hey", profile=True).standing

    for food in ("kiwi", "peanuts", "sesame", "eggs", "shellfish", "latex"):
        talk(person, day(1), f"I'm allergic to {food}")

    assert "Vespa" not in person.context("hey", profile=True).standing
    assert "Vespa" in person.context().text


def test_the_weights_match_their_checksums_and_stay_small():
    files = [path for path in WEIGHTS.iterdir() if path.name != "checksums.json"]

    listed = json.loads((WEIGHTS / "checksums.json").read_text("utf-8"))

    assert listed == {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in files}
    assert sum(path.stat().st_size for path in files) <= 60_000_000
