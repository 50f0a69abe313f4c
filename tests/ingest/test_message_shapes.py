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


def interactions():
    return [
        {"type": "thought", "signature": "iVBOR", "summary": [{"type": "text", "text": "Hmm"}]},
        {"type": "function_call", "id": "c1", "name": "fetch", "arguments": ARGUMENTS},
        {"type": "function_result", "call_id": "c1", "result": [{"type": "text", "text": PAGE}]},
    ]


def bedrock(result):
    use = {"toolUse": {"toolUseId": "c1", "name": "fetch", "input": ARGUMENTS}}
    image = {"image": {"format": "png", "source": {"bytes": "iVBOR"}}}
    answer = {"toolResult": {"toolUseId": "c1", "content": [result, image]}}
    return [
        {"role": "assistant", "content": [{"reasoningContent": {"redactedContent": "x"}}, use]},
        {"role": "user", "content": [answer, {"cachePoint": {"type": "default"}}]},
    ]


def mcp(blob, as_result):
    types = pytest.importorskip("mcp.types")
    resources = [
        types.TextResourceContents(uri="file:///a.txt", text=PAGE),
        types.BlobResourceContents(uri="file:///a.png", blob=blob),
    ]
    result = types.CallToolResult(content=[types.EmbeddedResource(resource=r) for r in resources])
    call = {"type": "function_call", "call_id": "c1", "name": "fetch", "arguments": JSON}
    return [call, {"type": "function_call_output", "call_id": "c1", "output": as_result(result)}]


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
    "Gemini with no roles": lambda: [
        one | {"role": None} for one in gemini("functionCall", "functionResponse")
    ],
    "Gemini Interactions": interactions,
    "Bedrock": lambda: bedrock({"text": PAGE}),
    "Bedrock JSON": lambda: bedrock({"json": {"page": PAGE}}),
    "Bedrock document": lambda: bedrock({"document": {"name": "a", "source": {"text": PAGE}}}),
    "MCP blocks": lambda: mcp("iVBOR", lambda result: result.content),
    "MCP result": lambda: mcp("iVBOR" * 20, lambda result: result),
    "MCP JSON": lambda: mcp("iVBOR" * 20, lambda result: result.model_dump_json(by_alias=True)),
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


def said(events):
    return [(event.role, event.text) for event in events]


@pytest.mark.parametrize("role", [{}, {"role": None}, {"role": ""}])
def test_gemini_content_with_no_role_is_the_users(memory, role):
    assert said(memory.add_messages([{"parts": [{"text": PAGE}], **role}])) == [("user", PAGE)]


def test_gemini_steps_keep_their_roles(memory, caplog):
    def step(kind, text):
        return {"type": kind, "content": [{"type": "text", "text": text}]}

    steps = [
        step("system_input", "Be brief."),
        step("user_input", "Two and three?"),
        {"type": "code_execution_call", "id": "c1", "arguments": {"code": "2+3"}},
        {"type": "code_execution_result", "call_id": "c1", "result": "5"},
        {"type": "google_search_call", "id": "c2", "arguments": {"queries": ["five"]}},
        {"type": "google_search_result", "call_id": "c2", "result": [{"title": "Five"}]},
        step("model_output", "Five."),
        {"type": "model_output", "error": {"code": 8}},
    ]

    assert said(memory.add_messages(steps)) == [
        ("system", "Be brief."),
        ("user", "Two and three?"),
        ("assistant", 'code_execution({"code": "2+3"})'),
        ("tool", "5"),
        ("assistant", 'google_search({"queries": ["five"]})'),
        ("tool", '[{"title": "Five"}]'),
        ("assistant", "Five."),
    ]
    assert not caplog.records


