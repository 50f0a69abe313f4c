"""An earlier store opens whole, survives a kill as it is migrated, and gains the new reading.

Release 0.1.0 wrote both format-1 fixtures, the chat with the default model. Never remake them.
"""

import os
import shutil
import sqlite3
from contextlib import closing

import pytest

from everwhen import Memory
from everwhen.log import migrations
from tests.guarantees.inspection import sql, texts
from tests.guarantees.processes import ROOT, Child, start_together, together

EVERY_KIND = ROOT / "tests" / "fixtures" / "format-1"
CHAT = ROOT / "tests" / "fixtures" / "format-1-chat"
EVENTS = "SELECT * FROM events ORDER BY scope, seq"


def lay_out(fixture, location, scratch):
    """Put a fixture's rows where a store would have them, still in their own format."""
    folder = scratch / "source" if isinstance(location, str) else location
    shutil.copytree(fixture / "store", folder, copy_function=shutil.copyfile)
    if isinstance(location, str):
        _copy_to_postgres(folder, location)


def _copy_to_postgres(folder, url):
    import psycopg

    types = {"blob": "BYTEA", "serial": "BIGSERIAL PRIMARY KEY", "key": "BIGINT PRIMARY KEY"}
    with psycopg.connect(url) as db, closing(sqlite3.connect(folder / "log.db")) as source:
        db.execute("CREATE SCHEMA everwhen; SET search_path = everwhen")
        for step in migrations.MIGRATIONS[: stored_format(folder)]:
            db.execute(step.format(**types))
        tables = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
        for (table,) in source.execute(tables).fetchall():
            with db.cursor().copy(f"COPY {table} FROM STDIN") as copy:
                for row in source.execute(f"SELECT * FROM {table}"):
                    copy.write_row(row)
        for table in ("scopes", "spaces", "encodings"):
            db.execute(f"SELECT setval('{table}_id_seq', MAX(id)) FROM {table}")


def stored_format(location):
    return int(sql(location, "SELECT value FROM meta WHERE name = 'format'")[0][0])


def assert_whole(memory, fixture, scratch):
    memory.export(scratch / "again", all_scopes=True)
    expected = (fixture / "export.jsonl").read_bytes().splitlines()
    assert (scratch / "again").read_bytes().splitlines()[1:] == expected[1:]
    assert memory.verify().ok


@pytest.mark.parametrize("source", ["store", "export"])
def test_what_was_said_freely_is_read_and_no_event_changes(location, source, model, tmp_path):
    if source == "store":
        lay_out(CHAT, location, tmp_path)
    with Memory(location, embedder=None, extract="rules") as by_rules:
        if source == "export":
            by_rules.restore(CHAT / "export.jsonl")
        assert by_rules.facts("user", "instruction") == []

    with Memory(location, embedder=model) as memory:
        memory.flush()

        [instruction] = memory.facts("user", "instruction")
        assert "metric" in instruction.value
        assert memory.get(instruction.citation).text == "Always answer in metric units."
        assert "metric" in memory.context("How tall is Ben Nevis?", profile=True).standing
        assert_whole(memory, CHAT, tmp_path)


@pytest.mark.parametrize("name", ["format-2", "format-2-chat"])
def test_a_store_of_format_2_is_upgraded_whole(location, name, tmp_path):
    lay_out(CHAT.with_name(name), location, tmp_path)

    with Memory(location, embedder=None) as memory:
        memory.flush()
        assert_whole(memory, CHAT.with_name(name), tmp_path)
    assert stored_format(location) == migrations.FORMAT


def die_while_migrating(pipe, location, last_words):
    if isinstance(location, str):
        from everwhen.log.postgres_connection import PostgresConnection as Connection
    else:
        from everwhen.log.sqlite import _Connection as Connection
    run = Connection.rows

    def rows(self, statement, parameters=()):
        found = run(self, statement, parameters)
        if last_words in statement:
            os._exit(9)
        return found

    Connection.rows = rows
    Memory(location, embedder=None)


@pytest.mark.parametrize("last_words", ["ADD COLUMN same_as", "UPDATE meta"])
def test_a_migration_that_is_killed_changes_nothing(location, last_words, tmp_path):
    lay_out(EVERY_KIND, location, tmp_path)
    before = sql(location, EVENTS)

    with Child(die_while_migrating, location, last_words) as child:
        child.process.join()
        assert child.process.exitcode == 9

    assert stored_format(location) == 1
    with Memory(location, embedder=None) as memory:
        assert_whole(memory, EVERY_KIND, tmp_path)
    assert (stored_format(location), sql(location, EVENTS)) == (migrations.FORMAT, before)


def open_and_add(pipe, location):
    start_together(pipe)
    with Memory(location, embedder=None, scope="new") as memory:
        return memory.add("hello", expires="2200-01-01").seq


def test_workers_that_start_together_migrate_it_once(location, embedder, tmp_path):
    lay_out(EVERY_KIND, location, tmp_path)

    assert sorted(together(open_and_add, [(location,)] * 3)) == [1, 2, 3]

    with Memory(location, embedder=embedder) as memory:
        memory.flush()
        assert texts(memory.recall("automobile")) == ["The car is parked outside 🚗"]
        assert memory.verify().ok
