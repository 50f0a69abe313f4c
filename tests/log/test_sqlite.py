"""A folder store is durable, and says clearly when it can't be one."""

import pytest

from everwhen import Memory, StoreError
from tests.guarantees.inspection import sql
from tests.guarantees.processes import posix_only


def test_every_commit_is_synced_and_every_erased_byte_overwritten(folder):
    with (
        Memory(folder, embedder=None, extract="rules") as memory,
        memory._store.log.database.write() as db,
    ):
        assert db.rows("PRAGMA synchronous") == [(2,)]  # FULL
        assert db.rows("PRAGMA fullfsync") == db.rows("PRAGMA secure_delete") == [(1,)]
        assert db.rows("PRAGMA journal_mode") == [("wal",)]


def test_a_store_of_a_newer_format_is_left_untouched(folder, embedder):
    with Memory(folder, embedder=None, extract="rules") as memory:
        memory.add("hello")
    sql(folder, "UPDATE meta SET value = '99' WHERE name = 'format'")
    before = {path: path.read_bytes() for path in folder.iterdir()}

    with pytest.raises(StoreError, match="The store was not changed"):
        Memory(folder, embedder=embedder)

    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_a_file_is_no_store(folder):
    folder.write_bytes(b"notes")

    with pytest.raises(StoreError, match="is a file, and a store is a folder"):
        Memory(folder, embedder=None, extract="rules")
    with pytest.raises(StoreError, match="Can't make a store at"):
        Memory(folder / "inner", embedder=None, extract="rules")


@posix_only
@pytest.mark.parametrize("name", [".", "log.db"])
def test_a_read_only_store_says_so(folder, name):
    Memory(folder, embedder=None, extract="rules").close()
    (folder / name).chmod(0o500)

    with pytest.raises(StoreError, match="is read-only"):
        Memory(folder, embedder=None, extract="rules")
    (folder / name).chmod(0o700)


def test_another_programs_database_or_garbage_is_refused(folder):
    folder.mkdir()
    sql(folder, "CREATE TABLE theirs (x)")
    with pytest.raises(StoreError, match="no everwhen log"):
        Memory(folder, embedder=None, extract="rules")
    assert sql(folder, "SELECT name FROM sqlite_master") == [("theirs",)]

    (folder / "log.db").write_bytes(b"garbage " * 1000)
    with pytest.raises(StoreError, match="Restore it from an export"):
        Memory(folder, embedder=None, extract="rules")


def test_a_folders_name_is_never_read_as_a_url(tmp_path):
    with Memory(tmp_path / "a #1 100% é&mode=ro", embedder=None, extract="rules") as memory:
        memory.add("hello")

    assert [path.parent.name for path in tmp_path.rglob("log.db")] == ["a #1 100% é&mode=ro"]