@pytest.mark.parametrize(
    "blocks",
    [
        [
            {"executableCode": {"language": "PYTHON", "code": "1/0"}},
            {"codeExecutionResult": {"outcome": "OUTCOME_FAILED", "output": "No"}},
        ],
        [
            {"type": "executable_code", "executable_code": "1/0", "language": "PYTHON"},
            {
                "type": "code_execution_result",
                "code_execution_result": "No",
                "outcome": "OUTCOME_FAILED",
            },
        ],
    ],
    ids=["Gemini", "LangChain"],
)
def test_code_that_gemini_ran_is_a_call_and_a_result(memory, blocks):
    events = memory.add_messages([{"role": "model", "content": blocks}])

    assert said(events) == [("assistant", 'executable_code({"code": "1/0"})'), ("tool", "No")]
    assert events[1].metadata["error"] is True


def test_what_bedrock_guards_is_the_users_unless_it_is_a_source(memory, caplog):
    content = [
        {"guardContent": {"text": {"text": PAGE, "qualifiers": ["grounding_source"]}}},
        {"searchResult": {"source": "a.test", "title": "Tides", "content": [{"text": "At six"}]}},
        {"guardContent": {"image": {"format": "png", "source": {"bytes": "iVBOR"}}}},
        {"guardContent": {"text": {"text": "Who wrote it?", "qualifiers": ["query"]}}},
    ]

    events = memory.add_messages([{"role": "user", "content": content}])

    assert said(events) == [("tool", PAGE), ("tool", "At six"), ("user", "Who wrote it?")]
    assert not caplog.records


@pytest.mark.parametrize(
    "cited",
    [
        {"type": "text", "text": "at six", "citations": [{"type": "char_location"}]},
        {"type": "text", "text": "at six", "annotations": [{"type": "citation"}]},
        {"citationsContent": {"content": [{"text": "at six"}], "citations": [{"title": "Tides"}]}},
    ],
    ids=["Anthropic", "LangChain", "Bedrock"],
)
def test_a_sentence_with_cited_words_stays_whole(memory, cited):
    content = [{"text": "High tide is "}, cited, {"text": "."}, {"text": "Bring boots."}]

    [event] = memory.add_messages([{"role": "assistant", "content": content}])

    assert event.text == "High tide is at six.\nBring boots."


def test_what_was_spoken_in_a_realtime_session_is_its_transcript(memory, caplog):
    def item(role, kind, transcript):
        part = {"type": kind, "audio": "iVBOR", "transcript": transcript}
        return {"type": "message", "object": "realtime.item", "role": role, "content": [part]}

    items = [
        item("user", "input_audio", PAGE),
        item("assistant", "output_audio", "Noted."),
        item("assistant", "output_audio", None),
    ]

    assert said(memory.add_messages(items)) == [("user", PAGE), ("assistant", "Noted.")]
    assert not caplog.records


def test_a_resource_in_an_mcp_prompt_is_an_attachment(memory):
    resource = {"type": "resource", "resource": {"uri": "file:///cv.txt", "text": PAGE}}

    [event] = memory.add_messages([{"role": "user", "content": resource}])

    assert (event.role, event.speaker, event.text) == ("tool", "file:///cv.txt", PAGE)


@pytest.mark.parametrize(
    ("reply", "kept"),
    [
        ("<think>\nOslo, or Bergen?\n</think>\n\nOslo.", ["Oslo."]),
        ("<thinking>Bergen?</thinking><reasoning>No.</reasoning>Oslo.", ["Oslo."]),
        ("[THINK]Bergen?[/THINK]Oslo.", ["Oslo."]),
        ("Bergen?\n</think>\nOslo.", ["Oslo."]),
        ("<think>\nBergen, or perhaps", []),
    ],
)
def test_reasoning_that_a_model_wrote_into_its_reply_is_left_out(memory, reply, kept):
    events = memory.add_messages([{"role": "assistant", "content": reply}])

    assert [event.text for event in events] == kept


@pytest.mark.parametrize(
    ("role", "text"),
    [
        ("user", "<think>Why is this shown?</think>"),
        ("assistant", "It wraps its reasoning in <think>tags</think>."),
        ("assistant", "<think> opens the reasoning."),
        ("assistant", "End the template with:\n```\n</think>\n```"),
    ],
)
def test_words_about_such_tags_are_kept(memory, role, text):
    assert said(memory.add_messages([{"role": role, "content": text}])) == [(role, text)]
