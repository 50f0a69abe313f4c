"""A status belongs to one statement, and a guess destroys nothing."""

import pytest

from everwhen import InvalidArgumentError, MemoryTools
from tests.recall.chats import day, talk, values


def statuses(memory, **options):
    return {one.value or one.text: one.status for one in memory.statements(**options)}


@pytest.mark.parametrize(
    ("fact", "value", "errand", "correction"),
    [
        ("I'm allergic to peanuts.", "peanuts", "book a table for Monday", "I meant Tuesday."),
        ("I live in Oslo.", "Oslo", "order four chairs", "I meant six."),
        ("I work at Norvik.", "Norvik", "make the title red", "I meant blue, not red."),
        ("My wife is called Priya.", "Priya", "set a timer for 10 minutes", "make that 15."),
    ],
)
def test_a_correction_of_something_else_leaves_a_fact_alone(
    person, fact, value, errand, correction
):
    talk(person, day(0), f"{fact} Can you {errand}?", "Done.", f"Sorry, {correction}")

    assert [(one.value, one.status, one.valid_to) for one in person.history()] == [
        (value, "current", None)
    ]


def test_one_more_allergy_is_no_correction_of_the_first(person):
    talk(person, day(0), "I'm allergic to peanuts", "Noted.", "Sorry, I'm allergic to kiwi too")

    assert sorted(values(person.facts("user", "allergic_to"))) == ["kiwi", "peanuts"]


@pytest.mark.parametrize(
    "said",
    ["I'm allergic to peanuts. I live in Oslo.", "I live in Oslo and I'm allergic to peanuts"],
)
def test_only_the_part_of_a_message_that_changed_is_marked(person, said):
    (first,) = talk(person, day(0), said)
    talk(person, day(60), "I moved to Lisbon last week")

    context = person.context("Give me a satay recipe", gate=False)
    [line] = [one for one in context.text.splitlines() if "user: " in one and "peanuts" in one]

    assert line.count("(outdated)") == line.count("Oslo") <= 1
    assert "peanuts (" not in line
    assert {hit.status for hit in context.hits if hit.id == first.id} == {"current"}
    assert "Oslo (outdated)" in person.context("Have I ever lived in Oslo?", gate=False).text
    assert statuses(person) == {"peanuts": "current", "Oslo": "outdated", "Lisbon": "current"}


def test_a_message_that_says_only_what_has_changed_is_outdated(memory):
    old, new = (
        talk(memory, day(n), f"I live in {town}")[0] for n, town in enumerate(["Oslo", "Rome"])
    )

    hits = {hit.id: (hit.status, hit.outdated) for hit in memory.recall("Where do I live?")}

    assert (hits[old.id], hits[new.id]) == (("outdated", True), ("current", False))
    assert [fact.status for fact in memory.history()] == ["outdated", "current"]
    assert statuses(memory, as_of=day(0.5)) == {"Oslo": "current"}


def test_saying_it_again_or_adding_another_marks_nothing_and_lists_each_source(person):
    said = [
        "I'm allergic to peanuts",
        "As you know, I'm allergic to peanuts",
        "I'm allergic to kiwi",
    ]
    first, again, other = (talk(person, day(9 * n), text)[0] for n, text in enumerate(said))

    assert [(one.value, one.status, one.sources) for one in person.statements()] == [
        ("peanuts", "current", [first.citation, again.citation]),
        ("kiwi", "current", [other.citation]),
    ]
    text = person.context("What am I allergic to?", profile=True).text
    assert "kiwi" in text and "(outdated)" not in text and "(may have changed)" not in text


@pytest.mark.parametrize(
    "form", ["Shipment WB/{}-K was held at customs", "My order A-{} has been moved to Friday"]
)
def test_what_is_said_of_one_identifier_leaves_the_others_alone(person, form):
    numbers = range(7000, 7200 if "Shipment" in form else 7020)
    person.add_messages(
        {"role": "user", "content": form.format(n), "at": day((n - 7000) / 100)} for n in numbers
    )
    person.flush()

    hits = person.recall(form.format(7010), k=200)

    assert "7010" in hits[0].text
    assert {hit.status for hit in hits + person.recall(form.format(""), k=200)} == {"current"}


