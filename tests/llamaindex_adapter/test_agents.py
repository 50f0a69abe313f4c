"""EverwhenMemory and EverwhenToolSpec in LlamaIndex's agents."""

import asyncio

import pytest
from llama_index.core.agent.workflow import AgentStream, AgentWorkflow, FunctionAgent, ReActAgent
from llama_index.core.workflow import Context

from everwhen import Memory
from everwhen_llamaindex import EverwhenMemory, EverwhenToolSpec
from tests.llamaindex_adapter.scripted import (
    MAKES_AGENTS,
    Script,
    assistant,
    call,
    logged,
    text,
    user,
)

pytestmark = [MAKES_AGENTS, pytest.mark.filterwarnings("ignore:is_running called from within")]

FACT, QUESTION = "My locker is by the kumquat", "Where is my locker?"


def weather(city: str) -> str:
    """Look up the weather."""
    return "sleet"


AGENTS = {
    "streaming": lambda llm: FunctionAgent(llm=llm),
    "not streaming": lambda llm: FunctionAgent(llm=llm, streaming=False),
    "workflow": lambda llm: AgentWorkflow([FunctionAgent(llm=llm)]),
    "react": lambda llm: ReActAgent(llm=llm),
    "react with a prompt": lambda llm: ReActAgent(llm=llm, system_prompt="Be brief."),
}


@pytest.mark.parametrize("kind", AGENTS)
async def test_one_agent_serves_many_users_at_once_and_keeps_them_apart(memory, kind):
    script = Script()
    agent = AGENTS[kind](script.llm)

    async def say(name, words):
        await agent.run(words, memory=EverwhenMemory.from_memory(memory.scoped(name)))

    await asyncio.gather(say("ana", FACT), say("ben", "My locker is by the fig"))
    await asyncio.gather(say("ana", f"{QUESTION} (Ana)"), say("ben", f"{QUESTION} (Ben)"))

    ana, ben = sorted(map(text, script.prompts[2:]), key=lambda prompt: "(Ben)" in prompt)
    assert "kumquat" in ana and "the fig" not in ana
    assert "the fig" in ben and "kumquat" not in ben


async def test_a_run_with_a_tool_is_recorded_once_and_recalls_once(alice, chat, monkeypatch):
    alice.add(FACT, session="earlier")
    asked, context = [], Memory.context
    monkeypatch.setattr(Memory, "context", lambda *a, **k: asked.append(a) or context(*a, **k))
    script = Script(call("weather", city="Oslo"), "By the kumquat, in the sleet.")
    agent = FunctionAgent(llm=script.llm, tools=[weather], system_prompt="Be brief.")

    await agent.run(QUESTION, memory=chat)

    roles = [event.role for event in alice.events(session="chat")]
    assert roles == ["user", "assistant", "tool", "assistant"]
    assert len(asked) == 1
    assert [prompt[0].content for prompt in script.prompts] == ["Be brief."] * 2
    assert all(FACT in text(prompt) for prompt in script.prompts)


async def test_a_streamed_answer_is_recorded(alice, chat):
    run = FunctionAgent(llm=Script("Hello.").llm).run("Hi", memory=chat)

    deltas = [event.delta async for event in run.stream_events() if isinstance(event, AgentStream)]
    await run

    assert deltas == ["Hello."]
    assert logged(alice) == ["Hi", "Hello."]


async def test_a_handoff_keeps_the_memory(alice, chat):
    alice.add(FACT, session="earlier")
    script = Script(call("handoff", to_agent="porter", reason="lockers"), "Found it.")
    agents = [FunctionAgent(name=n, description=n, llm=script.llm) for n in ("desk", "porter")]

    await AgentWorkflow(agents, root_agent="desk").run(QUESTION, memory=chat)

    assert FACT in script.prompt
    assert [message.role for message in chat.get_all()] == [
        "user",
        "assistant",
        "tool",
        "assistant",
    ]


async def test_the_question_is_kept_when_the_model_fails(alice, chat):
    with pytest.raises(TimeoutError):
        await FunctionAgent(llm=Script(TimeoutError()).llm).run(FACT, memory=chat)

    assert logged(alice) == [FACT]


async def test_the_agents_state_is_not_remembered_as_the_users_words(chat):
    script = Script()

    await FunctionAgent(llm=script.llm, initial_state={"floor": 3}).run("Hi", memory=chat)

    assert "floor" in script.prompt
    assert chat.get_all() == [user("Hi"), assistant("Noted.")]


async def test_a_client_that_resends_its_history_cannot_undo_a_forget(alice, reopened):
    script = Script()
    agent = FunctionAgent(llm=script.llm)
    await agent.run(FACT, memory=reopened())
    alice.forget(alice.events()[0].id)

    await agent.run(QUESTION, chat_history=[user(FACT), assistant("Noted.")], memory=reopened())

    assert "kumquat" not in script.prompt
    assert logged(alice) == ["Noted.", QUESTION, "Noted."]


@pytest.mark.filterwarnings("ignore:Skipping serialization of known unserializable key")
@pytest.mark.parametrize("saved", [False, True])
async def test_a_reused_context_does_not_stick_to_the_first_users_memory(
    memory, alice, chat, saved
):
    script, ben = Script(), memory.scoped("ben")
    agent = FunctionAgent(llm=script.llm)
    context = Context(agent)
    await agent.run(FACT, ctx=context, memory=chat)
    if saved:
        context = Context.from_dict(agent, context.to_dict())

    await agent.run(QUESTION, ctx=context, memory=EverwhenMemory.from_memory(ben))

    assert "kumquat" not in script.prompt
    assert (logged(alice), logged(ben)) == ([FACT, "Noted."], [QUESTION, "Noted."])


async def test_what_the_tools_handled_is_gone_after_a_forget(alice, chat):
    script = Script(call("remember", text=FACT), call("recall", "call-2", query="locker"), "Done.")
    agent = FunctionAgent(llm=script.llm, tools=EverwhenToolSpec(alice).to_tool_list())
    await agent.run("Take a note, then check it", memory=chat)
    assert FACT in script.prompts[-1][-1].content

    alice.forget(alice.recall("locker")[0].event_id)

    assert logged(alice) == ["Take a note, then check it", "Done."]
    assert "kumquat" not in repr(chat.get(QUESTION))


async def test_a_react_agents_observations_of_the_memory_are_not_stored(alice, chat):
    alice.add(FACT, session="earlier")
    script = Script(
        'Thought: Look.\nAction: recall\nAction Input: {"query": "locker"}',
        "Thought: I know.\nAnswer: Outside.",
    )
    agent = ReActAgent(llm=script.llm, tools=EverwhenToolSpec(alice).to_tool_list())

    await agent.run("Go and look", memory=chat)

    assert FACT in script.prompt
    assert "Outside." in logged(alice)[-1]
    assert "kumquat" not in logged(alice)[-1]


async def test_a_bad_tool_argument_goes_back_to_the_model(alice, chat):
    script = Script(call("recall", query="locker", as_of="a while ago"))
    agent = FunctionAgent(llm=script.llm, tools=EverwhenToolSpec(alice).to_tool_list())

    await agent.run(QUESTION, memory=chat)

    assert "ISO date" in script.prompts[-1][-1].content
