"""What EverwhenMemory recalls for a turn, and what it does when something fails."""

import copy
import pickle

import pytest
from llama_index.core.base.llms.types import TextBlock

from everwhen import InvalidArgumentError, Memory, StoreError
from everwhen_llamaindex import EverwhenMemory
from tests.citations import cited
from tests.llamaindex_adapter.scripted import assistant, logged, recalled, text, user

QUESTION = "Where is my locker?"


@pytest.fixture
def told(alice):
    return alice.add("My locker is by the kumquat", session="earlier")


@pytest.mark.parametrize("question", [QUESTION, user(QUESTION)])
def test_a_question_may_be_given_as_text_or_as_a_message(alice, chat, told, question):
    assert cited(alice, recalled(chat.get(question))) == [told.id]


def test_what_the_window_holds_is_not_recalled(chat):
    said = [user("My locker is by the kumquat"), assistant("Noted."), user(QUESTION)]
    chat.put_messages(said)

    assert chat.get() == chat.get(QUESTION) == said


def test_a_short_follow_up_is_recalled_with_the_turn_before(alice, chat):
    alice.add("My folding bicycles are a Brompton and a Moulton", session="earlier")
    chat.put_messages([user("What are my folding bicycles?"), assistant("First, a Brompton.")])

    assert "Moulton" in recalled(chat.get("and the second one?"))
    chat.put(user("and the second one?"))
    assert "Moulton" in recalled(chat.get())


def test_a_conversation_opens_with_pinned_facts(alice, chat):
    alice.set_fact("user", "allergy", "peanuts", pinned=True)

    assert "peanuts" in recalled(chat.get())


def test_shared_scopes_are_read_and_not_written(memory, alice, reopened):
    handbook = memory.scoped("handbook")
    handbook.add_document("Each locker is emptied on Fridays.", source="rules.md")
    chat = reopened(also_read=["handbook"])

    chat.put(user("When is a locker emptied?"))

    assert "Fridays" in recalled(chat.get())
    assert (len(logged(alice)), logged(handbook)) == (1, [])


def test_recalled_text_can_open_the_users_message_instead(alice, reopened, told):
    chat = reopened(insert_method="user")
    chat.put(user(QUESTION))

    [message] = chat.get()

    assert cited(alice, message.blocks[0].text) == [told.id]
    assert message.blocks[1:] == [TextBlock(text=QUESTION)]


def test_a_memory_forgotten_during_a_turn_leaves_that_turns_prompt(alice, chat, told):
    chat.put(user(QUESTION))
    assert "kumquat" in text(chat.get())

    alice.forget(told.id)

    assert "kumquat" not in text(chat.get())


def test_a_failed_recall_is_logged_and_the_chat_goes_on(chat, monkeypatch, caplog):
    def fail(*_, **__):
        raise StoreError("The index is gone.")

    monkeypatch.setattr(Memory, "context", fail)
    chat.put(user(QUESTION))

    assert chat.get() == [user(QUESTION)]
    assert "The index is gone." in caplog.text


async def test_a_failed_write_is_raised_as_itself(memory, chat):
    memory.close()

    with pytest.raises(StoreError):
        chat.put(user(QUESTION))
    with pytest.raises(StoreError):
        await chat.aput(user(QUESTION))


def test_a_copy_is_the_same_conversation_and_pickling_does_no_harm(chat):
    with pytest.raises(TypeError, match="same session"):
        pickle.dumps(chat)
    copy.deepcopy(chat).put(user(QUESTION))

    assert chat.get_all() == [user(QUESTION)]


def test_from_defaults_takes_a_history(alice):
    chat = EverwhenMemory.from_defaults(memory=alice, chat_history=[user(QUESTION)])

    assert chat.get_all() == [user(QUESTION)]


@pytest.mark.parametrize(
    "bad",
    [
        {"memory": "./memory"},
        {"session": ""},
        {"session": 7},
        {"also_read": "handbook"},
        {"budget": 0},
        {"token_limit": -1},
        {"insert_method": "top"},
        {"placement": "top"},
        {"profile": 2},
        {"now": "soon"},
        {"timezone": "Mars/Olympus"},
    ],
)
def test_a_bad_argument_is_named(alice, bad):
    with pytest.raises(InvalidArgumentError, match=next(iter(bad))):
        EverwhenMemory.from_memory(**{"memory": alice} | bad)


def test_a_batch_with_something_else_than_a_message_writes_nothing(alice, chat):
    with pytest.raises(InvalidArgumentError, match="ChatMessage"):
        chat.put_messages([user(QUESTION), {"role": "user", "content": "Hello"}])

    assert logged(alice) == []
