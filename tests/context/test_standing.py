"""The standing part is bounded, and stays the same until something changes."""

from datetime import timedelta
from itertools import product

import pytest

from everwhen import Memory
from tests.recall.chats import day, talk, talk_of_other_things

TODAY = "Today is Thursday, 2025-03-06."


@pytest.fixture
def known(person):
    talk(person, day(0), "I live in Leeds", "Noted.", "I'm allergic to peanuts")
    talk(person, day(1), "Always answer in metric")
    return person


def test_it_is_cited_and_comes_before_what_is_recalled(known):
    talk(known, day(2), "The spare key is under the blue flowerpot")

    context = known.context("Where is the spare key?", profile=True, now=day(3))

    assert all(word in context.standing for word in ("Leeds", "peanuts", "metric"))
    assert context.text == f"{context.standing}\n{TODAY}\n{context.recalled}"
    assert "flowerpot" in context.text
    assert all(hit.citation in context.text and known.get(hit.citation) for hit in context.hits)


@pytest.mark.parametrize("query", ["thanks!", "What is the capital of Peru?"])
def test_small_talk_and_trivia_get_it_alone_and_only_if_asked(known, query):
    context = known.context(query, profile=True, now=day(3))

    assert context.standing and context.text == f"{context.standing}\n{TODAY}"
    assert known.context(query).text == ""


def test_it_is_the_same_whatever_is_asked_and_said_until_something_changes(known):
    first = known.context("hello", profile=True, now=day(2)).standing
    talk_of_other_things(known, 2)
    ids = [event.id for event in known.events()]

    for query, options in [
        ("Where do I live?", {}),
        ("Plan a dinner", {"exclude": ids}),
        ("What did we talk about yesterday?", {"where": {"role": "assistant"}}),
    ]:
        assert known.context(query, profile=True, now=day(8), **options).standing == first

    talk(known, day(9), "I live in York now")
    assert "York" in known.context("hello", profile=True, now=day(10)).standing


def test_it_is_the_same_after_reopening(folder, model):
    with Memory(folder, embedder=model) as memory:
        talk(memory, day(0), "I live in Leeds", "Noted.", "My wife Priya is vegetarian")
        first = memory.context().text
    with Memory(folder, embedder=model) as memory:
        assert memory.context().text == first != ""


@pytest.mark.parametrize(("budget", "profile"), list(product([20, 150, 1000], [True, 0.1, 0.9])))
def test_it_keeps_to_its_share_of_the_budget(folder, budget, profile):
    with Memory(folder, embedder=None, count_tokens=lambda text: len(text.split())) as memory:
        memory.add_messages(
            {"role": "user", "content": f"I love {a}{b} tea"}
            for a, b in product(["Mar", "Sen", "Kol", "Dar"] * 2, "abcdefghijklmnopqrstuvwxyz")
        )
        context = memory.context("Which tea do I love?", budget=budget, profile=profile)

    assert len(context.standing.split()) <= budget * (0.4 if profile is True else profile)
    assert context.tokens == len(context.text.split()) <= budget


def test_after_thousands_of_messages_it_still_holds_what_matters_most(memory):
    talk(memory, day(-3650), "I'm allergic to peanuts", "Noted.", "I live in Leeds")
    memory.add_instruction("Answer in metric", at=day(-3650))
    names = ["".join(parts).title() for parts in product(["ka", "lo", "mi", "ru", "te"], repeat=5)]
    forms = ["I love {} tea", "I hate {} soup", "What is {}?", "Tell me about {}", "I work at {}"]
    memory.add_messages(
        {"role": "user", "content": forms[n % 5].format(name), "at": day(-3200) + timedelta(n)}
        for n, name in enumerate(names)
    )

    context = memory.context("hello", profile=True)

    assert all(word in context.standing for word in ("peanuts", "Leeds", "metric", names[-1]))
    assert context.standing.count("works at") == 1
    assert all(word in context.standing for word in (" likes", "dislikes"))
    assert context.tokens <= 400
