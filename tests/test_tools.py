from everwhen import MemoryTools
from tests.citations import cited


def test_a_model_can_remember_recall_and_forget(memory):
    tools = MemoryTools(memory)
    citation = tools.remember("The user's boat is called Marigold").split()[-1].rstrip(".")

    recalled = tools.recall("What is the boat called?")

    assert cited(memory, recalled) == [memory.get(citation).id]
    assert tools.forget(f"[{citation}]") == "Forgotten."
    assert tools.recall("boat") == "Nothing is remembered about that."


def test_a_model_can_set_a_fact_and_look_back(memory):
    tools = MemoryTools(memory)
    tools.set_fact("user", "lives_in", "Oslo", "2020-01-01")
    tools.set_fact("user", "lives_in", "Lisbon", "2023-01-01")

    assert "Oslo" in tools.recall("Where do I live?", as_of="2021-01-01")
    assert "2020-01-01 to 2023-01-01: user lives_in Oslo" in tools.history("user")


def test_a_shared_scope_is_read_but_cannot_be_erased(memory):
    shared = memory.scoped("handbook").add("Expenses are paid on Fridays")
    tools = MemoryTools(memory.scoped("ana"), also_read=["handbook"])

    assert "Fridays" in tools.recall("when are expenses paid?")
    assert tools.forget(shared.citation) == "There is no memory with that citation."


def test_a_model_that_changes_a_pinned_fact_leaves_it_pinned(memory):
    memory.set_fact("user", "allergy", "nuts", valid_from="2020-01-01", pinned=True)

    MemoryTools(memory).set_fact("user", "allergy", "nuts and sesame")

    assert "nuts and sesame" in memory.context("hello").text


def test_a_model_is_told_when_a_forgotten_fact_was_stated_twice(memory):
    first = memory.set_fact("user", "lives_in", "Oslo", valid_from="2020-01-01")
    second = memory.set_fact("user", "lives_in", "Oslo", valid_from="2021-01-01")
    tools = MemoryTools(memory)

    assert second.citation in tools.forget(first.citation)
    assert tools.forget(second.citation) == "Forgotten."
