"""EverwhenToolSpec gives a model the memory's tools, for one scope."""

import pytest

from everwhen_llamaindex import EverwhenToolSpec
from tests.llamaindex_adapter.scripted import assistant, call, logged, result


def tools(memory, **options):
    return {t.metadata.name: t for t in EverwhenToolSpec(memory, **options).to_tool_list()}


def test_the_model_is_offered_no_scope_and_no_forgetting(alice):
    offered = {
        name: list(tool.metadata.get_parameters_dict()["properties"])
        for name, tool in tools(alice).items()
    }

    assert offered == {
        "recall": ["query", "as_of"],
        "remember": ["text"],
        "set_fact": ["subject", "predicate", "value", "valid_from", "add"],
        "history": ["subject", "predicate"],
        "profile": [],
        "add_instruction": ["text"],
        "end_fact": ["subject", "predicate", "value"],
        "upcoming": [],
        "sessions": [],
    }


async def test_facts_can_be_set_and_asked_about_at_a_date(alice):
    tool = tools(alice)
    tool["set_fact"].call("user", "lives_in", "Oslo", "2020-01-01")
    await tool["set_fact"].acall("user", "lives_in", "Porto", "2024-01-01")

    then = (await tool["recall"].acall("Where does the user live?", as_of="2022-01-01")).content
    history = tool["history"].call("user").content

    assert "Oslo" in then and "Porto" not in then
    assert history.index("Oslo") < history.index("Porto")


def test_forgetting_is_opt_in_and_stays_out_of_shared_scopes(memory, alice):
    shared = memory.scoped("handbook").add("Each locker has a key")
    own = alice.add("My locker is by the kumquat")
    tool = tools(alice, also_read=["handbook"], allow_forget=True)

    for event in (own, shared):
        tool["forget"].call(event.citation)

    found = tool["recall"].call("locker").content
    assert "has a key" in found and "kumquat" not in found


def test_an_instruction_is_in_the_profile_until_it_is_ended(alice):
    tool = tools(alice)

    tool["add_instruction"].call("Answer in metric")
    before = tool["profile"].call().content
    tool["end_fact"].call("user", "instruction", "Answer in metric")

    assert "Answer in metric" in before
    assert "metric" not in tool["profile"].call().content


def test_the_tools_count_days_in_the_users_zone(alice):
    tool = tools(alice, now="2026-03-02T21:00", timezone="America/Los_Angeles")

    tool["remember"].call("The boiler is mended")

    assert alice.events()[0].at.isoformat() == "2026-03-03T05:00:00+00:00"
    assert "Mon 2026-03-02 21:00" in tool["sessions"].call().content


@pytest.mark.parametrize("name", ["profile", "upcoming", "sessions"])
@pytest.mark.parametrize("is_known", [False, True])
def test_what_a_tool_without_arguments_showed_is_not_stored(alice, chat, name, is_known):
    if is_known:
        alice.add_instruction("Answer in metric")
        alice.add("Hello", session="earlier")

    chat.put_messages([call(name), result(tools(alice)[name].call().content), assistant("Done.")])

    assert chat.get_all() == [assistant("Done.")]


def test_a_list_of_plans_is_not_stored_wherever_it_comes_back(alice, chat):
    plans = "[#abcde23456] Mon 2026-03-09 10:00: Dentist\n[#abcde23457] Tue 2026-03-10: Vet"

    chat.put(assistant(f"Observation: {plans}\nAnswer: Two things."))

    assert "Dentist" not in logged(alice)[0] and "Vet" not in logged(alice)[0]
    assert logged(alice)[0].endswith("Two things.")


def test_an_applications_own_profile_tool_is_kept(chat):
    said = [call("profile"), result("Gold member since 2019")]

    chat.put_messages(said)

    assert chat.get_all() == said
