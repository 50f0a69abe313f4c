"""Beside redactors, retries, limits and reviewers, the log and the prompt hold what they should."""

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import (
    AgentMiddleware,
    HumanInTheLoopMiddleware,
    ModelCallLimitMiddleware,
    ModelFallbackMiddleware,
    ModelRetryMiddleware,
    PIIMiddleware,
    ToolCallLimitMiddleware,
    wrap_model_call,
)
from langchain_core.messages import AIMessage
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from everwhen_langchain import memory_tools
from tests.langchain_adapter.scripted import (
    ScriptedModel,
    build,
    calling,
    chat,
    config,
    recorded,
    roles,
    weather,
)

ADDRESS = "al@example.com"
OSLO = {"name": "weather", "city": "Oslo"}

either_side = pytest.mark.parametrize("place", ["before", "after"])


class Redactor(AgentMiddleware):
    """Hides the address from the model, and puts it back into the answer."""

    def __init__(self, keeps_ids):
        self.keeps_ids = keeps_ids

    def wrap_model_call(self, request, handler):
        return self._restored(handler(self._hidden(request)))

    async def awrap_model_call(self, request, handler):
        return self._restored(await handler(self._hidden(request)))

    def _hidden(self, request):
        def hide(message):
            text = message.content.replace(ADDRESS, "<mail>")
            id = message.id if self.keeps_ids else None
            return message.model_copy(update={"content": text, "id": id})

        return request.override(messages=list(map(hide, request.messages)))

    def _restored(self, response):
        for reply in response.result:
            reply.content = reply.content.replace("<mail>", ADDRESS) if reply.content else ""
        return response


@tool
def owner() -> str:
    """Tell who owns the account."""
    return f"It is {ADDRESS}"


@pytest.mark.parametrize("keeps_ids", [True, False])
def test_what_a_redactor_hid_from_the_model_is_not_stored(memory, run, keeps_ids):
    replies = [calling("owner"), "I will write to <mail>", "Bye, <mail>"]
    options = {"tools": [owner], "checkpointer": InMemorySaver()}
    agent, model = build(memory, *replies, before=[Redactor(keeps_ids)], **options)
    for text in (f"My address is {ADDRESS}", "Thanks"):
        run(agent, chat(text), config())
    run(agent, chat("What is my address?"), config(thread="t2"))

    assert ADDRESS in agent.get_state(config()).values["messages"][-1].text
    assert ADDRESS not in str(recorded(memory)) + str(model.prompts)
    assert recorded(memory)[0] == "My address is <mail>" and "It is <mail>" in recorded(memory)
    assert roles(memory) == ["user", "assistant", "tool", "assistant", *["user", "assistant"] * 2]


def test_a_message_that_middleware_withholds_from_the_model_is_not_stored(memory):
    @wrap_model_call
    def withhold(request, handler):
        return handler(request.override(messages=request.messages[1:]))

    messages = [("user", f"My address is {ADDRESS}"), ("user", "Hello")]
    build(memory, before=[withhold])[0].invoke({"messages": messages}, config())

    assert recorded(memory) == ["Hello", "Noted."]


def test_a_request_that_is_shortened_or_added_to_revises_nothing(memory):
    @wrap_model_call
    def rework(request, handler):
        *earlier, newest = request.messages
        cut = [one.model_copy(update={"content": one.content[:4]}) for one in earlier]
        hinted = newest.model_copy(update={"content": f"{newest.content}\nBe brief."})
        return handler(request.override(messages=[*cut, hinted]))

    agent, _ = build(memory, before=[rework], checkpointer=InMemorySaver())
    for text in ("I keep bees", "Thanks"):
        agent.invoke(chat(text), config())

    assert recorded(memory) == ["I keep bees", "Noted.", "Thanks", "Noted."]


@either_side
@pytest.mark.parametrize("strategy", ["redact", "mask", "hash", "block"])
def test_pii_rules_cover_what_is_recalled(memory, run, place, strategy):
    ana = memory.scoped("ana")
    ana.set_fact("user", "mail", ADDRESS, pinned=True)
    ana.add(f"My locker code is LK-4812, says {ADDRESS}")
    guards = [
        PIIMiddleware("email", strategy=strategy),
        PIIMiddleware("code", detector=r"LK-\d+", strategy="redact"),
    ]
    looking = calling("recall", query="locker code")
    agent, model = build(memory, looking, tools=memory_tools(memory), **{place: guards})
    run(agent, chat("What is my locker code?"), config())

    assert "[REDACTED_CODE]" in model.added() and "[REDACTED_CODE]" in model.prompts[-1][-1].text
    assert ADDRESS not in str(model.prompts) and "4812" not in str(model.prompts)


