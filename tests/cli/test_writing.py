"""add, instruct and import."""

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


def test_what_has_expired_is_in_no_result(memory, words):
    words("add", "The door code is 4471", "--expires=2020-01-01")
    words("instruct", "Be brief", "--at=2019-01-01", "--expires=2020-01-01")
    words("add", "The gate code is 9902", "--expires=2999-01-01")

    assert (texts(memory), memory.facts()) == (["The gate code is 9902"], [])
    assert "expires 2999-01-01" in words("messages").out


def test_an_instruction_stands_until_it_is_ended(memory, words):
    words("instruct", "Always answer in metric", "--at=2025-01-01")
    assert "metric" in words("context", "How tall is Ben Nevis?", "--profile").out

    assert words("instruct", "Always answer in miles", "--end").status == 1
    assert words("instruct", "always answer in metric", "--end").status == 0
    assert words("context", "How tall is Ben Nevis?", "--profile").out == ""


def test_a_time_with_no_zone_is_read_and_shown_in_the_given_one(memory, words):
    words("add", "I live in Porto.", "--at=2025-03-01T21:00", "--timezone=America/Phoenix")

    assert memory.events()[0].at.isoformat() == "2025-03-02T04:00:00+00:00"
    for command in (["recall", "Porto"], ["facts"], ["history"]):
        assert "2025-03-01 21:00" in words(*command, "--timezone=America/Phoenix").out
