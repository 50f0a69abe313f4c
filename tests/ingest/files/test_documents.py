"""Documents and folders: versions, renames, namesakes, and files that are passed over."""

import os
from pathlib import Path

import pytest

from everwhen import InvalidArgumentError


def documents(memory):
    return {event.source: event.text for event in memory.events(kind="document", current=True)}


def test_a_document_is_cited_by_its_path_in_the_folder_and_no_absolute_path(
    memory, write, tmp_path
):
    root = write("guides/bees.md", "\ufeff# Bees\r\n\r\nSmoke calms a hive.\r\n").parents[1]

    memory.import_files(root)

    assert memory.recall("hive")[0].citation == "guides/bees.md:1-3"
    assert tmp_path.name not in str(memory.events())


def test_a_document_takes_the_date_in_its_front_matter(memory, write):
    memory.import_files(write("a.md", '---\ndate: 2020-01-02\nupdated: "2021-03-04"\n---\nBees.'))

    assert memory.events()[0].at.date().isoformat() == "2021-03-04"


def test_an_edit_is_a_new_version_however_the_file_is_reached(memory, write):
    memory.import_files(write("a/notes.txt", "one").parents[1])

    assert memory.import_files(write("a/notes.txt", "one")).unchanged == 1
    assert memory.import_files(write("a/notes.txt", "two")).written == 1
    assert documents(memory) == {"a/notes.txt": "two"}


@pytest.mark.parametrize("as_folder", [True, False])
def test_two_readmes_never_overwrite_each_other(memory, write, as_folder):
    for name, text in (("a", "one"), ("b", "two"), ("a", "three"), ("b", "two")):
        path = write(f"{name}/README.md", text)
        memory.import_files(path.parent if as_folder else path)

    assert documents(memory) == {"README.md": "three", "b/README.md": "two"}


def test_a_file_does_not_replace_a_document_that_was_added_by_hand(memory, write):
    memory.add_document("mine", source="notes.md")

    memory.import_files(write("notes.md", "the file's"))

    assert documents(memory) == {"notes.md": "mine", "files/notes.md": "the file's"}


@pytest.mark.parametrize("as_folder", [True, False])
def test_a_rename_moves_a_document_and_a_copy_adds_one(memory, write, as_folder):
    def take(path):
        return memory.import_files(path.parent if as_folder else path).written

    old = write("old.md", "password=hunter2")
    take(old)
    old.unlink()

    assert take(write("new.md", "password=hunter2")) == 1
    assert list(documents(memory)) == ["new.md"]
    assert take(write("copy.md", "password=hunter2")) == 1
    assert list(documents(memory)) == ["new.md", "copy.md"]


def test_a_moved_folder_keeps_its_documents(memory, write):
    old = write("old/notes.md", "one").parent
    memory.import_files(old)
    memory.import_files(old.rename(old.with_name("new")))

    memory.import_files(write("new/notes.md", "two").parent)

    assert documents(memory) == {"notes.md": "two"}


def test_a_second_checkout_writes_nothing(memory, write):
    memory.import_files(write("a/notes.md", "one").parent)

    assert memory.import_files(write("b/notes.md", "one").parent).written == 0


def test_a_folder_goes_on_past_bad_files_and_says_why(memory, write):
    for name, content in {
        ".git/HEAD.md": "x",
        "bad.jsonl": '{"role": "user", "content": "lost"}\n{',
        "binary.txt": bytes(100),
        "chat.csv": "role,text\nuser,Hi\n",
        "empty.md": " \n",
        "photo.png": b"\x89PNG",
    }.items():
        write(name, content)
    steps = []

    report = memory.import_files(
        write("z.md", "kept").parent, progress=lambda *at: steps.append(at)
    )

    assert [event.text for event in memory.events()] == ["Hi", "kept"]
    assert (report.files, report.written) == (2, 2)
    assert list(report.skipped) == [".git", "bad.jsonl", "binary.txt", "empty.md", "photo.png"]
    assert report.skipped["bad.jsonl"].startswith("line 2: ")
    assert steps == sorted(steps)
    assert steps[0][0] == 0 < steps[-1][0] == steps[-1][1]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no named pipes in folders")
def test_links_and_pipes_in_a_folder_are_not_followed(memory, write):
    root = write("inside/a.md", "kept").parent
    (root / "link.md").symlink_to(write("private.md", "outside"))
    (root / "loop").symlink_to(root)
    os.mkfifo(root / "pipe.txt")

    assert list(memory.import_files(root).skipped) == ["link.md", "loop", "pipe.txt"]
    assert documents(memory) == {"a.md": "kept"}


def test_the_stores_own_files_are_never_opened(memory, folder, write, monkeypatch):
    # On POSIX that would drop the locks that SQLite holds on them.
    memory.add("Hello")
    opened, real_open = [], Path.open

    def spy(path, *args, **kwargs):
        opened.append(path)
        return real_open(path, *args, **kwargs)

    note = write("a.md", "kept")
    monkeypatch.setattr(Path, "open", spy)

    report = memory.import_files(folder.parent)

    assert set(opened) == {note.resolve()}
    assert report.skipped


@pytest.mark.parametrize("path", ["no-such-file.md", "", None, "a\0b"])
def test_a_path_that_names_nothing_is_refused(memory, path):
    with pytest.raises(InvalidArgumentError, match="path"):
        memory.import_files(path)
