"""EverwhenToolSpec gives a model the memory's tools, for one scope."""

from everwhen_llamaindex import EverwhenToolSpec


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
        "set_fact": ["subject", "predicate", "value", "valid_from"],
        "history": ["subject", "predicate"],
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
