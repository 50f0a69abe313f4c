"""Where the standing and the recalled part go, and what a provider can cache."""

import pytest
from llama_index.core.agent.workflow import FunctionAgent, ReActAgent
from llama_index.core.chat_engine import ContextChatEngine, SimpleChatEngine

from everwhen_llamaindex import EverwhenRetriever
from tests.llamaindex_adapter.scripted import (
    MAKES_AGENTS,
    Script,
    assistant,
    logged,
    text,
    user,
    window,
)

pytestmark = [MAKES_AGENTS, pytest.mark.filterwarnings("ignore:is_running called from within")]

QUESTION, NOW = "Where is my locker?", "2026-03-02T10:00"


@pytest.fixture(autouse=True)
def known(alice):
    alice.add_instruction("Answer in metric", at="2025-01-01")
    alice.add_fact("user", "allergic_to", "peanuts", valid_from="2025-01-01")
    alice.add("My locker is by the kumquat", session="earlier", at="2025-01-01")


def asking(kind, memory, chat, script):
    async def ask(words):
        if kind in (FunctionAgent, ReActAgent):
            return await kind(llm=script.llm, system_prompt="Be brief.").run(words, memory=chat)
        retriever = EverwhenRetriever(memory.scoped("nobody"))
        engine = kind.from_defaults(
            retriever=retriever, memory=chat, llm=script.llm, system_prompt="Be brief."
        )
        return await engine.achat(words)

    return ask


@pytest.mark.parametrize("kind", [FunctionAgent, ReActAgent, SimpleChatEngine, ContextChatEngine])
async def test_a_turn_reuses_the_prefix_of_the_turn_before(memory, alice, reopened, kind):
    script = Script(*["Thought: Easy.\nAnswer: Noted."] * 3)
    questions = ["Hello", QUESTION, "How tall is Ben Nevis?"]
    for words in questions:
        await asking(kind, memory, reopened(now=NOW), script)(words)

    _, second, third = script.prompts
    changing = next(n for n, message in enumerate(second) if "Today is" in message.content)
    prefix, rest = second[:changing], text(second[changing:])
    assert third[:changing] == prefix
    assert all(words in text(prefix) for words in ("Be brief.", "metric", "peanuts", "Hello"))
    assert all(words in rest for words in ("Monday 2026-03-02", "kumquat", QUESTION))
    assert {message.role.value for message in second[changing:]} == {"user"}
    assert [words for words in logged(alice)[1:] if "Noted." not in words] == questions


def test_a_full_window_moves_in_steps_and_not_on_every_turn(reopened):
    chat, starts = reopened(token_limit=900, budget=100), []
    for number in range(90):
        chat.put(user(f"Count sheep number {number}"))
        starts.append(window(chat.get())[0].content)
        chat.put(assistant("Baa."))

    assert 1 < len(set(starts[-30:])) <= 6


def test_both_parts_can_go_in_one_system_message(reopened):
    chat = reopened(placement="system", now=NOW)
    chat.put(user(QUESTION))

    *_, added, question = chat.get()

    assert added.role == "system" and question == user(QUESTION)
    assert all(words in added.content for words in ("2026-03-02", "metric", "kumquat"))


def test_both_parts_can_go_in_the_users_message(reopened):
    chat = reopened(insert_method="user")
    chat.put(user(QUESTION))

    [question] = chat.get()

    assert all(words in question.content for words in ("metric", "kumquat", QUESTION))


def test_the_standing_part_can_be_turned_off(reopened):
    chat = reopened(profile=False)
    chat.put(user("Hello"))

    assert chat.get() == [user("Hello")]


def test_what_was_recalled_for_a_question_not_yet_put_is_not_kept(alice, chat):
    chat.set(chat.get(QUESTION))

    assert chat.get_all() == []
    assert alice.events(session="chat") == []
