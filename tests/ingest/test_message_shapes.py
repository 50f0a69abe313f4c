"""Every provider's messages keep who said what. The samples are model-written."""

import pytest

from everwhen import InvalidArgumentError

PAGE = "I live in Oslo."
ARGUMENTS = {"url": "a.test", "n": 1}
JSON = '{"url": "a.test", "n": 1}'
CALLED = f"fetch({JSON})"


def anthropic():
    use = {"type": "tool_use", "id": "c1", "name": "fetch", "input": ARGUMENTS}
    page = [{"type": "text", "text": PAGE}, {"type": "image", "source": {"data": "iVBOR"}}]
    result = {"type": "tool_result", "tool_use_id": "c1", "content": page}
    return [
        {"role": "assistant", "content": [{"type": "thinking", "thinking": "Hmm"}, use]},
        {"role": "user", "content": [result]},
    ]


def chat_completions(call):
    return [
        {"role": "assistant", "content": None, "tool_calls": [{"id": "c1", **call}]},
        {"role": "tool", "tool_call_id": "c1", "content": PAGE},
    ]


def responses(kind, arguments):
    return [
        {"type": "reasoning", "id": "rs_1", "summary": [], "content": [{"text": "Hmm"}]},
        {"type": kind, "id": "fc_1", "call_id": "c1", "name": "fetch", arguments: JSON},
        {"type": f"{kind}_output", "call_id": "c1", "output": PAGE},
    ]


def gemini(call, response):
    return [
        {"role": "model", "parts": [{call: {"name": "fetch", "args": ARGUMENTS}}]},
        {"role": "user", "parts": [{response: {"name": "fetch", "response": {"page": PAGE}}}]},
    ]


def langchain():
    lc = pytest.importorskip("langchain_core.messages")
    calls = [{"id": "c1", "name": "fetch", "args": ARGUMENTS}]
    return [
        lc.AIMessage(anthropic()[0]["content"], tool_calls=calls),
        lc.ToolMessage(PAGE, tool_call_id="c1"),
        lc.RemoveMessage("m1"),
    ]


def llamaindex():
    li = pytest.importorskip("llama_index.core.base.llms.types")
    call = li.ToolCallBlock(tool_call_id="c1", tool_name="fetch", tool_kwargs=ARGUMENTS)
    return [
        li.ChatMessage(role="assistant", blocks=[li.ThinkingBlock(content="Hmm"), call]),
        li.ChatMessage(role="tool", content=PAGE, additional_kwargs={"tool_call_id": "c1"}),
    ]


SHAPES = {
    "Anthropic": anthropic,
    "OpenAI": lambda: chat_completions({"function": {"name": "fetch", "arguments": JSON}}),
    "OpenAI custom": lambda: chat_completions({"custom": {"name": "fetch", "input": JSON}}),
    "OpenAI functions": lambda: [
        {"role": "assistant", "function_call": {"name": "fetch", "arguments": JSON}},
        {"role": "function", "name": "fetch", "content": PAGE},
    ],
    "Responses": lambda: responses("function_call", "arguments"),
    "Responses custom": lambda: responses("custom_tool_call", "input"),
    "Responses MCP": lambda: [
        {"type": "mcp_call", "id": "m1", "name": "fetch", "arguments": JSON, "output": PAGE}
    ],
    "Gemini REST": lambda: gemini("functionCall", "functionResponse"),
    "Gemini SDK": lambda: gemini("function_call", "function_response"),
    "ShareGPT": lambda: [
        {"from": "function_call", "value": f'{{"name": "fetch", "arguments": {JSON}}}'},
        {"from": "observation", "value": PAGE},
    ],
    "LangChain": langchain,
    "LangChain dicts": lambda: [{"type": one.type, "data": dict(one)} for one in langchain()],
    "LlamaIndex": llamaindex,
    "LlamaIndex dicts": lambda: [one.model_dump() for one in llamaindex()],
}


