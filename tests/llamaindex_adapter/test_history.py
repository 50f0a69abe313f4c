"""EverwhenMemory records each turn once, and gives back only what is still remembered."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from llama_index.core.base.llms.types import ChatMessage

from everwhen import InvalidArgumentError, Memory
from everwhen_llamaindex import EverwhenMemory, EverwhenToolSpec
from tests.llamaindex_adapter.scripted import assistant, call, logged, result, text, user, window

TALK = [user("My locker is by the kumquat"), assistant("Noted."), user("Thanks"), assistant("Bye.")]
SECRET = "ghp_" + "a1B2c3D4e5F6" * 3


def test_a_two_message_chat_survives_a_restart(folder):
    with Memory(folder, embedder=None, extract="rules") as first:
        chat = EverwhenMemory.from_memory(first.scoped("alice"), session="chat")
        chat.put(TALK[0])
        chat.put(TALK[1])

    with Memory(folder, embedder=None, extract="rules") as second:
        assert EverwhenMemory.from_memory(second.scoped("alice"), session="chat").get() == TALK[:2]


async def test_the_async_forms_write_through(alice, chat):
    await chat.aset(TALK[:1])
    await chat.aput(TALK[1])
    await chat.aput_messages(TALK[2:])

    assert await chat.aget() == await chat.aget_all() == TALK
    assert logged(alice) == [message.content for message in TALK]
    await chat.areset()
    assert await chat.aget_all() == []


async def test_the_sync_forms_work_inside_a_running_loop(chat):
    chat.put(TALK[0])

    assert chat.get() == TALK[:1]


def test_without_a_session_each_memory_is_a_new_conversation(alice):
    EverwhenMemory.from_memory(alice).put(TALK[0])

    assert EverwhenMemory.from_memory(alice).get_all() == []


def test_two_objects_on_one_session_see_each_others_turns(chat, reopened):
    chat.put(TALK[0])
    reopened().put(TALK[1])

    assert chat.get_all() == TALK[:2]


def test_saying_the_same_thing_twice_is_recorded_twice(alice, chat):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(chat.put, [user("yes")] * 4))

    assert logged(alice) == ["yes"] * 4


def test_resent_history_is_recorded_once(alice, chat, reopened):
    chat.put_messages(TALK[:2])
    for _ in range(2):
        reopened().set(TALK)

    assert [event.text for event in alice.events()] == [message.content for message in TALK]


def test_history_resent_without_its_tool_calls_or_its_start_is_recorded_once(alice, chat):
    chat.put_messages([TALK[0], call("open_locker"), result("open"), *TALK[1:]])
    before = logged(alice)

    chat.set(TALK)
    chat.set(TALK[2:])

    assert logged(alice) == before
    assert chat.get_all() == TALK[2:]


def test_an_edited_history_replaces_the_window_for_good(chat, reopened):
    chat.put_messages(TALK)
    chat.set([*TALK[:2], user("Which floor?")])
    chat.put(assistant("The third."))

    assert reopened().get_all() == [*TALK[:2], user("Which floor?"), assistant("The third.")]


def test_turns_written_without_the_adapter_are_not_recorded_again(alice, chat):
    alice.add("My locker is by the kumquat", session="chat")

    chat.set(TALK[:2])

    assert logged(alice) == ["My locker is by the kumquat", "Noted."]


def test_a_redacted_turn_is_known_in_both_its_forms(alice, chat, reopened):
    said = user(f"My token is {SECRET}")
    chat.put(said)
    restored = reopened().get_all()

    reopened().set(restored)
    reopened().set([said])

    assert chat.get_all() == [said]
    assert SECRET not in text(restored)
    [event] = alice.events()
    alice.forget(event.id)
    for form in (restored, [said]):
        reopened().set(form)
        assert logged(alice) == []


def test_reset_empties_the_window_for_good_but_forgets_nothing(chat, reopened):
    for _ in range(2):
        chat.put_messages(TALK)
        chat.reset()

    assert reopened().get_all() == []
    assert "kumquat" in text(reopened().get("Where is my locker?"))


def test_a_system_prompt_stays_in_the_prompt_and_out_of_the_log(alice, chat):
    history = [ChatMessage(role="system", content="Be brief."), *TALK]

    chat.set(history)

    assert chat.get() == history
    assert "Be brief." not in logged(alice)


def test_a_forgotten_turn_leaves_the_window_at_once(alice, chat):
    chat.put_messages(TALK)

    alice.forget(alice.events()[0].id)

    assert chat.get() == chat.get_all() == TALK[1:]


@pytest.mark.parametrize("place", range(len(TALK)))
def test_a_forgotten_turn_does_not_come_back_with_resent_history(alice, chat, reopened, place):
    chat.put_messages(TALK)
    alice.forget(alice.events()[place].id)
    rest = TALK[:place] + TALK[place + 1 :]

    later = reopened()
    later.set(TALK)

    assert later.get_all() == rest
    assert logged(alice) == [message.content for message in rest]


def test_a_forgotten_session_does_not_come_back_but_can_go_on(alice, chat):
    chat.put_messages(TALK)
    alice.forget_session("chat")

    chat.set([*TALK, user("Hello again")])

    assert chat.get_all() == [user("Hello again")]
    assert logged(alice) == ["Hello again"]


def test_a_forgotten_scope_empties_the_window(alice, chat):
    chat.put_messages(TALK)
    chat.set(TALK[2:])

    alice.forget_scope()
    chat.put(user("Hello again"))

    assert chat.get() == [user("Hello again")]


def test_what_was_forgotten_can_be_said_again(alice, chat):
    chat.put(TALK[0])
    alice.forget(alice.events()[0].id)

    chat.put(TALK[0])

    assert chat.get_all() == TALK[:1]


@pytest.mark.parametrize("flattened", [False, True])
@pytest.mark.parametrize("options", [{}, {"insert_method": "user"}, {"placement": "system"}])
def test_recalled_text_that_is_set_back_is_not_kept(alice, reopened, options, flattened):
    fact = alice.add("My locker is by the kumquat", session="earlier")
    instruction = alice.add_instruction("Answer in metric")
    chat = reopened(**options)
    chat.put(user("Where is my locker?"))
    prompt = chat.get()
    assert "kumquat" in text(prompt) and text(prompt).count("Today is") == 1

    chat.set([ChatMessage(role=m.role, content=m.content) for m in prompt] if flattened else prompt)
    alice.forget(fact.id)
    alice.forget(instruction.id)

    assert chat.get() == [user("Where is my locker?")]
    assert logged(alice) == ["Where is my locker?"]


SAID = st.sampled_from([user("yes"), user("no"), assistant("yes"), assistant("Sure?")])
STEPS = st.lists(st.tuples(st.sampled_from(["put_messages", "set"]), st.lists(SAID, max_size=4)))


@settings(max_examples=20)
@given(STEPS)
def test_any_puts_and_sets_leave_the_history_that_a_list_would_hold(alice, steps):
    chat, expected = EverwhenMemory.from_memory(alice), []
    for method, messages in steps[:6]:
        getattr(chat, method)(messages)
        expected = messages if method == "set" else expected + messages

    assert window(chat.get()) == expected
    assert EverwhenMemory.from_memory(alice, session=chat.session).get_all() == expected


def test_a_branch_that_resent_history_has_left_is_not_recalled_until_it_is_back(alice, chat):
    shellfish = [*TALK[2:], user("I am allergic to shellfish"), assistant("No prawns, then.")]
    chat.set(shellfish)

    chat.set(TALK[2:])
    chat.put(user("I am allergic to sesame"))
    assert [fact.value for fact in alice.facts()] == ["sesame"]
    assert not alice.recall("prawns")

    chat.set(shellfish)
    assert chat.get_all() == shellfish and alice.recall("prawns")


def test_a_history_cut_to_its_newest_turn_leaves_the_rest_remembered(alice, chat):
    chat.put_messages([*TALK[2:], *TALK])

    chat.set(TALK[2:])

    assert len(logged(alice)) == 6 and alice.recall("kumquat")


@pytest.mark.parametrize("make", [EverwhenMemory.from_memory, EverwhenToolSpec])
def test_the_default_scope_is_shared_only_by_choice(memory, make):
    with pytest.raises(InvalidArgumentError, match=r'scoped\("default"\)'):
        make(memory)

    EverwhenMemory.from_memory(memory.scoped("default")).put(TALK[0])
    assert "kumquat" in EverwhenToolSpec(memory.scoped("default")).recall("locker")