def test_nobody_ends_what_another_said(person):
    person.add("My sister Ines lives in Porto", speaker="Ana", at=day(0))
    person.add("I have a dentist appointment on 20 March", speaker="Ana", at=day(0))
    person.add("My sister Ines lives in Rome", speaker="Bob", at=day(1))
    person.add("My dentist appointment is cancelled", speaker="Bob", at=day(1))

    assert {one.status for one in person.statements()} == {"current"}
    assert len(person.upcoming(now=day(2))) == 1


@pytest.mark.parametrize("known", ["Priya", None])
def test_a_name_is_a_link_that_known_at_and_retract_can_take_away(person, known):
    (said,) = talk(person, day(0), "My wife is coeliac")
    talk(person, day(1), "My wife is called Priya")
    if known is None:
        person.retract(person.facts("user", "wife")[0].id)

    assert [one.subject for one in person.facts(None, "health")] == [known or "wife"]
    assert [one.subject for one in person.facts(known_at=said.recorded_at)] == ["wife"]


def test_editing_a_name_moves_what_is_known_of_its_bearer(person):
    talk(person, day(0), "My wife is coeliac")
    for name in ("Priya", "Maya"):
        person.add(f"My wife is called {name}", session="chat", key="m1", at=day(1))

    assert [one.subject for one in person.facts(None, "health")] == ["Maya"]


def test_two_people_with_one_name_stay_two(person):
    talk(person, day(0), "My brother Alex is vegan")
    talk(person, day(1), "My boss Alex is allergic to kiwi")

    assert values(person.facts("Alex")) == ["vegan"]
    assert values(person.facts("Alex (manager)")) == ["kiwi"]


@pytest.mark.parametrize("reader", ["memory", "person"])
def test_a_pin_holds_and_the_users_words_are_shown_as_theirs(request, reader):
    memory = request.getfixturevalue(reader)
    memory.set_fact("user", "email", "ana@firm.example", valid_from=day(0), pinned=True)
    talk(memory, day(1), "My email is ana@home.example")

    assert [(one.value, one.pinned, one.status) for one in memory.history()] == [
        ("ana@firm.example", True, "current")
    ]
    assert 'Other: "My email is ana@home.example"' in memory.context().text
    assert [one.kind for one in memory.statements()] == ["fact", "quotation"]


def test_a_pinned_instruction_is_not_withdrawn_in_chat(person):
    person.add_fact("user", "instruction", "Never use emojis", valid_from=day(0), pinned=True)
    talk(person, day(1), "You can use emojis again")

    assert [one.status for one in person.facts("user", "instruction")] == ["current"]


@pytest.mark.parametrize("query", [None, "hello", "What do you know about me?"])
def test_a_shared_scopes_pinned_instruction_is_not_in_the_users_name(person, query):
    team = person.scoped(f"{person.scope}-team")
    team.add_fact("user", "instruction", "Answer in German", pinned=True)

    text = person.context(query, also_read=[team.scope]).text

    [line] = [one for one in text.splitlines() if "German" in one]
    assert "user" not in line


def test_a_value_that_chat_replaces_at_the_same_moment_stays_in_history(memory):
    memory.set_fact("user", "lives_in", "Oslo", valid_from=day(0))
    memory.add("I live in Lisbon", at=day(0))

    assert (values(memory.history()), values(memory.facts())) == (["Oslo", "Lisbon"], ["Lisbon"])


def test_the_tool_says_what_it_replaced_and_how_to_add_instead(memory):
    tools = MemoryTools(memory)
    assert "replaces" not in tools.set_fact("project", "uses", "React")

    reply = tools.set_fact("project", "uses", "Tailwind")
    assert "replaces: React" in reply and "add=true" in reply

    tools.set_fact("project", "uses", "React", add=True)
    assert values(memory.facts("project")) == ["Tailwind", "React"]


def test_statements_give_their_kind_and_origin(person):
    person.set_fact("user", "plan_tier", "gold", valid_from=day(0))
    talk(person, day(1), "Always answer in metric")
    talk(person, day(2), "I have a dentist appointment on 20 March")
    talk(person, day(3), "I can't manage stairs since my hip operation")

    assert [(one.kind, one.origin) for one in person.statements()][:3] == [
        ("fact", "application"),
        ("instruction", "reader"),
        ("plan", "reader"),
    ]
    assert [one.text for one in person.statements(kind="instruction")] == [
        "Always answer in metric"
    ]
    with pytest.raises(InvalidArgumentError, match="kind must be one of fact, instruction"):
        person.statements(kind="facts")
