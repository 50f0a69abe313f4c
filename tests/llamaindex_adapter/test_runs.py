"""What comes from a run, what it reports, and a run that is retried, or saved and resumed."""

import asyncio
import contextvars
import gc
import json

import pytest
from llama_index.core.agent.workflow import AgentWorkflow, FunctionAgent
from llama_index.core.chat_engine import SimpleChatEngine
from llama_index.core.instrumentation import get_dispatcher
from llama_index.core.instrumentation.event_handlers import BaseEventHandler
from llama_index.core.instrumentation.events.retrieval import RetrievalEndEvent
from llama_index.core.workflow import Context, HumanResponseEvent, InputRequiredEvent

from everwhen import InvalidArgumentError, Memory
from everwhen_llamaindex import EverwhenMemory, EverwhenRetriever, EverwhenToolSpec
from tests.citations import named
from tests.llamaindex_adapter.scripted import (
    MAKES_AGENTS,
    Script,
    assistant,
    call,
    logged,
    recalled,
    text,
    user,
)

pytestmark = [MAKES_AGENTS, pytest.mark.filterwarnings("ignore:is_running called from within")]

FACT, QUESTION = "My locker is by the kumquat", "Where is my locker?"
ZONE = "America/Los_Angeles"


@pytest.mark.parametrize("zone_of", ["the run", "the memory", "the time"])
def test_an_evening_in_california_is_yesterday_the_next_morning(memory, zone_of):
    alice = memory.scoped("alice", timezone=ZONE if zone_of == "the memory" else None)
    zone = ZONE if zone_of == "the run" else None
    times = ["2026-03-03T05:00Z", "2026-03-04T01:00Z"]
    if zone_of == "the time":
        times = ["2026-03-02T21:00-08:00", "2026-03-03T17:00-08:00"]
    evening, next_day = (EverwhenMemory.from_memory(alice, now=t, timezone=zone) for t in times)

    evening.put(user("The boiler is leaking"))
    next_day.put(user("What did we talk about yesterday?"))

    shown = recalled(next_day.get())
    assert "Today is Tuesday 2026-03-03" in shown and "2026-03-02" in shown and "boiler" in shown
    assert alice.events()[0].at.isoformat() == "2026-03-03T05:00:00+00:00"


def test_the_present_may_move_during_a_conversation(alice, reopened):
    days = ["2026-03-02"]
    chat = reopened(now=lambda: days[-1])

    chat.put(user("Hello"))
    days.append("2026-03-09")
    chat.set([user("Hello"), user("Hello again")])

    assert [str(event.at.date()) for event in alice.events()] == days


def test_last_time_is_never_the_conversation_in_progress(alice, reopened):
    alice.add("Let us plan the garden", session="first", at="2026-03-01")
    alice.add("The boiler is leaking", session="second", at="2026-03-02T09:55")
    chat = reopened(now="2026-03-02T10:00")

    chat.put(user("What did we talk about last time?"))

    assert "boiler" in recalled(chat.get()) and "garden" not in recalled(chat.get())


async def test_further_scopes_may_depend_on_the_run(memory, alice):
    team = contextvars.ContextVar("team")
    for name, day in (("red", "Monday"), ("blue", "Friday")):
        memory.scoped(name).add_document(f"Each locker is emptied on {day}.", source="rules.md")
    options, question = {"also_read": lambda: [team.get()]}, "When is a locker emptied?"
    retriever, chat = (
        EverwhenRetriever(alice, **options),
        EverwhenMemory.from_memory(alice, **options),
    )
    recall = EverwhenToolSpec(alice, **options).to_tool_list()[0]

    async def seen_by(name):
        team.set(name)
        nodes, reply = await retriever.aretrieve(question), await recall.acall(query=question)
        return [nodes[0].text, reply.content, text(await chat.aget(question))]

    red, blue = await asyncio.gather(seen_by("red"), seen_by("blue"))

    assert all("Monday" in seen and "Friday" not in seen for seen in red)
    assert all("Friday" in seen and "Monday" not in seen for seen in blue)
    assert list(recall.metadata.get_parameters_dict()["properties"]) == ["query", "as_of"]


async def test_a_runs_citations_reach_the_instrumentation_once(alice, chat, monkeypatch):
    told, instruction, events = alice.add(FACT, session="old"), alice.add_instruction("Be kind"), []

    class Listener(BaseEventHandler):
        def handle(self, event, **_):
            if isinstance(event, RetrievalEndEvent):
                events.append(event)

    monkeypatch.setattr(get_dispatcher(), "event_handlers", [Listener()])
    script = Script(call("missing"), "Outside.")
    run = FunctionAgent(llm=script.llm).run(QUESTION, memory=chat)
    await run

    [event] = events
    cited = named(alice, (node.metadata["citation"] for node in event.nodes))
    assert set(cited) == {told.id, instruction.id}
    assert event.tags["llamaindex.run_id"] == run.run_id


