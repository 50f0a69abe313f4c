"""Chats are found in the shapes of JSON that programs write, and no JSON crashes an import."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from everwhen import InvalidArgumentError
from tests.ingest.test_message_shapes import CALLED
from tests.ingest.test_message_shapes import SHAPES as MESSAGE_SHAPES

CHAT = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}]
SHAPES = {
    "a list": CHAT,
    "lines": "\r\n\r\n".join(map(json.dumps, CHAT)),
    "a request": {"model": "m", "messages": CHAT},
    "nested wrappers": {"data": {"conversations": [{"title": "t", "Messages": CHAT}]}},
    "by session": {"s1": CHAT},
    "a list of lists": [CHAT],
    "a log": [{"type": "event", "message": turn} for turn in CHAT],
    "ShareGPT": {
        "conversations": [{"from": "human", "value": "Hi"}, {"from": "gpt", "value": "Hello"}]
    },
    "Gemini": [
        {"role": "user", "parts": ["Hi"]},
        {"role": "model", "parts": [{"text": "Hmm", "thought": True}, {"text": "Hello"}]},
    ],
    "blocks": [
        {"role": "user", "content": [{"type": "text", "text": "Hi"}, {"type": "image_url"}]},
        {"role": "assistant", "content": [{"type": "reasoning", "text": "Hmm"}, "Hello"]},
    ],
    "a flag": [{"is_user": True, "text": "Hi"}, {"is_user": False, "text": "Hello"}],
    "a pair": [{"question": "Hi", "answer": "Hello"}],
    "NaN and blanks": [{**CHAT[0], "at": float("nan")}, {"role": "user", "content": ""}, CHAT[1]],
}


@pytest.mark.parametrize("content", SHAPES.values(), ids=SHAPES)
def test_each_shape_gives_the_same_turns_in_one_session(load, content):
    turns = load("chat.json", content)

    assert [{"role": turn.role, "content": turn.text} for turn in turns] == CHAT
    assert turns[0].session == turns[1].session


@pytest.mark.parametrize("shape", MESSAGE_SHAPES.values(), ids=MESSAGE_SHAPES)
def test_a_file_takes_every_shape_that_add_messages_does(load, shape):
    messages = json.dumps(shape(), default=lambda one: one.model_dump(mode="json"))

    call, result = load("chat.json", messages)

    assert (call.role, call.text) == ("assistant", CALLED)
    assert (result.role, result.metadata["tool"]) == ("tool", "fetch")


def test_what_is_left_out_is_counted(memory, write):
    blocks = ["Hi", {"type": "image"}, {"type": "smell"}]

    report = memory.import_files(write("chat.json", [{"role": "user", "content": blocks}, None]))

    assert report.left_out == {"media": 1, "unknown block 'smell'": 1, "unreadable message": 1}


def test_an_unknown_sharegpt_role_is_not_the_user(load):
    [turn] = load("chat.json", [{"from": "bing", "value": "I live in Oslo."}])

    assert (turn.role, turn.speaker) == ("assistant", "bing")


def test_a_wrapper_lends_its_id_and_time(load):
    turns = load("chat.json", {"id": "c7", "created_at": "2024-05-01", "messages": CHAT})

    assert {(turn.session, turn.at.year) for turn in turns} == {("c7", 2024)}


def test_a_tool_call_with_no_content_is_kept(load):
    call = {"id": "c1", "function": {"name": "weather", "arguments": '{"city": "Oslo"}'}}

    [turn] = load("chat.json", [{"role": "assistant", "content": None, "tool_calls": [call]}])

    assert turn.text == 'weather({"city": "Oslo"})'


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"role": "user", "content": "cut', "not valid JSON"),
        ('{"role": "user", "content": "cut"', "not valid JSON"),
        ('{"role": "user", "contnet": "Hi"}', '"contnet"'),
        ('{"role": "user", "content": "a", "content": "b"}', "two values"),
        ('{"role": "user", "content": [7]}', "block of type int"),
        ('{"role": "user", "content": "a", "session": "' + "s" * 5000 + '"}', "limit"),
        ("[" * 100_000, "nested too deeply"),
        ("7", "not a chat message"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_line_is_named_and_no_session_of_its_file_is_written(refusal, line, cause):
    good = json.dumps({**CHAT[0], "session": "first"})

    error = refusal("chat.jsonl", f"{good}\n\n{line}\n{good}\n")

    assert "chat.jsonl, line 3: " in error
    assert cause in error


NAMES = (
    "role content text id at session name messages message mapping parent current_node author "
    "parts chat_messages uuid sender attachments lc kwargs type data tool_calls metadata "
    "user_id memory store participants thread_path date_unixtime date from value blocks ts"
).split()
VALUES = st.recursive(
    st.sampled_from([None, True, 1, 1e300, "", "user", "human", "id", "2025-01-01", "\ud800\0"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(NAMES), inner),
    max_leaves=12,
)
MESSAGES = st.dictionaries(st.sampled_from(NAMES), VALUES, max_size=3).map(CHAT[0].__or__)


@settings(max_examples=150)
@given(
    content=(VALUES | st.lists(MESSAGES, max_size=3)).map(json.dumps)
    | st.binary(max_size=40).map(b"role,text\nuser,".__add__),
    suffix=st.sampled_from(["json", "json", "csv", "md", "zip"]),
)
def test_any_file_is_imported_once_or_refused_whole(memory, write, content, suffix):
    path, before = write(f"any.{suffix}", content), len(memory.events())

    try:
        memory.import_files(path)
    except InvalidArgumentError as error:
        assert path.name in str(error)
        assert len(memory.events()) == before
    else:
        assert memory.import_files(path).written == 0
