"""An export restores exactly, and a file that can't be trusted restores nothing."""

import pytest

from everwhen import InvalidArgumentError, Memory, StoreError
from tests.guarantees.inspection import files_holding, texts, turns


@pytest.fixture
def copy(tmp_path):
    with Memory(tmp_path / "copy", embedder=None, extract="rules") as opened:
        yield opened


@pytest.fixture
def file(tmp_path):
    return tmp_path / "export.jsonl"


def test_a_restored_store_answers_the_same_on_both_time_axes(memory, copy, file):
    early = memory.set_fact("ana", "city", "Porto", valid_from="2025-06-01")
    memory.set_fact("ana", "city", "Oslo", valid_from="2024-01-01")
    memory.scoped("ben").add("hello", key="k", metadata={"n": [0.1, 1e300, 2**80, -0.0]})

    assert memory.export(file, all_scopes=True) == copy.restore(file) == 3

    assert copy.verify() == memory.verify()
    assert copy.scoped("ben").events() == memory.scoped("ben").events()
    assert copy.history() == memory.history()
    assert [fact.value for fact in copy.facts(as_of="2024-06-01")] == ["Oslo"]
    assert copy.facts(as_of="2024-06-01", known_at=early.recorded_at) == []


def test_a_later_export_brings_new_events_and_erasures(memory, copy, file, tmp_path):
    event = memory.add("Zanzibarra", key="k")
    memory.export(file)
    assert (copy.restore(file), copy.restore(file)) == (1, 0)
    assert copy.recall("Zanzibarra")
    memory.forget(event.id)
    assert memory.restore(file) == 0 and memory.events() == []

    memory.export(file)
    copy.restore(file)

    assert copy.recall("Zanzibarra") == [] and copy.verify().ok
    assert copy.add("Zanzibarra", key="k").kind == "tombstone"
    memory.close()
    copy.close()
    assert files_holding(tmp_path, "Zanzibarra") == []


def test_one_scope_can_be_exported_and_restored_under_another_name(memory, copy, file):
    memory.scoped("ana").add("hers")
    memory.scoped("ben").add("his")

    memory.scoped("ana").export(file)
    copy.scoped("anna").restore(file)

    assert copy.scopes() == ["anna"]
    assert texts(copy.scoped("anna").events()) == ["hers"]


def test_the_stores_own_memory_must_say_whose_data_it_exports(memory, file):
    memory.add("nobody's")
    assert memory.export(file) == 1
    file.unlink()
    memory.scoped("ana").add("hers")

    with pytest.raises(InvalidArgumentError, match=r"scoped\(name\)\.export.*all_scopes=True"):
        memory.export(file)

    assert not file.exists()
    assert memory.scoped("default").export(file) == 1 and b"hers" not in file.read_bytes()
    assert memory.export(file, all_scopes=True) == 2


def test_a_scope_with_another_history_stops_the_whole_restore(memory, copy, file):
    memory.scoped("ana").add("hers")
    memory.scoped("ben").add("his")
    memory.export(file, all_scopes=True)
    copy.scoped("ben").add("someone else's")

    with pytest.raises(InvalidArgumentError, match="'ben' already has another history"):
        copy.restore(file)
    assert copy.scopes() == ["ben"]


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        (lambda lines: lines[:-1], "cut short"),
        (lambda lines: [*lines[:-2], lines[-2][:40]], "line 5: not a JSON object"),
        (lambda lines: lines[:3] + lines[4:], "line 4: event 2 is missing"),
        (lambda lines: [one.replace(b"two", b"2") for one in lines], "line 4: event 2.*altered"),
        (lambda lines: [b'{"everwhen_export": 99}', *lines[1:]], "newer everwhen"),
        (lambda lines: [lines[0], b"{}"], "line 2: expected a scope"),
        (lambda lines: [], "no everwhen export"),
    ],
)
def test_a_changed_export_is_refused_whole(memory, copy, file, change, problem):
    memory.add_messages(turns("one", "two", "three"))
    memory.export(file)
    file.write_bytes(b"\n".join(change(file.read_bytes().splitlines())))

    with pytest.raises(InvalidArgumentError, match=problem):
        copy.restore(file)
    assert copy.scopes() == []


def test_a_path_that_cannot_serve_is_named_and_the_log_is_never_replaced(memory, folder):
    with pytest.raises(StoreError, match="Can't write the export"):
        memory.export(folder / "missing" / "export.jsonl")
    with pytest.raises(InvalidArgumentError, match="not a regular file"):
        memory.export(folder)
    with pytest.raises(InvalidArgumentError, match="the store's own log"):
        memory.export(folder / "log.db")
    with pytest.raises(InvalidArgumentError, match="Can't read"):
        memory.restore(folder / "missing")
