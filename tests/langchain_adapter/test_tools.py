"""The memory tools, under LangChain's standard suites and in a real agent."""

import pytest
from langchain.agents import create_agent
from langchain_core.utils.function_calling import convert_to_openai_tool
from langchain_tests.integration_tests import ToolsIntegrationTests
from langchain_tests.unit_tests import ToolsUnitTests

from everwhen import InvalidArgumentError
from everwhen_langchain import memory_tools
from tests.langchain_adapter.scripted import ScriptedModel, calling, chat, config

EXAMPLES = {
    "recall": {"query": "bees", "as_of": "2025-03-01"},
    "remember": {"text": "Ana keeps bees"},
    "set_fact": {
        "subject": "user",
        "predicate": "city",
        "value": "Oslo",
        "valid_from": None,
        "add": False,
    },
    "history": {"subject": "user", "predicate": "city"},
    "forget": {"citation": "#unknown"},
    "end_fact": {"subject": "user", "predicate": "allergic_to", "value": "kiwi"},
    "add_instruction": {"text": "Answer in metric"},
    "profile": {},
    "upcoming": {},
    "sessions": {},
}


def by_name(memory, **options):
    return {tool.name: tool for tool in memory_tools(memory, **options)}


class EachTool:
    @pytest.fixture(autouse=True, params=EXAMPLES)
    def _choose(self, request, memory):
        self.chosen = by_name(memory, scope_key=None, allow_forget=True)[request.param]

    @property
    def tool_constructor(self):
        return self.chosen

    @property
    def tool_invoke_params_example(self):
        return EXAMPLES[self.chosen.name]


class TestStandardUnitSuite(EachTool, ToolsUnitTests):
    pass


class TestStandardIntegrationSuite(EachTool, ToolsIntegrationTests):
    pass


def test_forgetting_is_opt_in(memory):
    assert list(by_name(memory)) == [name for name in EXAMPLES if name != "forget"]


def test_the_model_is_shown_no_argument_that_chooses_a_scope(memory):
    for name, tool in by_name(memory, allow_forget=True).items():
        shown = convert_to_openai_tool(tool)["function"]
        assert shown["description"]
        assert set(shown["parameters"]["properties"]) == set(EXAMPLES[name])
        assert set(tool.get_input_schema().model_json_schema()["properties"]) == set(EXAMPLES[name])


@pytest.mark.parametrize("named_in", [{"config": config()}, {"context": {"user_id": "ana"}}])
def test_an_agent_s_tools_write_to_the_run_s_user_whatever_the_model_says(memory, run, named_in):
    model = ScriptedModel(replies=[calling("remember", text="Keeps bees", user_id="ben")])
    run(create_agent(model, memory_tools(memory)), chat("Hi"), **named_in)

    assert memory.scopes() == ["ana"]
    assert [event.text for event in memory.scoped("ana").events()] == ["Keeps bees"]


def test_one_set_of_tools_serves_each_user_apart(memory):
    tools = by_name(memory)
    tools["remember"].invoke({"text": "Keeps bees by a quince"}, config("ana"))

    assert "quince" in tools["recall"].invoke({"query": "bees"}, config("ana"))
    assert "quince" not in tools["recall"].invoke({"query": "bees"}, config("ben"))


def test_facts_can_be_set_listed_and_recalled_as_of_a_date(memory):
    tools = by_name(memory, scope_key=None)
    for city, since in [("Oslo", "2020-01-01"), ("Porto", "2024-01-01")]:
        fact = {"subject": "user", "predicate": "lives_in", "value": city, "valid_from": since}
        tools["set_fact"].invoke(fact)

    history = tools["history"].invoke({"subject": "user"})
    then = tools["recall"].invoke({"query": "Where does the user live?", "as_of": "2022-01-01"})
    assert history.index("Oslo") < history.index("Porto")
    assert "Oslo" in then and "Porto" not in then


def test_recall_reads_shared_scopes_but_forget_cannot_erase_them(memory):
    policy = memory.scoped("handbook").add("Refunds take nine days")
    tools = by_name(memory, also_read=["handbook"], allow_forget=True)
    tools["forget"].invoke({"citation": policy.citation}, config())

    assert "nine days" in tools["recall"].invoke({"query": "refunds"}, config())


def test_a_bad_argument_goes_back_to_the_model(memory, run):
    model = ScriptedModel(replies=[calling("recall", query="bees", as_of="last spring")])
    run(create_agent(model, memory_tools(memory)), chat("Hi"), config())

    result = model.prompts[-1][-1]
    assert result.status == "error" and "ISO date" in result.text


def test_a_missing_user_raises_to_the_caller(memory, run):
    model = ScriptedModel(replies=[calling("remember", text="Keeps bees")])
    with pytest.raises(InvalidArgumentError, match="user_id"):
        run(create_agent(model, memory_tools(memory)), chat("Hi"))
    with pytest.raises(InvalidArgumentError, match="scope_key=None"):
        by_name(memory)["recall"].invoke({"query": "bees"})


def test_an_instruction_is_in_the_profile_until_it_is_ended(memory):
    tools = by_name(memory)
    tools["add_instruction"].invoke({"text": "Answer in metric"}, config())
    assert "Answer in metric" in tools["profile"].invoke({}, config())
    assert "metric" not in tools["profile"].invoke({}, config("ben"))

    ended = {"subject": "user", "predicate": "instruction", "value": "Answer in metric"}
    tools["end_fact"].invoke(ended, config())
    assert "metric" not in tools["profile"].invoke({}, config())
