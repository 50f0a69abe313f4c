"""Each turn is recorded exactly once, however the caller keeps its history."""

import pytest
from langchain.agents.middleware import (
    HumanInTheLoopMiddleware,
    ModelRetryMiddleware,
    SummarizationMiddleware,
)
from langchain.agents.structured_output import ToolStrategy
from langchain_core.messages import AIMessage, HumanMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command
from pydantic import BaseModel

from tests.langchain_adapter.scripted import (
    ScriptedModel,
    build,
    calling,
    chat,
    config,
    current,
    recorded,
    roles,
    weather,
)

any_thread = pytest.mark.parametrize("thread", ["t1", None])
TOOL_TURN = ["user", "assistant", "tool", "assistant"]
APPROVE = Command(resume={"decisions": [{"type": "approve"}]})


def users(*texts):
    return {"messages": [{"role": "user", "content": text} for text in texts]}


def test_checkpointed_history_is_recorded_once(memory, run):
    agent, _ = build(memory, "Reply one", "Reply two", checkpointer=InMemorySaver())
    run(agent, chat("one"), config())
    run(agent, chat("two"), config())

    assert recorded(memory) == ["one", "Reply one", "two", "Reply two"]


@any_thread
def test_history_resent_with_fresh_ids_is_recorded_once(memory, run, thread):
    agent, _ = build(memory, "Reply one", "Reply two")
    run(agent, chat("one"), config(thread=thread))
    run(agent, chat("one", "Reply one", "two"), config(thread=thread))

    assert recorded(memory) == ["one", "Reply one", "two", "Reply two"]
    assert {event.session for event in memory.scoped("ana").events()} == {thread}


def test_history_resent_with_its_own_ids_is_recorded_once(memory):
    agent, _ = build(memory)
    history = agent.invoke(chat("yes"), config())["messages"]
    agent.invoke({"messages": [*history, HumanMessage("yes")]}, config())

    assert recorded(memory) == ["yes", "Noted."] * 2


@any_thread
@pytest.mark.parametrize("history", ["checkpointed", "resent", "none"])
def test_a_user_who_repeats_a_message_is_recorded_each_time(memory, history, thread):
    saver = InMemorySaver() if history == "checkpointed" and thread else None
    agent, _ = build(memory, checkpointer=saver)
    for turn in range(3):
        earlier = ["yes", "Noted."] * turn if history == "resent" else []
        agent.invoke(chat(*earlier, "yes"), config(thread=thread))

    assert recorded(memory) == ["yes", "Noted."] * 3


def test_a_repeat_is_recorded_when_runs_end_on_structured_output(memory):
    class Verdict(BaseModel):
        spam: bool

    replies = [calling("Verdict", spam=True), calling("Verdict", spam=True)]
    agent, _ = build(memory, *replies, response_format=ToolStrategy(Verdict))
    agent.invoke(chat("Is this spam?"), config())
    agent.invoke(chat("Is this spam?"), config())

    assert roles(memory) == ["user", "assistant", "tool"] * 2


def test_the_question_is_kept_when_the_model_fails_and_not_doubled_on_resume(memory, run):
    agent, _ = build(memory, TimeoutError(), checkpointer=InMemorySaver())
    with pytest.raises(TimeoutError):
        run(agent, chat("I keep bees"), config())
    assert recorded(memory) == ["I keep bees"]

    run(agent, None, config())
    assert recorded(memory) == ["I keep bees", "Noted."]


@any_thread
@pytest.mark.parametrize("text", ["I keep bees", " Log in with password=Tr0ub4dor3x\n"])
def test_a_caller_who_retries_with_fresh_ids_is_recorded_once(memory, thread, text):
    failing, _ = build(memory, calling("weather", city="Oslo"), TimeoutError(), tools=[weather])
    with pytest.raises(TimeoutError):
        failing.invoke(chat(text), config(thread=thread))
    elsewhere, _ = build(memory, calling("weather", city="Oslo"), tools=[weather])
    elsewhere.invoke(chat(text), config(thread=thread))

    assert roles(memory) == TOOL_TURN
    assert "Tr0ub4dor" not in recorded(memory)[0]


def test_a_retry_of_a_repeated_message_is_no_third_time(memory):
    agent, _ = build(memory, "Noted.", TimeoutError())
    agent.invoke(chat("yes"), config())
    with pytest.raises(TimeoutError):
        agent.invoke(chat("yes", "Noted.", "yes"), config())
    agent.invoke(chat("yes", "Noted.", "yes"), config())

    assert recorded(memory) == ["yes", "Noted."] * 2


@pytest.mark.parametrize("place", ["before", "after"])
def test_a_retry_middleware_records_once(memory, run, place):
    retry = ModelRetryMiddleware(initial_delay=0, jitter=False)
    agent, model = build(memory, TimeoutError(), **{place: [retry]})
    run(agent, chat("I keep bees"), config())

    assert len(model.prompts) == 2
    assert recorded(memory) == ["I keep bees", "Noted."]


