"""What has expired, or is older than an age limit, is in no result and then in no file."""

import sqlite3
from contextlib import closing

import pytest

from everwhen import InvalidArgumentError, Memory
from everwhen.log import sqlite
from tests.guarantees.clock import move_to
from tests.guarantees.inspection import encoded, files_holding, found_in_files, sql, texts, turns
from tests.guarantees.processes import wait_until

END = "2100-01-01"
SECRET = "I live in Zanzibarra"


def write_every_kind(memory):
    memory.add("An ordinary day", session="plain")
    memory.add(SECRET, session="Zanzibarra", metadata={"place": "Zanzibarra"}, expires=END)
    memory.add_messages(turns("Zanzibarra is warm", "I like Zanzibarra"), expires=END)
    memory.add_document("Zanzibarra has a port.", source="Zanzibarra.md", expires=END)
    memory.add_item("home", {"city": "Zanzibarra"}, text="Zanzibarra", expires=END)
    memory.set_fact("ana", "city", "Zanzibarra", pinned=True, expires=END)
    memory.add_fact("ana", "likes", "Zanzibarra", expires=END)
    memory.add_instruction("Give times for Zanzibarra", expires=END)


def exported(memory, path):
    memory.export(path)
    return path.read_text("utf-8")


READS = {
    "recall": lambda memory, _: memory.recall("Zanzibarra"),
    "past": lambda memory, _: memory.recall("Zanzibarra", known_at="2099-01-01"),
    "shared": lambda memory, _: memory.scoped("ben").recall("Zanzibarra", also_read=["default"]),
    "context": lambda memory, _: memory.context("Zanzibarra", gate=False),
    "profile": lambda memory, _: memory.context(profile=True),
    "sessions": lambda memory, _: memory.sessions(),
    "facts": lambda memory, _: memory.facts(),
    "history": lambda memory, _: memory.history(),
    "graph": lambda memory, _: list(memory.graph().nodes(data=True)),
    "events": lambda memory, _: memory.events(),
    "export": exported,
}


@pytest.mark.parametrize("read", READS)
def test_the_first_read_after_the_moment_has_none_of_it(location, read, monkeypatch, tmp_path):
    with Memory(location, embedder=None, extract="rules") as memory:
        write_every_kind(memory)
        assert "Zanzibarra" in repr(READS[read](memory, tmp_path / "before"))

        move_to(monkeypatch, END)

        assert "zanzibarra" not in repr(READS[read](memory, tmp_path / "after")).lower()
        assert texts(memory.events()) == ["An ordinary day"]
        assert memory.verify().ok


def test_it_is_gone_from_every_file_when_that_read_returns(folder, embedder, monkeypatch):
    with Memory(folder, embedder=embedder) as memory:
        write_every_kind(memory)
        memory.flush()
        assert found_in_files(folder, "Zanzibarra")

        move_to(monkeypatch, END)
        memory.recall("anything")

        assert found_in_files(folder, "Zanzibarra", "zanzibarra") == []
        assert encoded(folder) == [1]


def test_what_expired_with_no_process_running_is_erased_unasked(folder, monkeypatch):
    with Memory(folder, embedder=None, extract="rules", scope="ana") as memory:
        write_every_kind(memory)
    move_to(monkeypatch, END)
    assert files_holding(folder, "Zanzibarra")

    with Memory(folder, embedder=None, extract="rules", scope="somebody else"):
        wait_until(lambda: not found_in_files(folder, "Zanzibarra"))


def test_a_long_reader_holds_up_the_scrubbing_but_no_recall(folder, monkeypatch):
    monkeypatch.setattr(sqlite, "_PATIENCE_SECONDS", 2)
    with closing(Memory(folder, embedder=None, extract="rules")) as memory:
        write_every_kind(memory)
        reader = sqlite3.connect(folder / "log.db")
        reader.execute("BEGIN")
        reader.execute("SELECT COUNT(*) FROM events").fetchall()
        move_to(monkeypatch, END)

        assert memory.recall("Zanzibarra") == []

    reader.rollback()  # Still connected, so that no last close tidies up.
    with closing(reader), Memory(folder, embedder=None, extract="rules") as memory:
        assert found_in_files(folder, "Zanzibarra")
        memory.flush()
        assert found_in_files(folder, "Zanzibarra") == []


