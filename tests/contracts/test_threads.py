"""Five turns with tools, a changing profile, a resume and a regeneration, on the real clients.

Each request must pass its provider's rules, and read the history before it from the cache.
"""

import json

import pytest
from anthropic import Anthropic
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware, ModelFallbackMiddleware
from langchain_anthropic import ChatAnthropic
from langchain_anthropic.middleware import AnthropicPromptCachingMiddleware
from langchain_aws import ChatBedrockConverse
from langchain_aws.middleware import BedrockPromptCachingMiddleware
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command
from openai import OpenAI

from everwhen import Conversation
from everwhen_langchain import EverwhenMiddleware
from tests.contracts.providers import Call
from tests.langchain_adapter.scripted import chat, config, current, weather

CLAUDE, EPHEMERAL = "claude-fable-5-1", {"type": "ephemeral"}
TURNS = ["Hello", "Where is my locker?", "Is it wet in Oslo?", "Name my boat", "Thanks"]
WEATHER = Call("weather", {"city": "Oslo"})
REPLIES = ["Hi.", WEATHER, "Outside.", WEATHER, "Very.", "Medlar.", "Loquat.", "Bye."]
APPROVE = Command(resume={"decisions": [{"type": "approve"}]})


def check_thread(mock, memory):
    """The requests are: 1, 2, 2 after a tool, 3, 3 after a change of profile, 4, 4 again, 5."""
    requests = mock.requests
    assert len(requests) == len(REPLIES)
    assert "kumquat" in requests[1].text and "Be kind" in requests[-1].text
    assert "Medlar" not in requests[-2].text + requests[-1].text
    for number, before in {1: TURNS[0], 2: TURNS[0], 3: TURNS[1], 6: TURNS[2], 7: TURNS[3]}.items():
        assert requests[number].has_cached(before), number
    assert requests[5].has_cached(TURNS[2]) or requests[5].system != requests[4].system
    said = [text for text in current(memory)[1:] if "Oslo" not in text or text in TURNS]
    answers = ["Hi.", "Outside.", "Very.", "Loquat.", "Bye."]
    assert said == [text for pair in zip(TURNS, answers, strict=True) for text in pair]


def claude(mock, **options):
    return ChatAnthropic(model=CLAUDE, api_key="none", base_url=mock.url, max_retries=0, **options)


def gpt(mock, model="gpt-5.6", **options):
    return ChatOpenAI(model=model, api_key="none", base_url=mock.url, max_retries=0, **options)


def converse(mock):
    return ChatBedrockConverse(
        model=f"us.anthropic.{CLAUDE}",
        endpoint_url=mock.url,
        region_name="us-east-1",
        aws_access_key_id="none",
        aws_secret_access_key="none",
    )


SETUPS = {
    "anthropic, by middleware": ("anthropic", claude, [AnthropicPromptCachingMiddleware()]),
    "anthropic, by model_kwargs": (
        "anthropic",
        lambda mock: claude(mock, model_kwargs={"cache_control": EPHEMERAL}),
        [],
    ),
    "anthropic, by both": (
        "anthropic",
        lambda mock: claude(mock, model_kwargs={"cache_control": EPHEMERAL}, output_version="v1"),
        [AnthropicPromptCachingMiddleware()],
    ),
    "bedrock": ("bedrock", converse, [BedrockPromptCachingMiddleware()]),
    "openai": ("openai", lambda mock: gpt(mock, use_responses_api=False), []),
    "openai's responses": ("openai", lambda mock: gpt(mock, use_responses_api=True), []),
    "openai, an older model": ("openai", lambda mock: gpt(mock, "gpt-4.1"), []),
}