def test_regenerating_an_answer_adds_only_an_answer_that_differs(memory):
    agent, _ = build(memory, "Hello", "Red", "Red", "Blue")
    agent.invoke(chat("Hi"), config())
    for _ in range(3):
        agent.invoke(chat("Hi", "Hello", "Name a colour"), config())

    assert current(memory) == ["Hi", "Hello", "Name a colour", "Blue"]
    assert recorded(memory).count("Red") == 1


def test_replay_from_a_checkpoint_adds_only_an_answer_that_differs(memory, run):
    agent, _ = build(memory, "Red", "Red", "Blue", checkpointer=InMemorySaver())
    run(agent, chat("Name a colour"), config())
    point = next(s for s in agent.get_state_history(config()) if s.next == ("model",))
    for _ in range(2):
        run(agent, None, {"configurable": {**point.config["configurable"], "user_id": "ana"}})

    assert current(memory) == ["Name a colour", "Blue"]
    assert recorded(memory).count("Red") == 1


def test_several_messages_in_a_row_are_each_recorded_once(memory):
    agent, _ = build(memory, TimeoutError())
    with pytest.raises(TimeoutError):
        agent.invoke(users("one", "one", "two"), config())
    agent.invoke(users("one", "one", "two", "three"), config())
    agent.invoke(users("one", "one", "two", "three", "four"), config())

    assert recorded(memory) == ["one", "one", "two", "three", "Noted.", "four", "Noted."]


def test_an_edited_message_becomes_a_revision(memory):
    agent, _ = build(memory, "Nice", "Sure", "Fixed", checkpointer=InMemorySaver())
    agent.invoke({"messages": [HumanMessage("I keep bees", id="m1")]}, config())
    agent.invoke(chat("Thanks"), config())
    agent.invoke({"messages": [HumanMessage("I keep goats", id="m1")]}, config())

    assert sorted(current(memory)) == ["Fixed", "I keep goats", "Nice", "Sure", "Thanks"]


def test_a_turn_is_recorded_once_when_another_agent_resumes_its_interrupt(memory, run):
    shared = {
        "before": [HumanInTheLoopMiddleware({"weather": True})],
        "tools": [weather],
        "checkpointer": InMemorySaver(),
    }
    run(build(memory, calling("weather", city="Oslo"), **shared)[0], chat("Rain?"), config())
    assert recorded(memory) == ["Rain?"]

    run(build(memory, **shared)[0], APPROVE, config())
    assert roles(memory) == TOOL_TURN


def test_a_summary_is_never_recorded_and_no_summarised_message_is_lost(memory, run):
    summaries = SummarizationMiddleware(
        ScriptedModel(replies=["GIST"] * 9), trigger=("messages", 3), keep=("messages", 1)
    )
    replies = ["Hello", calling("weather", city="Oslo"), calling("weather", city="Rome"), "Wet"]
    agent, model = build(
        memory, *replies, before=[summaries], tools=[weather], checkpointer=InMemorySaver()
    )
    run(agent, chat("Hi"), config())
    run(agent, chat("Rain?"), config())

    assert "GIST" in str(model.prompts[-1])
    assert "GIST" not in str(recorded(memory))
    assert roles(memory) == ["user", "assistant", "user", *["assistant", "tool"] * 2, "assistant"]


def test_a_notice_from_the_harness_is_not_the_user_speaking(memory):
    agent, _ = build(memory, "Started", "It is done")
    agent.invoke(chat("Run the export"), config())
    notice = HumanMessage("Task finished", additional_kwargs={"lc_source": "async_subagent"})
    agent.invoke({"messages": [("user", "Run the export"), AIMessage("Started"), notice]}, config())

    assert recorded(memory) == ["Run the export", "Started", "It is done"]


@any_thread
@pytest.mark.parametrize("history", ["checkpointed", "resent"])
@pytest.mark.parametrize("erase", ["message", "scope"])
def test_a_forgotten_turn_does_not_come_back_with_the_history(memory, history, erase, thread):
    saver = InMemorySaver() if history == "checkpointed" and thread else None
    agent, _ = build(memory, checkpointer=saver)
    agent.invoke(chat("I keep bees"), config(thread=thread))
    ana = memory.scoped("ana")
    assert ana.forget(ana.events()[0].id) if erase == "message" else ana.forget_scope()

    earlier = [] if saver else ["I keep bees", "Noted."]
    agent.invoke(chat(*earlier, "Hello again"), config(thread=thread))
    assert "I keep bees" not in recorded(memory)
    assert recorded(memory)[-2:] == ["Hello again", "Noted."]


def test_a_question_forgotten_before_its_run_resumes_stays_forgotten(memory):
    saver = InMemorySaver()
    with pytest.raises(TimeoutError):
        build(memory, TimeoutError(), checkpointer=saver)[0].invoke(chat("I keep bees"), config())
    memory.scoped("ana").forget_session("t1")
    build(memory, checkpointer=saver)[0].invoke(None, config())

    assert "I keep bees" not in recorded(memory)