def test_a_plan_and_an_instruction_expire_with_their_message(real_memory, monkeypatch):
    said = turns("I have a dentist appointment on 9 March.", "Always answer in metric units.")
    real_memory.add_messages(said, at="2025-03-01", expires=END)
    real_memory.flush()
    assert real_memory.upcoming(now="2025-03-02") and real_memory.context(profile=True)

    move_to(monkeypatch, END)

    assert real_memory.upcoming(now="2025-03-02") == []
    assert not real_memory.context(profile=True, now="2025-03-02")


def test_each_expires_in_its_own_time_and_what_it_replaced_holds_again(memory, monkeypatch):
    memory.set_fact("ana", "city", "Oslo", valid_from="2023-01-01")
    memory.set_fact("ana", "city", "Porto", valid_from="2024-01-01", expires="2101-01-01")
    memory.set_fact("ana", "city", "Rome", valid_from="2025-01-01", expires=END)

    for day, city in [("2099-12-31", "Rome"), (END, "Porto"), ("2101-01-01", "Oslo")]:
        move_to(monkeypatch, day)
        assert [fact.value for fact in memory.facts()] == [city]


def test_a_revision_takes_earlier_ones_with_it_and_leaves_later_ones(memory, monkeypatch):
    for key, expiries in [("ends", [None, END]), ("renewed", [END, None])]:
        for number, expires in enumerate(expiries):
            memory.add(f"{key} {number}", key=key, expires=expires)
            memory.add_item(key, {}, text=f"{key} {number}", expires=expires)

    move_to(monkeypatch, END)

    assert texts(memory.events()) == ["renewed 1"] * 2


def test_a_restored_copy_expires_too(memory, tmp_path, monkeypatch):
    write_every_kind(memory)
    memory.export(tmp_path / "backup")
    move_to(monkeypatch, END)

    with Memory(tmp_path / "copy", embedder=None, extract="rules") as copy:
        copy.restore(tmp_path / "backup")

        assert found_in_files(tmp_path / "copy", "Zanzibarra") == []
        assert texts(copy.events()) == ["An ordinary day"] and copy.verify().ok


def test_forget_before_erases_one_scopes_older_messages_and_nothing_else(location):
    with Memory(location, embedder=None, extract="rules", timezone="America/Denver") as memory:
        memory.add(SECRET, at="2025-03-01T23:59")
        memory.add("At midnight", at="2025-03-02T07:00Z")
        memory.add_document("A handbook", source="handbook.md", at="2020-01-01")
        memory.set_fact("ana", "pet", "Rex", valid_from="2020-01-01")
        memory.scoped("ben").add("Ben's own", at="2020-01-01")

        assert memory.forget_before("2025-03-02") == 1
        assert memory.forget_before("2025-03-02") == memory.scoped("new").forget_before(END) == 0

        assert texts(memory.events()) == ["At midnight", "A handbook", "ana pet: Rex"]
        assert [fact.value for fact in memory.history()] == ["Rex"]
        assert memory.scopes() == ["ben", "default"] and memory.scoped("ben").events()
        assert sql(location, "SELECT payload FROM events WHERE seq = 1 AND scope = 1") == [(None,)]
        assert isinstance(location, str) or found_in_files(location, "Zanzibarra") == []


@pytest.mark.parametrize("moment", [None, "soon", 90])
def test_what_is_no_time_erases_nothing(memory, moment):
    memory.add("kept")

    with pytest.raises(InvalidArgumentError, match="at"):
        memory.forget_before(moment)

    assert texts(memory.events()) == ["kept"]