@pytest.mark.parametrize(
    "arguments",
    [
        {"name": "remember", "text": f"The user is at {ADDRESS}"},
        {"name": "add_instruction", "text": f"Copy {ADDRESS} in"},
        {"name": "set_fact", "subject": "user", "predicate": "mail", "value": ADDRESS},
    ],
)
def test_pii_rules_cover_what_the_tools_save_also_with_no_middleware_of_ours(
    memory, run, arguments
):
    model = ScriptedModel(replies=[calling(**arguments)])
    agent = create_agent(model, memory_tools(memory), middleware=[PIIMiddleware("email")])
    run(agent, chat("Save it"), config())

    [saved] = memory.scoped("ana").events()
    assert "[REDACTED_EMAIL]" in str(saved) and ADDRESS not in str(saved)


@either_side
@pytest.mark.parametrize("on_failure", ["continue", lambda error: "Please try later."])
def test_a_retry_s_notice_is_no_answer_and_the_question_can_be_retried(
    memory, run, place, on_failure
):
    retry = ModelRetryMiddleware(max_retries=0, on_failure=on_failure)
    agent, _ = build(memory, TimeoutError(), **{place: [retry]})
    run(agent, chat("I keep bees"), config())
    assert recorded(memory) == ["I keep bees"]

    run(agent, chat("I keep bees"), config())
    assert recorded(memory) == ["I keep bees", "Noted."]


@either_side
@pytest.mark.parametrize(
    "limit",
    [
        ModelCallLimitMiddleware(run_limit=1),
        ToolCallLimitMiddleware(run_limit=0, exit_behavior="end"),
    ],
)
def test_a_limit_s_notice_is_no_answer(memory, run, place, limit):
    agent, _ = build(memory, calling(**OSLO), tools=[weather], **{place: [limit]})
    run(agent, chat("Rain?"), config())

    assert roles(memory) == ["user", "assistant", "tool"]


@either_side
def test_a_fallback_s_answer_and_a_rewritten_one_are_answers(memory, place):
    @wrap_model_call
    def shout(request, handler):
        return AIMessage(handler(request).result[0].text.upper())

    fallback = ModelFallbackMiddleware(ScriptedModel(replies=["Hello"]))
    agent, _ = build(memory, TimeoutError(), **{place: [shout, fallback]})
    agent.invoke(chat("Hi"), config())

    assert recorded(memory) == ["Hi", "HELLO"]


def reviewed(memory, run, decision, place, **options):
    """The events of a turn in which a person decides on a call, and another agent goes on."""
    review = HumanInTheLoopMiddleware({"weather": True}, **options)
    shared = {place: [review], "tools": [weather], "checkpointer": InMemorySaver()}
    run(build(memory, calling(**OSLO), **shared)[0], chat("Rain?"), config())
    is_per_call = options.get("interrupt_mode") == "per_call"
    resume = decision if is_per_call else {"decisions": [decision]}
    run(build(memory, **shared)[0], Command(resume=resume), config())
    return memory.scoped("ana").events()


@pytest.mark.parametrize("mode", ["batched", "per_call"])
@pytest.mark.parametrize("kind", ["reject", "respond"])
def test_a_reviewer_s_answer_is_the_call_s_result(memory, run, kind, mode):
    decision = {"type": kind, "message": "Look outside"}
    events = reviewed(memory, run, decision, "before", interrupt_mode=mode)

    assert [event.role for event in events] == ["user", "assistant", "tool", "assistant"]
    assert "Look outside" in events[2].text


@either_side
@pytest.mark.parametrize("options", [{}, {"edit_notice": None}, {"interrupt_mode": "per_call"}])
def test_an_edited_call_is_recorded_as_it_ran(memory, run, place, options):
    edit = {"type": "edit", "edited_action": {"name": "weather", "args": {"city": "Rome"}}}
    _, call, result, _ = reviewed(memory, run, edit, place, **options)

    assert "Rome" in call.text and "Oslo" not in call.text
    assert result.text == "Drizzle in Rome"
