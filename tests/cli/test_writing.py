"""add, import and forget."""

import json
from pathlib import Path

import pytest

from everwhen import Memory


def texts(memory):
    return [event.text for event in memory.events()]


def test_add_stores_every_option_and_prints_the_citation(words, folder):
    options = ["--speaker=Ana", "--session=s", "--at=2025-03-01", "--key=k", '--metadata={"a": 1}']

    citation = words("add", "The boiler was serviced", "--scope=ana", *options).out.strip()

    with Memory(folder, scope="ana", embedder=None) as memory:
        event = memory.get(citation)
    assert (event.text, event.speaker, event.session) == ("The boiler was serviced", "Ana", "s")
    assert (event.key, event.metadata, str(event.at.date())) == ("k", {"a": 1}, "2025-03-01")


def test_add_reads_stdin(memory, words):
    words("add", "-", stdin="Größe 42\r\n".encode("utf-8-sig"))
    refused = words("add", "-", stdin="Größe 42".encode("cp1252"))

    assert texts(memory) == ["Größe 42"]
    assert refused.status == 1
    assert "UTF-8" in refused.err


def test_add_waits_for_the_encoder_unless_told_not_to(model, run, monkeypatch):
    run("add", "My physician prescribed antibiotics")
    assert run("stats", "--json").json["pending"] == 0
    assert "physician" in run("recall", "Which medicine did the doctor give me?").out

    monkeypatch.setattr(Memory, "flush", lambda _: pytest.fail("It waited."))
    assert run("add", "The boiler was serviced", "--no-wait").status == 0


def test_add_says_when_a_forgotten_key_stores_nothing(memory, words):
    memory.forget(memory.add("The boiler was serviced", key="k").id)

    outcome = words("add", "The boiler was serviced", "--key=k")

    assert outcome.status == 1
    assert "forgotten" in outcome.err


def test_import_counts_what_it_wrote_and_writes_nothing_twice(words, tmp_path):
    chat = [{"role": "user", "content": "Hello"}, {"role": "assistant", "content": "Hi"}]
    (tmp_path / "chat.json").write_text(json.dumps(chat), encoding="utf-8")
    (tmp_path / "notes.md").write_text("# Boiler\n\nServiced in May.\n", encoding="utf-8")

    first = words("import", "chat.json", "notes.md")
    again = words("import", "chat.json", "notes.md", "--json")

    assert first.out == "Read 2 files: 3 records written, 0 unchanged.\n"
    assert again.json["written"] == 0


@pytest.mark.parametrize(("flag", "month"), [("--day-first", 4), ("--month-first", 3)])
def test_import_asks_about_an_ambiguous_date_and_takes_the_answer(memory, words, flag, month):
    Path("chat.csv").write_text("role,content,date\nuser,Привет,03/04/2025\n", encoding="cp1251")

    refused = words("import", "chat.csv", "--encoding=cp1251")
    words("import", "chat.csv", "--encoding=cp1251", flag)

    assert refused.status == 1
    assert flag in refused.err
    assert [(event.text, event.at.month) for event in memory.events()] == [("Привет", month)]


def test_import_of_a_folder_with_nothing_importable_fails_with_the_reasons(words, tmp_path):
    (tmp_path / "photos").mkdir()
    (tmp_path / "photos" / "a.png").write_bytes(b"PNG")

    outcome = words("import", "photos")

    assert outcome.status == 1
    assert "a.png: this kind of file is not supported" in outcome.err


def test_import_gives_each_user_a_scope_and_says_what_it_left_out(memory, words, tmp_path):
    rows = [{"user_id": name, "role": "user", "content": "Hi"} for name in ("ana", "ben")]
    (tmp_path / "chat.json").write_text(json.dumps([*rows, None]))

    outcome = words("import", "chat.json", "--scope-by", "user_id")

    assert memory.scopes() == ["ana", "ben"]
    assert "Left out: unreadable message (1)." in outcome.err


def test_import_of_a_missing_file_makes_no_store(words, folder):
    assert words("import", "missing.json").status == 2
    assert not folder.exists()


def test_forget_takes_a_citation_a_session_or_a_document(memory, words):
    cited = memory.add("one").citation
    memory.add("two", session="s")
    memory.add_document("three", source="notes.md")
    memory.add("four")

    for target in (cited, "--session=s", "--document=notes.md"):
        assert words("forget", target).out == "Erased 1 event.\n"

    assert texts(memory) == ["four"]


@pytest.mark.parametrize("targets", [[], ["--session=s", "--all"], ["--session=typo"]])
def test_forget_fails_when_it_erases_nothing(memory, words, targets):
    memory.add("one", session="s")

    assert words("forget", *targets).status != 0
    assert texts(memory) == ["one"]


@pytest.mark.parametrize(
    ("flags", "answer", "left"),
    [([], b"", ["one"]), ([], b"n\n", ["one"]), ([], b"y\n", []), (["--yes"], b"", [])],
)
def test_a_whole_scope_is_erased_only_when_confirmed(memory, words, flags, answer, left):
    memory.scoped("ana").add("one")
    memory.add("other")

    outcome = words("forget", "--scope=ana", "--all", *flags, stdin=answer)

    assert outcome.status == (1 if left else 0)
    assert (texts(memory.scoped("ana")), texts(memory)) == (left, ["other"])
