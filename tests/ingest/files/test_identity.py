"""Importing a chat again costs what changed, and one chat never overwrites another."""

import itertools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st


def chat(*texts, numbered=False, **more):
    roles = itertools.cycle(["user", "assistant"])
    return [
        {"role": next(roles), "content": text, **more, **({"id": number} if numbered else {})}
        for number, text in enumerate(texts, 1)
    ]


def texts(turns):
    return [turn.text for turn in turns]


KINDS = [{}, {"numbered": True}, {"session": "1"}, {"numbered": True, "session": "1"}]


@pytest.mark.parametrize("kind", KINDS, ids=str)
def test_a_growing_and_renamed_chat_writes_each_turn_once(memory, write, kind):
    said = ["Yes", "Sure?", "Yes", "Sure?", "Yes"]

    for count in range(1, 6):
        report = memory.import_files(write(f"{count}.json", chat(*said[:count], **kind)))
        assert (report.files, report.written, report.unchanged) == (1, 1, count - 1)

    assert texts(memory.events()) == said
    assert len({turn.session for turn in memory.events()}) == 1


@pytest.mark.parametrize("kind", KINDS, ids=str)
def test_two_chats_with_one_name_ids_times_and_opening_keep_all_their_turns(memory, load, kind):
    one, two = ["Hi", "a1", "a2", "a3"], ["Hi", "b1", "b2", "b3", "b4", "b5", "b6", "b7", "b8"]

    for said in (one, two, one, two, [*one, "a4"], two):
        turns = load("chat.json", chat(*said, at="2025-01-01T10:00:07", **kind))

    assert sorted(text for text in texts(turns) if text != "Hi") == [*one[1:], "a4", *two[1:]]
    assert memory.events() == turns


def test_chats_that_open_alike_get_their_own_sessions(memory, load):
    prompt = [{"role": "system", "content": "Be kind."}]
    chats = [{"messages": prompt + chat("Hi", "Hello", f"q{n}", f"r{n}")} for n in range(3)]

    turns = load("chats.json", chats)
    memory.forget_session(turns[0].session)

    assert len(turns) == 15
    assert load("chats.json", chats) == turns[5:]


SCOPES = itertools.count()


@settings(max_examples=20)
@given(st.lists(st.text("ab", min_size=1, max_size=6), min_size=2, max_size=5))
def test_however_alike_chats_are_a_second_import_writes_nothing(memory, write, said):
    scoped = memory.scoped(str(next(SCOPES)))
    path = write("chats.json", [chat(*letters) for letters in said])

    assert scoped.import_files(path).written >= max(map(len, said))
    assert scoped.import_files(path).written == 0


def test_an_edit_under_the_files_own_ids_is_a_revision(load):
    load("chat.json", chat("a", "b", "c", numbered=True, session="s"))

    turns = load("chat.json", chat("a", "B", "c", numbered=True, session="s"))

    assert {turn.key: turn.text for turn in turns} == {"1": "a", "2": "B", "3": "c"}


def test_a_turn_that_an_agent_already_stored_is_not_stored_again(memory, load):
    message = {"role": "user", "content": "Hi", "id": "123e4567-e89b-12d3-a456-426614174000"}
    stored = memory.add_messages([message], session="t1")

    assert load("chat.json", {"thread_id": "t1", "messages": [message]}) == stored


def test_a_forgotten_turn_is_not_brought_back(memory, load):
    memory.forget(load("chat.json", chat("a", "b", "c"))[0].id)

    assert texts(load("chat.json", chat("a", "b", "c", "d"))) == ["b", "c", "d"]


@pytest.mark.parametrize(("numbered", "is_known"), [(True, False), (False, True)])
def test_only_a_forgotten_turn_with_no_id_is_known_by_its_words(memory, load, numbered, is_known):
    memory.forget(load("chat.json", chat("a", numbered=numbered, session="s"))[0].id)

    guessed = load("guess.json", chat("a", session="s"))

    assert texts(guessed) == ([] if is_known else ["a"])


def test_a_forgotten_scope_knows_no_turn_by_its_words(memory, load):
    memory.forget(load("chat.json", chat("a"))[0].id)

    memory.forget_scope()

    assert texts(load("chat.json", chat("a"))) == ["a"]


def test_keys_and_sessions_owe_nothing_to_a_redacted_password(memory, write):
    names = set()
    for scope in ("hunter2", "letmein9"):
        memory.scoped(scope).import_files(write("chat.json", chat(f"password={scope}")))
        names |= {(turn.session, turn.key, turn.text) for turn in memory.scoped(scope).events()}

    assert [text for _, _, text in names] == ["password=[redacted]"]


def test_a_chat_longer_than_a_batch_is_stored_whole(load, monkeypatch):
    monkeypatch.setattr("everwhen.model.limits.BATCH_MESSAGES", 2)

    assert texts(load("chat.json", chat(*"abcde"))) == list("abcde")
