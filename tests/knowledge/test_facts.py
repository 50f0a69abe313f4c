from datetime import UTC, datetime

import pytest

from everwhen import InvalidArgumentError


def values(facts):
    return [fact.value for fact in facts]


def test_a_late_report_lands_in_its_own_window(memory):
    memory.set_fact("ana", "city", "Porto", valid_from="2025-06-01")
    memory.set_fact("Ana", "city", "Oslo", valid_from="2024-01-01")

    oslo, porto = memory.history("ANA", "city")

    assert values(memory.facts("ana", "city")) == ["Porto"]
    assert (oslo.value, oslo.valid_to) == ("Oslo", porto.valid_from)
    assert values(memory.facts("ana", as_of="2025-05-31T23:59:59")) == ["Oslo"]
    assert values(memory.facts("ana", as_of="2025-06-01")) == ["Porto"]


def test_known_at_shows_what_was_believed_before_a_correction(memory):
    wrong = memory.set_fact("ana", "born_in", "Braga", valid_from="1990-01-01")
    memory.set_fact("ana", "born_in", "Bragança", valid_from="1990-01-01")

    assert values(memory.history("ana")) == ["Bragança"]
    assert values(memory.facts("ana", known_at=wrong.recorded_at)) == ["Braga"]
    assert "Bragança" not in memory.context("where was ana born", known_at=wrong.recorded_at).text


def test_many_values_hold_at_once_until_each_is_ended(memory):
    for library in ("numpy", "pandas", "scipy"):
        memory.add_fact("app", "depends_on", library, valid_from="2024-01-01")

    memory.end_fact("app", "depends on", "Pandas", at="2025-01-01")
    assert values(memory.facts("app")) == ["numpy", "scipy"]
    memory.end_fact("app", "depends_on")
    assert memory.facts("app") == []
    assert len(memory.facts("app", as_of="2024-06-01")) == 3


def test_a_window_that_ends_before_it_starts_is_refused(memory):
    with pytest.raises(InvalidArgumentError, match="must end after it starts"):
        memory.set_fact("ana", "city", "Oslo", valid_from="2025-01-01", valid_to="2024-01-01")
    memory.set_fact("ana", "city", "Oslo", valid_from="2025-01-01")
    with pytest.raises(InvalidArgumentError, match="must end after it starts"):
        memory.end_fact("ana", "city", at="2024-01-01")

    assert len(memory.events()) == 1


def test_chat_and_set_fact_meet_in_one_history(memory):
    memory.set_fact("user", "lives_in", "Oslo", valid_from="2020-01-01")
    message = memory.add("I moved to Lisbon last week", at="2023-05-10")

    oslo, lisbon = memory.history("user", "lives_in")

    assert (lisbon.value, memory.get(lisbon.citation)) == ("Lisbon", message)
    assert datetime(2023, 5, 1, tzinfo=UTC) <= oslo.valid_to == lisbon.valid_from < message.at


def test_a_rough_date_does_not_put_the_newer_statement_first(memory):
    memory.add("I live in Oslo")
    memory.add("I moved to Lisbon last week")

    assert values(memory.facts("user", "lives_in")) == ["Lisbon"]


def test_a_statement_belongs_to_its_speaker_and_never_to_the_assistant(memory):
    memory.add("I live in Ghent", speaker="Ben")
    memory.add("I live in Paris", role="assistant")

    assert [(fact.subject, fact.value) for fact in memory.facts()] == [("Ben", "Ghent")]


def test_a_revised_message_takes_its_fact_with_it(memory):
    memory.add("I live in Gent", key="m1")
    memory.add("I live in Ghent", key="m1")

    assert values(memory.history("user")) == ["Ghent"]


def test_a_stale_statement_ranks_below_the_current_one_and_is_marked(real_memory):
    real_memory.add("I work at Norvik", at="2024-01-10")
    real_memory.add("I work at Talos now", at="2024-09-10")
    real_memory.flush()

    said = [hit for hit in real_memory.recall("Where do I work?") if hit.kind == "message"]
    text = real_memory.context("Where do I work?").text

    assert [(hit.text, hit.outdated) for hit in said] == [
        ("I work at Talos now", False),
        ("I work at Norvik", True),
    ]
    assert text.index("Talos") < text.index("(outdated): I work at Norvik")


@pytest.mark.parametrize(
    "asking",
    [
        {"query": "Where do I work?", "as_of": "2024-05-01"},
        {"query": "Where did I work in May 2024?"},
        {"query": "Where did I work 7 monnths ago?", "now": "2024-12-01"},
    ],
)
def test_a_past_time_gives_the_earlier_fact(memory, asking):
    memory.add("I work at Norvik", at="2024-01-10")
    memory.add("I work at Talos now", at="2024-09-10")

    hits = memory.recall(**asking)

    assert "Norvik" in hits[0].text
    assert not hits[0].outdated
    assert [hit.text for hit in hits if hit.kind == "fact"] == ["user works at: Norvik"]


def test_a_question_about_before_brings_the_closed_window(memory):
    memory.set_fact("user", "lives_in", "Oslo", valid_from="2020-01-01")
    memory.set_fact("user", "lives_in", "Lisbon", valid_from="2023-01-01")

    assert "Oslo" not in memory.context("Where do I live?").text
    assert "Oslo (2020-01-01 to 2023-01-01)" in memory.context("Where did I live before?").text


