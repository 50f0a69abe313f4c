"""Messages are taken in the shapes that chat APIs give them."""

import pytest

from everwhen import InvalidArgumentError
from tests.guarantees.inspection import texts

CALL = {"id": "c1", "name": "book_table", "arguments": '{"place": "Café Zürich"}'}
ESCAPED = '{"place": "Caf\\u00e9 Z\\u00fcrich"}'
PLACE = {"place": "Café Zürich"}


@pytest.mark.parametrize(
    "shape",
    [
        {"tool_calls": [{"id": "c1", "function": {"name": "book_table", "arguments": ESCAPED}}]},
        {"content": "", "tool_calls": [{"id": "c1", "name": "book_table", "args": PLACE}]},
        {"content": [{"type": "tool_use", "id": "c1", "name": "book_table", "input": PLACE}]},
    ],
    ids=["OpenAI", "LangChain", "Anthropic"],
)
def test_a_tool_call_with_no_content_is_recalled_by_its_name_and_arguments(memory, shape):
    [event] = memory.add_messages([{"role": "assistant", **shape}])

    assert event.data["tool_calls"] == [CALL]
    assert [hit.id for word in ("book_table", "Zürich") for hit in memory.recall(word)] == [
        event.id
    ] * 2


@pytest.mark.parametrize("arguments", ['{"place": "Zür', "[1, 2]", '{"n": NaN}', "[" * 100_000])
def test_arguments_that_are_no_json_object_are_kept_as_text(memory, arguments):
    calls = [{"function": {"name": "book_table", "arguments": arguments}}]

    [event] = memory.add_messages([{"role": "assistant", "tool_calls": calls}])

    assert event.text == f"book_table({arguments})"


def test_only_the_text_of_content_blocks_is_kept(memory, tmp_path):
    blocks = [
        {"type": "reasoning", "text": "hiddenthought", "reasoning": "hiddenthought"},
        {"type": "thinking", "thinking": "hiddenthought"},
        {"type": "text", "text": "Here is the harbour."},
        {"type": "image_url", "image_url": {"url": "data:image/png;base64,iVBORw0KGgo"}},
        {"type": "text", "text": "It is foggy."},
    ]
    memory.add_messages([{"role": "assistant", "content": blocks}])
    memory.export(tmp_path / "all")

    assert texts(memory.recall("harbour")) == ["Here is the harbour.\nIt is foggy."]
    stored = (tmp_path / "all").read_text("utf-8")
    assert "hiddenthought" not in stored and "iVBOR" not in stored


def test_other_names_for_roles_are_understood_and_blank_messages_skipped(memory):
    said = [("Human", "a"), ("ai", "b"), ("user", " "), ("ai", None), ("developer", "c")]

    events = memory.add_messages({"role": role, "content": text} for role, text in said)

    assert [event.role for event in events] == ["user", "assistant", "system"]


def test_a_messages_own_time_and_id_are_used(memory):
    messages = [{"role": "user", "content": "a", "at": "2020-01-01", "id": 7}]
    messages.append({"role": "tool", "content": "b", "tool_call_id": "c1"})

    first, second = memory.add_messages(messages, at="2021-01-01")

    assert (first.at.year, first.key) == (2020, "7")
    assert (second.at.year, second.data["tool_call_id"]) == (2021, "c1")


@pytest.mark.parametrize(
    ("bad", "problem"),
    [
        ("hello", "must be a dict"),
        ({"role": "user", "text": "hello"}, '"content" is missing. The keys are: role, text'),
        ({"content": "hello"}, "role must be"),
        ({"role": "user", "content": 7}, "content must be text"),
        ({"role": "user", "content": [7]}, "block of type int"),
        ({"role": "user", "content": "hello", "at": "soon"}, "at must be"),
        ({"role": "assistant", "tool_calls": ["search"]}, "a tool call must be a dict"),
    ],
)
def test_one_bad_message_is_named_and_refuses_its_whole_batch(memory, bad, problem):
    with pytest.raises(InvalidArgumentError, match=rf"messages\[1\]: .*{problem}"):
        memory.add_messages([{"role": "user", "content": "fine"}, bad])

    assert memory.events() == []
