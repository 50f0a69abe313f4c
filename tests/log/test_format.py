"""Every release opens the store and the export that format 1 first wrote. Never remake them."""

import shutil

import pytest

from everwhen import Memory
from tests.guarantees.inspection import sql, texts
from tests.log.old_stores import FIXTURES, SOURCES, opened

FIXTURE = FIXTURES / "format-1"


@pytest.fixture(params=SOURCES)
def old(request, folder, embedder):
    with opened("format-1", request.param, folder, embedder) as memory:
        yield memory


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize("name", ["format-1", "format-2", "format-3"])
def test_it_verifies_and_exports_the_same_events(name, source, folder, embedder, tmp_path):
    with opened(name, source, folder, embedder) as old:
        old.export(tmp_path / "again", all_scopes=True)

        assert old.verify().ok
    expected = (FIXTURES / name / "export.jsonl").read_bytes().splitlines()
    assert (tmp_path / "again").read_bytes().splitlines()[1:] == expected[1:]


def test_every_kind_of_event_can_be_read(old):
    ana = old.scoped("ana")
    old.flush()

    assert old.scopes() == ["ana", "default"]
    assert texts(old.recall("automobile")) == ["The car is parked outside 🚗"]
    assert [fact.value for fact in ana.history("ana", "city")] == ["Oslo", "Porto"]
    assert ana.recall("refunds")[0].citation.startswith("handbook.md:")
    assert ana.recall("weather")[0].text == 'weather({"city": "Porto"})'
    assert ana.recall("cello", where={"kind": "observation"})[0].text == "Ana plays the cello."
    assert ana.events(kind="item")[0].data["value"] == {"theme": "dark"}


def test_its_keys_still_hold_and_it_takes_writes_and_erasures(old):
    ana = old.scoped("ana")

    assert ana.add("replayed", session="chat", key="forgotten").kind == "tombstone"
    assert ana.add("Cello practice at six", session="chat", key="plan").seq == 2
    assert ana.forget_document("handbook.md") == 2
    assert ana.add("new") and old.verify().ok


def test_a_migrated_store_has_the_tables_of_a_new_one(folder, tmp_path):
    Memory(folder, embedder=None).close()
    copy = shutil.copytree(FIXTURE / "store", tmp_path / "old", copy_function=shutil.copyfile)
    Memory(copy, embedder=None).close()
    schema = "SELECT name, sql FROM sqlite_master ORDER BY name"

    assert sql(folder, schema) == sql(copy, schema)