def test_a_change_of_taste_keeps_both_and_shows_the_later_as_current(memory):
    memory.add("I love olives", at="2024-01-01")
    memory.add("I can't stand olives", at="2025-01-01")

    said = [hit for hit in memory.recall("Do I love olives?") if hit.kind == "message"]

    assert [(hit.text, hit.outdated) for hit in said] == [
        ("I can't stand olives", False),
        ("I love olives", True),
    ]
    assert [(fact.predicate, fact.value) for fact in memory.facts()] == [("dislikes", "olives")]


def test_recall_follows_two_hops_in_either_direction(memory):
    for goal, task, owner in (("0015", "TASK-7", "Ines Prado"), ("0016", "TASK-8", "Omar Haddad")):
        memory.add_fact(f"Goal {goal}", "has_task", task)
        memory.set_fact(task, "owner", owner)

    forwards = memory.context("who owns the task for Goal 0015?").text
    backwards = memory.context("which goal is Omar Haddad working towards?").text

    assert ("Ines" in forwards, "Omar" in forwards) == (True, False)
    assert ("Goal 0016" in backwards, "Goal 0015" in backwards) == (True, False)


def test_a_hub_does_not_flood_a_context(memory):
    for number in range(100, 160):
        memory.set_fact(f"TASK-{number}", "status", "open")
        memory.add_fact("Atlas", "includes", f"TASK-{number}")

    hits = memory.context("Tell me about TASK-123").hits

    assert len(hits) == 2
    assert all("TASK-123" in hit.text for hit in hits)


def test_the_graph_links_entities_to_facts_and_to_what_mentions_them(memory):
    memory.set_fact("INV-2041", "billed_to", "Norvik", valid_from="2024-01-01")
    memory.set_fact("INV-2041", "billed_to", "Talos Labs", valid_from="2025-01-01")
    message = memory.add("Chased inv-2041 with talos labs")
    memory.add("The labs at Talos are shut")
    memory.add_document("INV-2041 is overdue.", source="ledger.md")

    graph = memory.graph()

    assert sorted(graph.edges(data="predicate")) == sorted(
        [
            ("INV-2041", "Talos Labs", "billed_to"),
            (message.citation, "INV-2041", "mentions"),
            (message.citation, "Talos Labs", "mentions"),
            ("ledger.md:1-1", "INV-2041", "mentions"),
        ]
    )
    assert list(memory.graph(as_of="2024-06-01").edges()) == [("INV-2041", "Norvik")]
    graph.clear()
    assert memory.graph().number_of_edges() == 4


def test_an_old_fact_is_reached_among_hundreds_of_newer_ones(memory):
    memory.add("I live in Ghent")
    memory.add_messages([{"role": "user", "content": f"I love Brand{n} tea"} for n in range(600)])

    assert len(memory.facts("user", "likes")) == 600
    assert "graph" in memory.recall("Where do I live?")[0].signals


def test_a_plain_verb_is_not_taken_for_small_talk(memory):
    memory.set_fact("user", "works_at", "Norvik", valid_from="2022-01-01")
    memory.set_fact("user", "works_at", "Talos", valid_from="2025-01-01")

    assert [hit.text for hit in memory.context("Where did I work in 2023?").hits] == [
        "user works at: Norvik"
    ]


def test_a_date_beside_the_point_does_not_hide_what_holds_now(memory):
    memory.set_fact("user", "address", "1 Elm Row", valid_from="2022-01-01")
    memory.set_fact("user", "address", "9 Oak Lane", valid_from="2024-01-01")

    assert "Oak Lane" in memory.context("My lease began in March 2019. What is my address?").text
    assert "Oak Lane" in memory.context("I moved in March 2023. What is my address now?").text
    assert memory.context("What was my address in March 2019?").text == ""


@pytest.mark.parametrize(
    ("said", "holding"),
    [
        ("sooo i just moved to austin", {"austin", "Stripe"}),
        ("yo i moved to austin", {"austin", "Stripe"}),
        ("got a new job at figma!", {"chicago", "figma"}),
        ("i quit stripe", {"chicago"}),
        ("quit stripe, started at figma on monday", {"chicago", "figma"}),
        ("I quit Stripe and started at Figma on Monday.", {"chicago", "Figma"}),
        ("my sister got a new job at figma", {"chicago", "Stripe"}),
        ("Tom was bored and quit Stripe", {"chicago", "Stripe"}),
        ("I quit smoking and started at Equinox", {"chicago", "Stripe"}),
        ("got a new job at figma?", {"chicago", "Stripe"}),
    ],
)
def test_casual_chat_changes_only_what_it_states(memory, said, holding):
    memory.add("i live in chicago. I work at Stripe.", at="2025-01-10")
    memory.add(said, at="2025-02-12")

    assert {fact.value for fact in memory.facts("user")} == holding


def test_a_question_may_leave_its_subject_out(real_memory):
    real_memory.add("I am allergic to shellfish.")

    assert "shellfish" in real_memory.context("any food allergies?").text
