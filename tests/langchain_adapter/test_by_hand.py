"""`recall` and `record` in a graph or chain that is not made by `create_agent`."""

import pytest
from langchain_core.messages import AIMessage
from langchain_core.prompts import ChatPromptTemplate
from langchain_core.runnables import chain
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.func import entrypoint, task
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition

from everwhen import InvalidArgumentError
from everwhen_langchain import EverwhenMiddleware
from tests.langchain_adapter.scripted import (
    ScriptedModel,
    calling,
    chat,
    config,
    recorded,
    roles,
    weather,
)


@pytest.fixture
def everwhen(memory):
    memory.scoped("ana").add_fact("user", "allergic_to", "kiwi")
    return EverwhenMiddleware(memory)


def test_a_graph_with_tools_recalls_and_records_each_message_once(memory, everwhen, run):
    model = ScriptedModel(replies=[calling("weather", city="Oslo")])

    def answer(state):
        reply = model.invoke(everwhen.recall(state["messages"]))
        everwhen.record([*state["messages"], reply])
        return {"messages": [reply]}

    builder = StateGraph(MessagesState).add_node(answer).add_node(ToolNode([weather]))
    builder.add_edge(START, "answer").add_edge("tools", "answer")
    graph = builder.add_conditional_edges("answer", tools_condition).compile(InMemorySaver())
    thread = {"configurable": {"thread_id": "t1"}}
    for text in ("Plan a picnic", "Thanks"):
        run(graph, chat(text), thread, context={"user_id": "ana"})

    assert all("kiwi" in model.system(call) for call in range(3))
    assert roles(memory) == ["user", "assistant", "tool", "assistant", "user", "assistant"]
    messages = graph.get_state(thread).values["messages"]
    assert messages[-1].response_metadata["everwhen"]["citations"] and "kiwi" not in str(messages)


async def test_an_async_chain_recalls_and_records(memory, everwhen):
    model = ScriptedModel()

    @chain
    async def answer(prompt):
        reply = await model.ainvoke(await everwhen.arecall(prompt))
        await everwhen.arecord([*prompt.to_messages(), reply])
        return reply

    template = ChatPromptTemplate([("system", "Be brief."), ("user", "{text}")])
    for _ in range(2):
        await (template | answer).ainvoke({"text": "Plan a picnic"}, config())

    assert model.system().startswith("Be brief.\n\n") and "kiwi" in model.system()
    assert recorded(memory) == ["Plan a picnic", "Noted."] * 2


def test_recall_can_be_a_step_of_a_chain(everwhen):
    model = ScriptedModel()
    (everwhen.recall | model).invoke("Plan a picnic", config())

    assert "kiwi" in model.system()


def test_recording_the_prompt_itself_stores_none_of_what_was_added(memory, everwhen):
    prompt = everwhen.recall("Plan a picnic", config())
    everwhen.record([*prompt, AIMessage("Bread")], config())

    assert recorded(memory) == ["Plan a picnic", "Bread"]


def test_record_works_alone_and_without_ids(memory, everwhen):
    call = {"name": "weather", "args": {"city": "Oslo"}, "id": "call_1"}
    step = [
        {"role": "assistant", "content": "", "tool_calls": [call]},
        {"role": "tool", "content": "Wet", "tool_call_id": "call_1"},
    ]
    turn = [("user", "Rain?"), *step, *step, ("assistant", "Yes")]
    for length in (2, 4, 6, 6):
        everwhen.record(turn[:length], config())

    assert roles(memory) == ["user", *["assistant", "tool"] * 2, "assistant"]


def test_a_missing_user_or_a_whole_state_is_refused(everwhen):
    with pytest.raises(InvalidArgumentError, match="user_id"):
        everwhen.recall("Hi")
    with pytest.raises(InvalidArgumentError, match="messages must be a list"):
        everwhen.record(chat("Hi"), config())


def test_it_works_in_the_functional_api(memory, everwhen):
    model = ScriptedModel()

    @task
    def answer(messages):
        reply = model.invoke(everwhen.recall(messages))
        everwhen.record([*messages, reply])

    @entrypoint(checkpointer=InMemorySaver())
    def workflow(text):
        answer([("user", text)]).result()

    workflow.invoke("Plan a picnic", config())

    assert "kiwi" in model.system() and recorded(memory) == ["Plan a picnic", "Noted."]
