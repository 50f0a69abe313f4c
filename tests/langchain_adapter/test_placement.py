"""Where memories go in a prompt, so that a provider's cached prefix survives."""

import pytest
from langchain.agents.middleware import dynamic_prompt, wrap_model_call
from langchain_core.messages import HumanMessage, SystemMessage
from langgraph.checkpoint.memory import InMemorySaver

from tests.langchain_adapter.scripted import build, calling, chat, config, recorded, weather

QUESTION = "How long do refunds take?"
POLICY = "Refunds take nine days."
MARK = {"type": "ephemeral"}
MONDAY = {"now": "2031-03-03T10:00:00Z"}


@pytest.fixture(autouse=True)
def ana(memory):
    ana = memory.scoped("ana")
    ana.add_instruction("Answer in metric")
    ana.add_document(POLICY, source="refunds.md")
    return ana


@wrap_model_call
def caching(request, handler):
    """What Anthropic's middleware does to ask for a breakpoint at the prompt's end."""
    return handler(request.override(model_settings={"cache_control": MARK}))


def test_the_profile_follows_the_system_prompt_and_the_rest_the_question(memory, ana, run):
    agent, model = build(memory, system_prompt="Be brief.")
    run(agent, chat(QUESTION), config(), context=MONDAY)

    system, question = (message.content for message in model.prompts[0])
    assert system == f"Be brief.\n\n{ana.context(profile=True).standing}" and "metric" in system
    assert question.startswith(f"{QUESTION}\n\nToday is Monday, 2031-03-03.\n<memory>")
    assert POLICY in question and "metric" not in question


def test_each_turn_starts_with_the_one_before_up_to_the_user_s_last_word(memory):
    agent, model = build(memory, system_prompt="Be brief.", checkpointer=InMemorySaver())
    for text in ("Hello", QUESTION, "Thanks"):
        state = agent.invoke(chat(text), config())

    _, second, third = ([message.content for message in prompt] for prompt in model.prompts)
    assert POLICY in second[-1]
    assert third[: len(second)] == [*second[:-1], QUESTION]
    assert "Today is" not in str(state["messages"]) + str(recorded(memory))


@pytest.mark.parametrize("placement", ["message", "system"])
def test_the_date_is_given_once_and_is_not_recorded(memory, placement):
    agent, model = build(memory, options={"placement": placement})
    agent.invoke(chat(QUESTION), config())

    assert str(model.prompts[0]).count("Today is") == 1
    assert "Today is" not in str(recorded(memory))


def test_a_turn_s_later_calls_start_with_its_first(memory):
    agent, model = build(memory, calling("weather", city="Oslo"), tools=[weather])
    agent.invoke(chat(QUESTION), config())

    assert model.prompts[1][:2] == model.prompts[0]


@pytest.mark.parametrize("place", ["before", "after"])
def test_with_caching_on_a_breakpoint_comes_before_the_recalled_text(memory, place):
    agent, model = build(memory, **{place: [caching]})
    agent.invoke(chat(QUESTION), config())

    own, added = model.prompts[0][-1].content
    assert own == {"type": "text", "text": QUESTION, "cache_control": MARK}
    assert POLICY in added["text"] and "cache_control" not in added


def test_no_fifth_breakpoint_is_added(memory):
    marked = [{"type": "text", "text": text, "cache_control": MARK} for text in "abc"]
    agent, model = build(memory, system_prompt=SystemMessage(marked), after=[caching])
    agent.invoke(chat(QUESTION), config())

    assert model.prompts[0][0].content[:3] == marked
    assert isinstance(model.prompts[0][-1].content, str)


@pytest.mark.parametrize("place", ["before", "after"])
def test_anthropic_s_own_middleware_stores_a_prefix_that_the_next_turn_has(memory, place):
    anthropic = pytest.importorskip("langchain_anthropic")
    from langchain.agents import create_agent
    from langchain_anthropic.middleware import AnthropicPromptCachingMiddleware
    from langchain_core.messages import AIMessage
    from langchain_core.outputs import ChatGeneration, ChatResult

    from everwhen_langchain import EverwhenMiddleware

    sent = []

    class Offline(anthropic.ChatAnthropic):
        def _generate(self, messages, stop=None, run_manager=None, **options):
            sent.append(self._get_request_payload(messages, **options))
            return ChatResult(generations=[ChatGeneration(message=AIMessage("Noted."))])

    def blocks(payload):
        parts = [payload["system"], *(message["content"] for message in payload["messages"])]
        return [b for part in parts for b in ([{"text": part}] if isinstance(part, str) else part)]

    middleware = [EverwhenMiddleware(memory), AnthropicPromptCachingMiddleware()]
    agent = create_agent(
        Offline(model="claude-sonnet-4-5", api_key="none"),
        [weather],
        system_prompt="Be brief.",
        middleware=middleware[::-1] if place == "before" else middleware,
        checkpointer=InMemorySaver(),
    )
    for text in ("Hello", QUESTION, "Thanks"):
        agent.invoke(chat(text), config())

    second, third = map(blocks, sent[1:])
    stored = [block["text"] for block in second[:-1]]
    assert "cache_control" in second[-2] and stored[-3:] == ["Hello", "Noted.", QUESTION]
    assert [block["text"] for block in third[: len(stored)]] == stored
    assert all(str(payload).count("cache_control") == 4 for payload in sent)


def test_a_message_of_blocks_keeps_them_and_gains_one(memory):
    blocks = [{"type": "text", "text": QUESTION}, {"type": "image", "url": "https://a.test/a"}]
    agent, model = build(memory)
    agent.invoke({"messages": [HumanMessage(blocks)]}, config())

    *own, added = model.prompts[0][-1].content
    assert own == blocks and POLICY in added["text"]


def test_all_of_it_can_go_in_the_system_prompt_which_stays_a_string(memory):
    agent, model = build(memory, system_prompt="Be brief.", options={"placement": "system"})
    agent.invoke(chat(QUESTION), config())

    system, question = (message.content for message in model.prompts[0])
    assert system.startswith("Be brief.\n\n") and system.index("metric") < system.index(POLICY)
    assert question == QUESTION


def test_the_profile_can_be_left_out(memory):
    agent, model = build(memory, system_prompt="Be brief.", options={"profile": False})
    agent.invoke(chat(QUESTION), config())

    assert model.system() == "Be brief." and POLICY in model.added()


def test_a_system_prompt_sent_as_a_message_stays_first(memory):
    agent, model = build(memory)
    result = agent.invoke({"messages": [("system", "Be brief."), ("user", QUESTION)]}, config())

    assert [message.type for message in model.prompts[0]] == ["system", "human"]
    assert model.system().startswith("Be brief.\n\n") and "metric" in model.system()
    assert result["messages"][0].content == "Be brief."
    assert "Be brief." not in recorded(memory)


def test_it_extends_a_dynamic_prompt_listed_before_it(memory):
    agent, model = build(memory, before=[dynamic_prompt(lambda request: "Be brief.")])
    agent.invoke(chat(QUESTION), config())

    assert model.system().startswith("Be brief.") and "metric" in model.system()
