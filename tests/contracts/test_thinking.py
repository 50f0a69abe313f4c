"""A thread goes on with a model whose thinking is bound to all that came before it."""

import json

import pytest
from anthropic import BadRequestError
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain_anthropic import ChatAnthropic
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command
from llama_index.core.agent.workflow import FunctionAgent
from llama_index.core.workflow import Context, HumanResponseEvent

from everwhen_langchain import EverwhenMiddleware
from everwhen_llamaindex import EverwhenMemory
from tests.contracts.bridge import llamaindex_claude
from tests.contracts.providers import Call
from tests.langchain_adapter.scripted import chat, config, weather
from tests.llamaindex_adapter.scripted import MAKES_AGENTS
from tests.llamaindex_adapter.test_runs import open_locker, saved_while_waiting

MODEL, QUESTION = "claude-fable-5-1", "Where is my locker?"
WEATHER = Call("weather", {"city": "Oslo"})
APPROVE = Command(resume={"decisions": [{"type": "approve"}]})

either_placement = pytest.mark.parametrize("placement", ["message", "system"])


def claude(mock, **options):
    return ChatAnthropic(model=MODEL, api_key="none", base_url=mock.url, max_retries=0, **options)


def forgetting(ana):
    def tidy() -> str:
        """Tidy up."""
        return str(ana.forget_session("earlier"))

    return tidy


def test_the_mock_refuses_thinking_whose_history_has_changed(anthropic):
    reply = claude(anthropic).invoke("Hello")
    claude(anthropic).invoke([("user", "Hello"), reply, ("user", "Thanks")])

    with pytest.raises(BadRequestError, match="different conversation"):
        claude(anthropic).invoke([("user", "Hello there"), reply, ("user", "Thanks")])


@either_placement
@pytest.mark.parametrize("version", ["v0", "v1"])
def test_a_langchain_thread_goes_on_and_a_turn_keeps_its_own_thinking(
    memory, ana, anthropic, placement, version
):
    anthropic.replies = ["Hello.", WEATHER, WEATHER, "Wet."]
    agent = create_agent(
        claude(anthropic, output_version=version),
        [weather],
        middleware=[EverwhenMiddleware(memory, placement=placement)],
        checkpointer=InMemorySaver(),
    )
    for words in ("Hi", QUESTION, "Thanks"):
        state = agent.invoke(chat(words), config())

    assert [request.thoughts for request in anthropic.requests] == [0, 0, 1, 2, 0]
    assert str(state["messages"]).count("Hmm.") == 5


@either_placement
def test_a_langchain_turn_goes_on_after_a_forget(memory, ana, anthropic, placement):
    anthropic.replies = [Call("tidy", {}), WEATHER]
    middleware = [EverwhenMiddleware(memory, placement=placement)]
    agent = create_agent(claude(anthropic), [forgetting(ana), weather], middleware=middleware)
    agent.invoke(chat(QUESTION), config())

    assert ["kumquat" in request.text for request in anthropic.requests] == [True, False, False]
    assert anthropic.requests[-1].thoughts == 1


def test_two_workers_take_turns_to_resume_while_the_profile_changes(memory, ana, anthropic):
    anthropic.replies, saver = [WEATHER, WEATHER, "Wet."], InMemorySaver()
    one, other = (
        create_agent(
            claude(anthropic),
            [weather],
            middleware=[HumanInTheLoopMiddleware({"weather": True}), EverwhenMiddleware(memory)],
            checkpointer=saver,
        )
        for _ in range(2)
    )
    one.invoke(chat(QUESTION), config())
    ana.add_instruction("Be brief")
    other.invoke(APPROVE, config())

    assert one.invoke(APPROVE, config())["messages"][-1].text == "Wet."


@MAKES_AGENTS
@either_placement
async def test_a_llamaindex_thread_goes_on_also_after_a_forget(ana, anthropic, placement):
    anthropic.replies = ["Hello.", WEATHER, Call("tidy", {}), "Done."]
    llm = llamaindex_claude(anthropic)
    agent = FunctionAgent(llm=llm, tools=[weather.func, forgetting(ana)], streaming=False)
    memory = EverwhenMemory.from_memory(ana, placement=placement)
    for words in ("Hi", QUESTION, "Thanks"):
        await agent.run(words, memory=memory)

    assert len(anthropic.requests) == 5 and anthropic.requests[2].thoughts == 1
    assert "kumquat" in anthropic.requests[2].text
    assert "kumquat" not in anthropic.requests[-1].text


@MAKES_AGENTS
@pytest.mark.filterwarnings("ignore:is_running called from within")
@pytest.mark.parametrize("has_changed", [False, True])
async def test_a_saved_llamaindex_run_is_resumed(ana, anthropic, has_changed):
    anthropic.replies = [Call("open_locker", {}), "It is open."]
    agent = FunctionAgent(llm=llamaindex_claude(anthropic), tools=[open_locker], streaming=False)
    saved = await saved_while_waiting(agent, EverwhenMemory.from_memory(ana, session="chat"))
    if has_changed:
        ana.add_instruction("Be brief")

    memory = EverwhenMemory.from_memory(ana, session="chat")
    run = agent.run(ctx=Context.from_dict(agent, json.loads(saved)), memory=memory)
    run.ctx.send_event(HumanResponseEvent(response="yes"))

    assert str(await run) == "It is open."
    assert anthropic.requests[-1].thoughts == (0 if has_changed else 1)
