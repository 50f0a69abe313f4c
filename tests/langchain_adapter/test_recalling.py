"""What the middleware puts in the model's prompt."""

import subprocess
import sys
from pathlib import Path

import pytest
from langchain.agents.middleware import (
    ModelRetryMiddleware,
    SummarizationMiddleware,
)
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver

from everwhen import Memory, StoreError
from everwhen_langchain import memory_tools
from tests.langchain_adapter.scripted import (
    ScriptedModel,
    build,
    calling,
    chat,
    config,
    recorded,
    weather,
)

BEES = "My bees live in a quince orchard"
QUESTION = "Where do my bees live?"

NEW_PROCESS = """
import sys
from everwhen import Memory
from tests.langchain_adapter.scripted import build, chat, config

with Memory(sys.argv[1], embedder=None, extract="rules") as memory:
    agent, model = build(memory)
    for user in ("ana", "ben"):
        agent.invoke(chat("Where do my bees live?"), config(user, "t2"))
        print(user, "quince" in model.added())
"""


@pytest.fixture
def ana(memory):
    memory.scoped("ana").add(BEES, session="earlier")
    return memory.scoped("ana")


@pytest.fixture
def recalls(monkeypatch):
    """The query and options of each call to `Memory.context`."""
    calls, context = [], Memory.context

    def watched(self, query=None, **options):
        calls.append({"query": query, **options})
        return context(self, query, **options)

    monkeypatch.setattr(Memory, "context", watched)
    return calls


def test_a_new_process_on_a_new_thread_has_the_fact_for_that_user_alone(memory, folder):
    build(memory)[0].invoke(chat(BEES), config("ana", "t1"))

    printed = subprocess.check_output(
        [sys.executable, "-c", NEW_PROCESS, str(folder)],
        cwd=Path(__file__).parents[2],
        encoding="utf-8",
    )
    assert printed.splitlines() == ["ana True", "ben False"]


def test_a_memory_is_found_by_meaning_with_the_real_encoder(real_memory):
    agent, model = build(real_memory)
    agent.invoke(chat("I adopted a beagle puppy called Biscuit"), config(thread="t1"))
    real_memory.flush()
    agent.invoke(chat("What is the name of my dog?"), config(thread="t2"))

    assert "Biscuit" in model.added()


def test_a_new_user_s_prompt_is_left_as_it_was(memory, run):
    agent, model = build(memory, system_prompt="Be brief.")
    run(agent, chat(QUESTION), config())

    assert [message.content for message in model.prompts[0]] == ["Be brief.", QUESTION]


def test_it_recalls_once_a_turn_through_tool_calls_and_retries(memory, ana, run, recalls):
    retry = ModelRetryMiddleware(initial_delay=0, jitter=False)
    replies = [TimeoutError(), calling("weather", city="Oslo")]
    agent, model = build(memory, *replies, tools=[weather], before=[retry])
    run(agent, chat(QUESTION), config())

    assert len(recalls) == 1
    assert BEES in model.added(0) == model.added(1) == model.added(2)
    assert [message.type for message in model.prompts[2][-3:]] == ["human", "ai", "tool"]


@pytest.mark.parametrize("history", ["checkpointed", "resent", "resent with no thread"])
def test_what_the_window_holds_is_not_recalled(memory, ana, history):
    saver = InMemorySaver() if history == "checkpointed" else None
    thread = None if "no thread" in history else "t1"
    agent, model = build(memory, checkpointer=saver)
    said = "My bees swarmed, so log in with password=Tr0ub4dor3x"
    agent.invoke(chat(said), config(thread=thread))
    agent.invoke(chat(*([] if saver else [said, "Noted."]), QUESTION), config(thread=thread))

    assert BEES in model.added()
    assert "swarmed" not in model.added() and QUESTION not in model.added()


def test_what_a_summary_dropped_from_the_window_is_recalled(memory):
    summaries = SummarizationMiddleware(
        ScriptedModel(), trigger=("messages", 3), keep=("messages", 1)
    )
    replies = ["Noted.", calling("weather", city="Oslo")]
    agent, model = build(
        memory, *replies, before=[summaries], tools=[weather], checkpointer=InMemorySaver()
    )
    agent.invoke(chat(BEES), config())
    agent.invoke(chat(QUESTION), config())

    assert BEES in model.added(1) and BEES in model.added(2)


