"""What a run tells the adapter, and what it is told in return."""

from dataclasses import dataclass
from datetime import UTC, datetime

import pytest
from langchain.agents import create_agent
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.runnables import RunnableLambda

from everwhen import InvalidArgumentError, Memory
from everwhen_langchain import EverwhenRetriever, memory_tools
from tests.citations import named
from tests.langchain_adapter.scripted import ScriptedModel, build, calling, chat, config, weather

QUESTION = "How long do refunds take?"
EVENING = {"timezone": "America/Los_Angeles", "now": "2025-03-04T05:00:00Z"}


@dataclass
class Caller:
    user_id: str
    team: str


class Listener(BaseCallbackHandler):
    def __init__(self):
        self.heard = []

    def on_custom_event(self, name, data, **details):
        self.heard.append((name, data))


def with_fields(thread="t1", **fields):
    return {"configurable": config(thread=thread)["configurable"] | fields}


def team_of(run):
    return [run["team"]]


@pytest.fixture
def teams(memory):
    for team, days in {"sales": "nine", "legal": "forty"}.items():
        memory.scoped(team).add_document(f"Refunds take {days} days.", source=f"{team}.md")


@pytest.mark.parametrize("given", [{"config": with_fields(**EVENING)}, {"context": EVENING}])
def test_a_turn_is_dated_and_recorded_at_the_run_s_time_in_its_zone(memory, run, given):
    memory.scoped("ana").add_instruction("Answer in metric")
    agent, model = build(memory)
    run(agent, chat("Hi"), **{"config": config()} | given)

    assert "Today is Monday, 2025-03-03." in model.added()
    times = {event.at for event in memory.scoped("ana").events(kind="message")}
    assert times == {datetime(2025, 3, 4, 5, tzinfo=UTC)}


@pytest.mark.parametrize(
    ("zone", "now"),
    [
        ("America/Los_Angeles", "2025-03-04T05:00:00Z"),
        ("Asia/Tokyo", "2025-03-03T23:00"),
        (None, "2025-03-03T21:00:00-08:00"),
    ],
)
def test_without_a_zone_in_the_run_the_memory_s_or_the_offset_gives_the_day(folder, zone, now):
    with Memory(folder, embedder=None, extract="rules", timezone=zone) as memory:
        memory.scoped("ana").add_instruction("Answer in metric")
        agent, model = build(memory)
        agent.invoke(chat("Hi"), with_fields(now=now))

    assert "Today is Monday, 2025-03-03." in model.added()


def test_yesterday_is_the_user_s_own(memory):
    agent, model = build(memory, options={"profile": False})
    agent.invoke(chat("The boiler leaks"), with_fields(**EVENING))
    morning = EVENING | {"now": "2025-03-04T08:00"}
    agent.invoke(chat("What did we talk about yesterday?"), with_fields("t2", **morning))

    assert "2025-03-03" in model.added() and "boiler" in model.added()


def test_last_time_is_not_the_conversation_in_progress(memory):
    agent, model = build(memory, options={"profile": False})
    agent.invoke(chat("The boiler leaks"), config(thread="t1"))
    agent.invoke(chat("What did we talk about last time?"), config(thread="t2"))

    assert "boiler" in model.added()


@pytest.mark.parametrize("field", ["timezone", "now"])
def test_a_field_that_is_no_zone_or_time_is_ignored_with_a_warning(memory, caplog, field):
    memory.scoped("ana").add_instruction("Answer in metric")
    agent, model = build(memory)
    agent.invoke(chat("Hi"), with_fields(**{field: "tea time"}))

    assert f'"{field}" is ignored' in caplog.text and "metric" in model.added()


def test_the_tools_keep_the_run_s_time(memory):
    tools = {tool.name: tool for tool in memory_tools(memory)}
    tools["remember"].invoke({"text": "Keeps bees"}, with_fields(**EVENING))

    assert "Mon 2025-03-03 21:00" in tools["sessions"].invoke({}, with_fields(**EVENING))


@pytest.mark.usefixtures("teams")
def test_also_read_can_depend_on_the_run(memory, run):
    agent, model = build(memory, options={"also_read": team_of}, context_schema=Caller)
    run(agent, chat(QUESTION), context=Caller("ana", "sales"))
    run(agent, chat(QUESTION), context=Caller("ben", "legal"))

    assert "nine" in model.added(0) and "forty" not in model.added(0)
    assert "forty" in model.added(1) and "nine" not in model.added(1)


@pytest.mark.usefixtures("teams")
def test_the_recall_tool_s_also_read_can_depend_on_the_run(memory, run):
    model = ScriptedModel(replies=[calling("recall", query="refunds")])
    agent = create_agent(model, memory_tools(memory, also_read=team_of))
    run(agent, chat("Look"), context={"user_id": "ana", "team": "legal"})

    assert "forty" in model.prompts[-1][-1].text and "nine" not in model.prompts[-1][-1].text


@pytest.mark.usefixtures("teams")
async def test_the_retriever_s_also_read_can_depend_on_the_run(memory):
    retriever = EverwhenRetriever(memory=memory, also_read=team_of)
    nested = RunnableLambda(lambda query: retriever.invoke(query))

    for each in (retriever, nested):
        [sales] = each.invoke("refunds", with_fields(team="sales"))
        [legal] = await each.ainvoke("refunds", with_fields(team="legal"))
        assert "nine" in sales.page_content and "forty" in legal.page_content


@pytest.mark.parametrize(
    ("also_read", "named"), [(team_of, "'team'"), (lambda run: "sales", "list of names")]
)
def test_an_also_read_that_gives_no_names_raises(memory, also_read, named):
    with pytest.raises(InvalidArgumentError, match=named):
        build(memory, options={"also_read": also_read})[0].invoke(chat("Hi"), config())


def test_the_retriever_takes_operators_and_refuses_unknown_ones(memory):
    for stars in (2, 5):
        memory.add(f"The kettle gets {stars}", at=f"2025-0{stars}-01", metadata={"stars": stars})
    retriever = EverwhenRetriever(memory=memory, where={"metadata": {"stars": {"$lt": 4}}})

    assert [one.metadata["stars"] for one in retriever.invoke("kettle")] == [2]
    late = retriever.invoke("kettle", where={"at": {"$gte": "2025-03-01"}})
    assert [one.metadata["stars"] for one in late] == [5]
    with pytest.raises(InvalidArgumentError, match="regex"):
        retriever.invoke("kettle", where={"role": {"$regex": "u"}})


def test_callbacks_hear_a_turn_s_citations_once(memory, run):
    fact, listener = memory.scoped("ana").add_fact("user", "allergic_to", "kiwi"), Listener()
    agent, _ = build(memory, calling("weather", city="Oslo"), tools=[weather])
    run(agent, chat("Plan a picnic"), config() | {"callbacks": [listener]})

    [(name, data)] = listener.heard
    assert name == "everwhen_recall"
    assert named(memory.scoped("ana"), data["citations"]) == [fact.id]
    assert "kiwi" in data["hits"][0]["text"] and data["tokens"] > 0


async def test_the_reply_holds_the_citations_and_none_of_their_text(memory):
    fact = memory.scoped("ana").add_fact("user", "allergic_to", "kiwi")
    agent, _ = build(memory)

    for state in (agent.invoke(chat("Hi"), config()), await agent.ainvoke(chat("Hi"), config())):
        [(name, citations)] = state["messages"][-1].response_metadata["everwhen"].items()
        assert (name, named(memory.scoped("ana"), citations)) == ("citations", [fact.id])
        assert "kiwi" not in str(state)
