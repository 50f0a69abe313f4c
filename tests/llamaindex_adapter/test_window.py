"""The window holds whole turns and whole tool calls, and the log holds only their text."""

import base64

import pytest
from llama_index.core.base.llms.types import CitableBlock, ImageBlock, TextBlock, ThinkingBlock
from llama_index.core.llms.llm import ToolSelection

from tests.llamaindex_adapter.scripted import (
    assistant,
    call,
    logged,
    recalled,
    result,
    text,
    user,
    window,
)

PICTURE = ImageBlock(image=base64.b64encode(b"some pixels"), image_mimetype="image/png")
BOTH = assistant(
    call("weather", "a", city="Oslo").blocks + call("weather", "b", city="Rome").blocks
)
TURN = [user("Oslo or Rome?"), BOTH, result("sleet", "a"), result("sun", "b"), assistant("Rome.")]


def test_a_tool_call_without_content_is_recalled_and_restored(alice, chat, reopened):
    chat.put_messages(TURN)

    assert "Oslo" in alice.recall("weather", where={"role": "assistant"})[0].text
    assert reopened().get_all() == TURN


@pytest.mark.parametrize(
    "listed",
    [
        ToolSelection(tool_id="a", tool_name="weather", tool_kwargs={"city": "Oslo"}),
        {"id": "a", "function": {"name": "weather", "arguments": '{"city": "Oslo"}'}},
        {"id": "a", "name": "weather", "input": {"city": "Oslo"}},
    ],
)
def test_a_tool_call_in_additional_kwargs_is_kept(chat, reopened, listed):
    message = assistant(None)
    message.additional_kwargs["tool_calls"] = [listed]

    chat.put_messages([message, result("sleet", "a")])

    assert reopened().get() == [call("weather", "a", city="Oslo"), result("sleet", "a")]


def test_a_tool_call_without_an_id_keeps_its_result(chat, reopened):
    chat.put_messages([user("Weather?"), call("weather", None), result("sleet", "weather")])

    assert [message.role for message in reopened().get()] == ["user", "assistant", "tool"]


def test_an_empty_result_still_answers_its_call(chat, reopened):
    chat.put_messages([user("Ring it"), call("ring"), result("")])

    assert [message.role for message in reopened().get()] == ["user", "assistant", "tool"]


def test_no_limit_parts_a_tool_call_from_its_results(chat, reopened):
    last = [user("Thanks"), assistant("Enjoy.")]
    chat.put_messages(TURN + last)

    windows = [window(reopened(token_limit=n, budget=1).get()) for n in range(1, 100, 3)]

    assert all(found in (last, TURN + last) for found in windows)
    assert (windows[0], windows[-1]) == (last, TURN + last)


@pytest.mark.parametrize("place", [1, 2, 3])
def test_forgetting_part_of_a_tool_call_takes_the_group_out_of_the_window(alice, chat, place):
    chat.put_messages(TURN)

    alice.forget(alice.events()[place].id)

    assert window(chat.get()) == [TURN[0], TURN[-1]]


def test_the_prompt_stays_within_the_limit_and_older_turns_are_recalled(reopened):
    chat = reopened(token_limit=300)
    chat.put_messages([user("My locker is by the kumquat"), assistant("Noted.")])
    for number in range(20):
        chat.put_messages([user(f"Count sheep number {number}"), assistant("Baa. " * 5)])
    chat.put(user("Where is my locker?"))

    prompt = chat.get()

    assert len(chat.tokenizer_fn(text(prompt))) <= 300
    assert "kumquat" in recalled(prompt)
    assert "kumquat" not in text(window(prompt))
    assert len(window(chat.get(initial_token_count=200))) < len(window(prompt))
    assert len(chat.get_all()) == 43


def test_media_and_reasoning_reach_the_model_but_not_the_log(alice, chat):
    said = [
        user([TextBlock(text="My boat"), PICTURE]),
        assistant([ThinkingBlock(content="It looks leaky"), TextBlock(text="A fine boat.")]),
        user([PICTURE]),
    ]

    chat.put_messages(said)

    assert chat.get() == said
    assert logged(alice) == ["My boat", "A fine boat.", "[image]"]


def test_a_blank_message_is_passed_over(alice, chat):
    chat.put_messages([user("  "), assistant(None)])

    assert chat.get() == logged(alice) == []


def test_editing_a_message_afterwards_does_not_change_the_history(chat):
    said = user("Hello")
    chat.put(said)

    said.blocks[0].text = chat.get()[0].blocks[0].text = chat.get_all()[0].blocks[0].text = "Edit"

    assert chat.get() == [user("Hello")]


def test_a_memory_tool_is_left_out_of_a_parallel_call(chat, reopened):
    both = assistant(call("recall", "a", query="trip").blocks + call("weather", "b").blocks)

    for message in [both, result("Oslo, in May", "a"), result("sleet", "b")]:
        chat.put(message)

    assert chat.get() == reopened().get_all() == [call("weather", "b"), result("sleet", "b")]


def test_a_result_with_a_memory_tag_of_its_own_is_kept(chat, reopened):
    said = [call("describe_machine"), result("<memory>\n4096\n</memory>")]

    chat.put_messages(said)

    assert reopened().get() == said


def test_an_applications_own_history_tool_is_kept(chat):
    said = [call("history", ticker="ACME"), result("up 3%")]

    chat.put_messages(said)

    assert chat.get() == said


def test_a_source_that_the_user_attached_is_not_the_users_words(alice, chat, reopened):
    letter = CitableBlock(title="cv.txt", source="cv", content="I live in Leeds.")
    said = user([letter, TextBlock(text="Is this any good?")])

    chat.put(said)
    reopened().set([said])

    asked, attached = alice.events()
    assert (asked.role, asked.text) == ("user", "Is this any good?")
    assert (attached.role, attached.text) == ("tool", "I live in Leeds.")
    assert alice.facts() == []
    assert chat.get_all() == [said]
    alice.forget(attached.id)
    assert chat.get_all() == [user("Is this any good?")]