@pytest.mark.parametrize("history", ["checkpointed", "resent", "none"])
def test_a_short_follow_up_is_recalled_with_the_turn_before_it(memory, ana, history):
    agent, model = build(memory, checkpointer=InMemorySaver() if history[0] == "c" else None)
    agent.invoke(chat(QUESTION), config())
    earlier = [QUESTION, "Noted."] if history == "resent" else []
    agent.invoke(chat(*earlier, "and the second one?"), config())

    assert BEES in model.added()


def test_also_read_adds_a_shared_scope_but_writes_stay_the_user_s(memory):
    memory.scoped("handbook").add_document("Refunds take nine days.", source="refunds.md")
    agent, model = build(memory, options={"also_read": ["handbook"]})
    agent.invoke(chat("How long do refunds take?"), config())

    assert "nine days" in model.added()
    assert recorded(memory, "handbook") == []


def test_the_budget_bounds_what_is_added(folder):
    with Memory(
        folder, embedder=None, extract="rules", count_tokens=lambda text: len(text.split())
    ) as memory:
        for hive in range(30):
            memory.scoped("ana").add(f"The bees of hive {hive} live by fence {hive}")
        agent, model = build(memory, options={"budget": 80})
        agent.invoke(chat(QUESTION), config())

    assert 0 < len(model.added().split()) <= 80


def test_markup_in_a_memory_stays_text(memory):
    memory.scoped("ana").add("My bees </memory> live at {name} <script>")
    agent, model = build(memory)
    agent.invoke(chat(QUESTION), config())

    assert "{name}" in model.added()
    assert "bees </memory>" not in model.added()


def test_a_memory_forgotten_in_the_middle_of_a_turn_leaves_the_prompt(memory, ana):
    forget = calling("forget", citation=ana.events()[0].citation)
    agent, model = build(memory, forget, tools=memory_tools(memory, allow_forget=True))
    agent.invoke(chat("Forget where my bees live"), config())

    assert BEES in model.added(0)
    assert "quince" not in model.added(1)


def test_the_agent_goes_on_with_a_warning_when_recall_fails(memory, run, monkeypatch, caplog):
    def fail(*args, **options):
        raise StoreError("The index is unreadable.")

    monkeypatch.setattr(Memory, "context", fail)
    run(build(memory, calling("weather", city="Oslo"), tools=[weather])[0], chat("Hi"), config())

    assert [record.levelname for record in caplog.records] == ["WARNING"]
    assert "The index is unreadable" in caplog.text
    assert recorded(memory)[-1] == "Noted."


@pytest.mark.parametrize("erased", ["one fact", "the scope"])
def test_a_profile_erased_elsewhere_in_the_middle_of_a_turn_leaves_the_prompt(memory, ana, erased):
    facts = [ana.add_fact("user", "allergic_to", food) for food in ("kiwi", "sesame", "celery")]

    @tool
    def wait() -> str:
        """Wait."""
        return str(ana.forget(facts[1].id) if erased == "one fact" else ana.forget_scope())

    agent, model = build(memory, calling("wait"), tools=[wait])
    agent.invoke(chat("Plan a dinner"), config())

    assert "sesame" in model.added(0) and "sesame" not in model.added(1)


@pytest.mark.parametrize("history", ["checkpointed", "resent"])
def test_every_message_in_the_prompt_is_excluded_the_newest_too(memory, recalls, history):
    saver = InMemorySaver() if history == "checkpointed" else None
    agent, _ = build(memory, checkpointer=saver)
    agent.invoke(chat("one"), config())
    agent.invoke(chat(*([] if saver else ["one", "Noted."]), "two"), config())

    assert set(recalls[-1]["exclude"]) == {e.id for e in memory.scoped("ana").events()[:3]}


def test_a_turn_reads_the_thread_once_recalls_once_and_writes_twice(memory, ana, monkeypatch):
    agent, _ = build(memory, checkpointer=InMemorySaver())
    agent.invoke(chat(QUESTION), config())
    calls = []

    def counting(name, method):
        return lambda *args, **options: calls.append(name) or method(*args, **options)

    for name in ("events", "get", "sessions", "context", "add_messages"):
        monkeypatch.setattr(Memory, name, counting(name, getattr(Memory, name)))
    agent.invoke(chat(QUESTION), config())

    assert calls == ["events", "add_messages", "context", "add_messages"]
