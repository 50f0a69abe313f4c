"""Several users in one file are kept apart, or the file is refused."""

import pytest

TABLE = "user_id,session,role,text\nana,1,user,a\nben,2,user,b\n,1,assistant,c\n"
FILES = {
    "chat.csv": TABLE,
    "wrapped.json": [
        {"user_id": "ana", "messages": [{"role": "user", "content": text} for text in "ac"]},
        {"user_id": "ben", "messages": [{"role": "user", "content": "b"}]},
    ],
    "metadata.json": [
        {"role": "user", "content": text, "metadata": {"user_id": name}}
        for name, text in (("ana", "a"), ("ben", "b"), ("ana", "c"))
    ],
    "mem0.json": [
        {"id": text, "memory": text, "user_id": name}
        for name, text in (("ana", "a"), ("ben", "b"), ("ana", "c"))
    ],
}


@pytest.mark.parametrize("name", FILES)
def test_they_are_never_merged(refusal, name):
    assert '"user_id" names several users' in refusal(name, FILES[name])


@pytest.mark.parametrize("name", FILES)
def test_each_gets_a_scope_if_asked(memory, write, name):
    first, again = (memory.import_files(write(name, FILES[name]), scope_by="User ID") for _ in "12")

    held = {one: [turn.text for turn in memory.scoped(one).events()] for one in memory.scopes()}
    assert held == {"ana": ["a", "c"], "ben": ["b"]}
    assert (first.written, again.written, again.unchanged) == (3, 0, 3)


def test_one_user_and_a_bot_need_no_flag(load):
    assert len(load("chat.csv", "user_id,role,text\nana,user,a\nbot,assistant,b\n")) == 2


@pytest.mark.parametrize(
    ("name", "content"), [("chat.csv", TABLE.replace(",2,", ",1,")), ("notes.md", "Bees.")]
)
def test_what_could_be_anybodys_is_refused(memory, refusal, name, content):
    assert "user_id" in refusal(name, content, scope_by="user_id")
    assert memory.scopes() == []
