"""Whose memory a run reads and writes."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from uuid import UUID

import pytest
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import Command

from everwhen import InvalidArgumentError
from everwhen_langchain import EverwhenMiddleware, EverwhenRetriever, EverwhenStore
from tests.langchain_adapter.scripted import build, calling, chat, config, recorded, weather

FRUIT = {"ana": "quince", "ben": "medlar", "cy": "damson", "di": "loquat"}


@dataclass
class Caller:
    user_id: str | None = None


def assert_nobody_saw_another_s_fruit(memory, model):
    for user, fruit in FRUIT.items():
        prompts = [str(prompt) for prompt in model.prompts if user in prompt[-1].text.split()]
        seen = {each for each in FRUIT.values() if each in str(prompts)}
        assert seen == {fruit}
        assert recorded(memory, user)[1:] == [f"{user} asks: which orchard?", "Noted."]


@pytest.fixture
def orchards(memory):
    for user, fruit in FRUIT.items():
        memory.scoped(user).add(f"My orchard grows {fruit}")
    return [(chat(f"{user} asks: which orchard?"), config(user)) for user in FRUIT]


@pytest.mark.parametrize("workers", [1, 4])
def test_one_agent_keeps_users_apart_in_turn_and_in_threads(memory, orchards, workers):
    agent, model = build(memory)
    with ThreadPoolExecutor(workers) as pool:
        list(pool.map(lambda call: agent.invoke(*call), orchards))

    assert_nobody_saw_another_s_fruit(memory, model)


async def test_one_agent_keeps_users_apart_in_concurrent_tasks(memory, orchards):
    agent, model = build(memory)
    await asyncio.gather(*(agent.ainvoke(*call) for call in orchards))

    assert_nobody_saw_another_s_fruit(memory, model)


async def test_one_user_s_parallel_runs_with_no_thread_are_all_recorded(memory):
    agent, _ = build(memory)
    await asyncio.gather(*(agent.ainvoke(chat(f"q{n}"), config(thread=None)) for n in range(6)))

    assert sorted(recorded(memory)) == ["Noted."] * 6 + [f"q{n}" for n in range(6)]


@pytest.mark.parametrize(
    ("schema", "context"),
    [(Caller, Caller("ana")), (Caller, {"user_id": "ana"}), (None, {"user_id": "ana"})],
)
def test_the_context_names_the_user_ahead_of_the_config(memory, run, schema, context):
    run(build(memory, context_schema=schema)[0], chat("Hi"), config("ben"), context=context)

    assert memory.scopes() == ["ana"]


@pytest.mark.parametrize("user", [0, UUID(int=7), "jo@example.com"])
def test_ids_need_not_be_plain_names(memory, user):
    build(memory)[0].invoke(chat("Hi"), config(user, thread=0))

    assert [event.session for event in memory.scoped(str(user)).events()] == ["0", "0"]


@pytest.mark.parametrize("user", [None, "", True, ["ana"]])
def test_a_run_without_a_usable_user_raises_before_the_model(memory, run, user):
    agent, model = build(memory)
    with pytest.raises(InvalidArgumentError, match="user_id"):
        run(agent, chat("Hi"), config(user))

    assert model.prompts == [] and memory.scopes() == []


def test_a_resume_without_its_context_raises_and_can_be_repeated_with_it(memory):
    agent, _ = build(
        memory,
        calling("weather", city="Oslo"),
        before=[HumanInTheLoopMiddleware({"weather": True})],
        tools=[weather],
        checkpointer=InMemorySaver(),
    )
    thread = {"configurable": {"thread_id": "t1"}}
    agent.invoke(chat("Rain?"), thread, context={"user_id": "ana"})
    with pytest.raises(InvalidArgumentError, match="also when you resume"):
        agent.invoke(Command(resume={"decisions": [{"type": "approve"}]}), thread)
    agent.invoke(None, thread, context={"user_id": "ana"})

    assert memory.scopes() == ["ana"] and len(recorded(memory)) == 4


def test_no_scope_key_means_the_memory_s_own_scope(memory):
    build(memory.scoped("cy"), options={"scope_key": None})[0].invoke(chat("Hi"), config("ben"))

    assert memory.scopes() == ["cy"]


def test_one_agent_can_have_a_user_s_memory_and_a_team_s(memory):
    agent, _ = build(memory, after=[EverwhenMiddleware(memory, scope_key="team")])
    agent.invoke(chat("Hi"), {"configurable": {"user_id": "ana", "team": "sales"}})

    assert recorded(memory, "ana") == recorded(memory, "sales") == ["Hi", "Noted."]


@pytest.mark.parametrize(
    "bad",
    [
        {"memory": "./memory"},
        {"scope_key": ""},
        {"budget": 0},
        {"profile": 2},
        {"placement": "top"},
        {"also_read": "handbook"},
        {"ignore_tools": [weather]},
    ],
)
def test_a_bad_argument_is_refused_when_the_middleware_is_built(memory, bad):
    with pytest.raises(InvalidArgumentError, match=next(iter(bad))):
        EverwhenMiddleware(**{"memory": memory, **bad})


def test_a_retriever_on_the_whole_store_reads_the_run_s_user(memory, orchards):
    memory.add("My orchard grows nothing")
    retriever = EverwhenRetriever(memory=memory)

    def found(*given):
        return [document.page_content for document in retriever.invoke("orchard", *given)]

    assert found(config("ana")) == ["My orchard grows quince"]
    assert found(config("ben")) == ["My orchard grows medlar"]
    assert found() == ["My orchard grows nothing"]


async def test_a_retriever_on_one_user_refuses_another_s_run_unless_it_is_shared(memory, orchards):
    with pytest.raises(InvalidArgumentError, match="scope_key=None"):
        await EverwhenRetriever(memory=memory.scoped("ana")).ainvoke("orchard", config("ben"))

    shared = EverwhenRetriever(memory=memory.scoped("ana"), scope_key=None)
    assert await shared.ainvoke("orchard", config("ben"))


def test_a_retriever_on_shared_documents_serves_every_user(memory):
    memory.scoped("handbook").add_document("Prune the orchard in winter.", source="trees.md")

    assert EverwhenRetriever(memory=memory.scoped("handbook")).invoke("orchard", config("ben"))


def test_a_user_s_items_never_fall_into_the_default_scope(memory, run):
    def save(state, runtime):
        runtime.store.put(("users", runtime.context["user_id"]), "food", {"text": "Loves ramen"})

    def saving(**options):
        builder = StateGraph(MessagesState).add_node(save).add_edge(START, "save")
        graph = builder.compile(store=EverwhenStore(memory, **options))
        run(graph, chat("Hi"), context={"user_id": "ana"})

    with pytest.raises(InvalidArgumentError, match="scope_from"):
        saving()
    saving(scope_from=lambda namespace: namespace[1])
    assert memory.scopes() == ["ana"]

    saving(scope_key=None)
    assert memory.scopes() == ["ana", "default"]