@pytest.mark.parametrize("history", [None, [user("Hello"), assistant("Hi.")]])
@pytest.mark.parametrize("same_object", [False, True])
async def test_a_retried_run_is_recorded_once(alice, chat, reopened, same_object, history):
    script = Script(TimeoutError(), TimeoutError())
    agent = FunctionAgent(llm=script.llm)

    def run():
        return agent.run(FACT, chat_history=history, memory=chat if same_object else reopened())

    for _ in range(2):
        with pytest.raises(TimeoutError):
            await run()
    await run()

    whole = [*(history or []), user(FACT), assistant("Noted.")]
    assert script.prompt.count(FACT) == 1
    assert reopened().get_all() == whole
    assert logged(alice) == [message.content for message in whole]


def test_a_retried_chat_is_recorded_once_and_a_repeated_one_twice(alice, chat):
    engine = SimpleChatEngine.from_defaults(llm=Script(TimeoutError()).llm, memory=chat)
    with pytest.raises(TimeoutError):
        engine.chat("continue")

    engine.chat("continue")
    engine.chat("continue")

    assert logged(alice) == ["continue", "Noted."] * 2


def test_the_same_words_on_another_day_are_no_retry(alice, reopened):
    for day in ("2026-03-02", "2026-03-03"):
        reopened(now=day).put(user("I ran today"))

    assert logged(alice) == ["I ran today"] * 2


async def open_locker(ctx: Context) -> str:
    """Open the locker, if a person agrees."""
    answer = await ctx.wait_for_event(
        HumanResponseEvent, waiter_id="sure", waiter_event=InputRequiredEvent(prefix="Sure?")
    )
    return answer.response


async def saved_while_waiting(agent, chat):
    run = agent.run(QUESTION, memory=chat)
    async for event in run.stream_events():
        if isinstance(event, InputRequiredEvent):
            break
    saved = json.dumps(run.ctx.to_dict())
    await run.cancel_run()
    return saved


@pytest.mark.parametrize("wrap", [lambda agent: agent, lambda agent: AgentWorkflow([agent])])
@pytest.mark.parametrize("restarted", [False, True])
async def test_a_run_that_waits_for_a_person_is_saved_and_resumed(folder, wrap, restarted):
    script = Script(call("open_locker"), "It is open.")
    agent = wrap(FunctionAgent(llm=script.llm, tools=[open_locker]))
    with Memory(folder, scope="alice", embedder=None, extract="rules") as first:
        first.add(FACT, session="earlier")
        chat = EverwhenMemory.from_memory(first, session="chat")
        saved = await saved_while_waiting(agent, chat)
        if restarted:
            first.close()

        with Memory(folder, scope="alice", embedder=None, extract="rules") as second:
            context = Context.from_dict(agent, json.loads(saved))
            run = agent.run(
                ctx=context,
                memory=EverwhenMemory.from_memory(second, session="chat") if restarted else None,
            )
            run.ctx.send_event(HumanResponseEvent(response="yes"))

            assert str(await run) == "It is open."
            assert logged(second)[1:2] + logged(second)[3:] == [QUESTION, "yes", "It is open."]
    assert FACT in script.prompt
    assert str(folder) not in saved


async def test_the_context_of_a_failed_run_does_not_stick_to_its_user(memory, alice, chat):
    script, ben = Script(TimeoutError()), memory.scoped("ben")
    agent = FunctionAgent(llm=script.llm)
    context = Context(agent)
    with pytest.raises(TimeoutError):
        await agent.run(FACT, ctx=context, memory=chat)

    await agent.run(QUESTION, ctx=context, memory=EverwhenMemory.from_memory(ben))

    assert "kumquat" not in script.prompt
    assert (logged(alice), logged(ben)) == ([FACT], [QUESTION, "Noted."])


def test_a_saved_memory_that_nobody_holds_says_what_to_pass(memory, alice):
    saved = EverwhenMemory.from_memory(alice, session="chat").to_dict()
    gc.collect()
    his = EverwhenMemory.from_memory(memory.scoped("ben"), session="chat")

    with pytest.raises(InvalidArgumentError, match="same store, scope and session"):
        EverwhenMemory.from_dict(saved).put(user(FACT))

    assert his.get_all() == []