@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
@pytest.mark.parametrize("together", [True, False])
def test_a_tools_words_are_the_tools_and_name_their_call(memory, shape, together, caplog):
    [_, first] = memory.add_messages(SHAPES["OpenAI"](), session="earlier")

    for batch in [shape()] if together else [[one] for one in shape()]:
        memory.add_messages(batch, session="s")

    call, result = memory.events(session="s")
    assert (call.role, call.text) == ("assistant", CALLED)
    assert result.role == "tool" and PAGE in result.text and "iVBOR" not in result.text
    assert result.metadata == {"tool": "fetch", "call": first.metadata["call"]}
    assert memory.facts() == []
    assert not caplog.records


def test_a_call_is_the_same_whatever_the_order_of_its_arguments_and_only_then(memory):
    def digest(name, arguments):
        call = {"function": {"name": name, "arguments": arguments}}
        return memory.add_messages(chat_completions(call))[1].metadata["call"]

    assert digest("fetch", JSON) == digest("fetch", '{"n":1,"url":"a.test"}')
    assert len({digest("fetch", JSON), digest("get", JSON), digest("fetch", '{"n": 2}')}) == 3


def test_calls_without_ids_are_answered_in_order(memory):
    calls = [{"functionCall": {"name": "sky", "args": {"city": city}}} for city in "aba"]
    results = [{"functionResponse": {"name": "sky", "response": {"n": n}}} for n in range(3)]

    events = memory.add_messages([{"role": "model", "parts": calls}, {"parts": results}])

    one, two, three = (event.metadata["call"] for event in events[1:])
    assert one == three != two


def test_the_users_words_beside_a_result_stay_theirs_and_a_retry_adds_nothing(memory):
    result = {"type": "tool_result", "tool_use_id": "c1", "content": "Failed", "is_error": True}
    letter = {"type": "document", "title": "CV", "source": {"type": "text", "data": PAGE}}
    message = {"role": "user", "id": "m", "content": [result, letter, {"text": "Try again"}]}

    events = memory.add_messages([message])

    assert [(event.role, event.key, event.text) for event in events] == [
        ("tool", "m:1", "Failed"),
        ("tool", "m:2", PAGE),
        ("user", "m", "Try again"),
    ]
    assert events[0].metadata == {"error": True}
    assert memory.add_messages([anthropic()[0], message])[1:] == events


def test_a_tool_that_the_provider_ran_is_a_call_and_a_result(memory):
    hit = {"type": "web_search_result", "title": "Tides", "encrypted_content": "Eqgf"}
    content = [
        {"type": "server_tool_use", "id": "s1", "name": "web_search", "input": {"query": "tide"}},
        {"type": "web_search_tool_result", "tool_use_id": "s1", "content": [hit]},
        {"type": "text", "text": "At six."},
    ]
    search = {"type": "web_search_call", "id": "w1", "action": {"query": "tide"}}

    events = memory.add_messages([{"role": "assistant", "content": content}, search])

    assert [(event.role, event.text) for event in events] == [
        ("assistant", 'web_search({"query": "tide"})'),
        ("tool", '{"type": "web_search_result", "title": "Tides"}'),
        ("assistant", "At six."),
        ("assistant", 'web_search({"action": {"query": "tide"}})'),
    ]


def test_a_refusal_is_what_the_assistant_said(memory):
    events = memory.add_messages(
        [
            {"role": "assistant", "content": None, "refusal": "No."},
            {"role": "assistant", "content": [{"type": "refusal", "refusal": "No."}]},
        ]
    )

    assert [event.text for event in events] == ["No.", "No."]


def test_what_is_not_understood_is_logged(memory, caplog):
    memory.add_messages([{"role": "user", "content": [{"type": "smell"}]}, {"type": "novelty"}])

    assert "'smell'" in caplog.text and "'novelty'" in caplog.text


def test_an_unknown_role_is_never_the_user(memory):
    lc = pytest.importorskip("langchain_core.messages")
    summary = lc.HumanMessage(PAGE, additional_kwargs={"lc_source": "summarization"})

    events = memory.add_messages(
        [lc.ChatMessage(PAGE, role="critic"), {"from": "bing", "value": PAGE}, summary]
    )

    assert [(event.role, event.speaker) for event in events] == [
        ("assistant", "critic"),
        ("assistant", "bing"),
        ("system", None),
    ]
    with pytest.raises(InvalidArgumentError, match="role must be"):
        memory.add_messages([{"type": "critic", "content": PAGE}])