@pytest.mark.parametrize(
    ("setup", "order"),
    [(name, order) for name, setup in SETUPS.items() for order in (1, -1)[: 1 + len(setup[2])]],
)
def test_a_langchain_thread(request, memory, ana, setup, order):
    provider, model, caching = SETUPS[setup]
    mock, saver = request.getfixturevalue(provider), InMemorySaver()
    mock.replies = list(REPLIES)

    def worker():
        ours = [EverwhenMiddleware(memory), *caching][::order]
        middleware = [HumanInTheLoopMiddleware({"weather": True}), *ours]
        options = {"system_prompt": "Be brief.", "middleware": middleware, "checkpointer": saver}
        return create_agent(model(mock), [weather], **options)

    agent = worker()
    for given in (chat(TURNS[0]), chat(TURNS[1]), APPROVE, chat(TURNS[2])):
        agent.invoke(given, config())
    ana.add_instruction("Be kind")
    worker().invoke(APPROVE, config())
    agent.invoke(chat(TURNS[3]), config())
    asked = next(one for one in agent.get_state_history(config()) if one.next == ("model",))
    agent.invoke(None, {"configurable": {**asked.config["configurable"], "user_id": "ana"}})
    agent.invoke(chat(TURNS[4]), config())

    check_thread(mock, memory)


def test_a_fallback_model_gets_no_breakpoint_of_another_provider_s(memory, ana, openai, anthropic):
    failing = gpt(openai, extra_body={"messages": [{"role": "tool", "tool_call_id": "none"}]})
    middleware = [EverwhenMiddleware(memory), ModelFallbackMiddleware(claude(anthropic))]
    create_agent(failing, middleware=middleware).invoke(chat(TURNS[1]), config())

    assert "kumquat" in anthropic.requests[0].text


def through_anthropic(mock, conversation, messages):
    with Anthropic(api_key="none", base_url=mock.url, max_retries=0) as client:
        reply = client.messages.create(
            model=CLAUDE,
            max_tokens=100,
            tools=conversation.tools.schemas("anthropic"),
            **conversation.prepare(messages).for_anthropic(cache_control=EPHEMERAL),
        )
    calls = [block for block in reply.content if block.type == "tool_use"]
    results = [{"type": "tool_result", "tool_use_id": c.id, "content": "Oslo: wet"} for c in calls]
    answered = [{"role": "user", "content": results}] if results else []
    return [{"role": "assistant", "content": reply.content}], answered


def through_completions(mock, conversation, messages):
    with OpenAI(api_key="none", base_url=mock.url, max_retries=0) as client:
        request = conversation.prepare(messages).for_openai("gpt-5.6")
        completion = client.chat.completions.create(**request, tools=conversation.tools.schemas())
    reply = completion.choices[0].message
    calls = reply.tool_calls or ()
    return [reply], [{"role": "tool", "tool_call_id": c.id, "content": "Oslo: wet"} for c in calls]


def through_responses(mock, conversation, messages):
    with OpenAI(api_key="none", base_url=mock.url, max_retries=0) as client:
        request = conversation.prepare(messages).for_openai("gpt-5.6", responses=True)
        reply = client.responses.create(**request, tools=conversation.tools.schemas("responses"))
    calls = [item for item in reply.output if item.type == "function_call"]
    return reply.output, [
        {"type": "function_call_output", "call_id": call.call_id, "output": call.arguments}
        for call in calls
        if json.loads(call.arguments)
    ]


@pytest.mark.parametrize(
    ("provider", "send"),
    [
        ("anthropic", through_anthropic),
        ("openai", through_completions),
        ("openai", through_responses),
    ],
)
def test_a_thread_with_a_plain_sdk(request, memory, ana, provider, send):
    mock = request.getfixturevalue(provider)
    mock.replies = list(REPLIES)
    messages = [{"role": "system", "content": "Be brief."}]

    def step(conversation, words=None):
        messages.extend([{"role": "user", "content": words}] if words else [])
        reply, results = send(mock, conversation, messages)
        messages.extend(reply)
        conversation.record(messages)
        messages.extend(results)

    first, second = (Conversation(ana, session="t1") for _ in range(2))
    for words in (TURNS[0], TURNS[1], None, TURNS[2]):
        step(first, words)
    ana.add_instruction("Be kind")
    step(second)
    step(first, TURNS[3])
    messages.pop()
    step(first)
    step(first, TURNS[4])

    check_thread(mock, memory)
