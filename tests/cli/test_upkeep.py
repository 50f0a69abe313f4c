"""merge, export, verify, rebuild, compact, stats, fetch-model, and the commands that hand over."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from everwhen import Memory, __version__


@pytest.fixture
def two_scopes(memory):
    memory.add("The boiler was serviced")
    memory.scoped("ana").set_fact("ana", "city", "Oslo", valid_from="2024-01-01")


def test_merge_moves_a_scope_and_names_one_that_is_not_there(two_scopes, memory, words):
    assert words("merge", "ana", "--scope=ben").out == 'Moved 1 event into scope "ben".\n'
    assert [fact.value for fact in memory.scoped("ben").facts()] == ["Oslo"]

    again, itself = words("merge", "ana", "--scope=ben"), words("merge", "default")

    assert (again.status, itself.status) == (1, 1)
    assert 'no scope "ana"' in again.err and "--scope" in itself.err
    assert words("merge", "default", "--scope=ben", "--json").json == {"moved": 1}


def test_an_export_moves_every_scope_to_another_store(two_scopes, memory, words):
    assert words("export", "all.jsonl", "--all-scopes", "--json").json["events"] == 2
    assert words("import", "all.jsonl", "--store=copy").status == 0

    with Memory("copy", embedder=None) as copy:
        assert copy.events() == memory.events()
        assert copy.scoped("ana").history() == memory.scoped("ana").history()


def test_an_export_must_say_whose_data_it_holds(two_scopes, words):
    unsaid, both = words("export"), words("export", "--scope=ana", "--all-scopes")

    assert (unsaid.status, unsaid.out, both.status, both.out) == (1, "", 2, "")
    assert "--scope NAME" in unsaid.err and "--all-scopes" in unsaid.err


def test_an_export_of_one_scope_goes_to_stdout_and_holds_no_other(two_scopes, words):
    outcome = words("export", "--scope=default")

    assert "boiler" in outcome.out
    assert "Oslo" not in outcome.out
    assert outcome.err == "Exported 1 event.\n"


def test_verify_passes_an_intact_store_and_fails_an_altered_one(words, folder):
    for text in ("The rent is 900", "The boiler was serviced"):
        words("add", text)
    assert words("verify").out == "Intact: 2 events in 1 scope.\n"

    with closing(sqlite3.connect(folder / "log.db")) as log, log:
        log.execute("DELETE FROM events WHERE seq = 1")

    assert words("verify").out.startswith("Broken")
    assert words("verify").status == words("verify", "--json").status == 1


@pytest.mark.parametrize("command", ["rebuild", "compact"])
def test_upkeep_loses_nothing(model, run, command):
    run("add", "The boiler was serviced")

    assert run(command).status == 0
    assert run("facts").status == 0  # It opens the store with no encoder, which must undo nothing.
    assert run("stats", "--json").json["vectors"] == 1
    assert "boiler" in run("recall", "boiler").out


def test_stats_count_a_scope(two_scopes, words):
    counts = dict(line.split() for line in words("stats", "--scope=ana").out.splitlines())

    assert (counts["facts"], counts["messages"], counts["scopes"]) == ("1", "0", "2")


def test_stats_count_the_whole_store(two_scopes, words):
    counts = words("stats", "--all", "--json").json

    assert [(one["scope"], one["facts"]) for one in counts["scopes"]] == [
        ("ana", 1),
        ("default", 0),
    ]
    assert words("stats", "--all").out.splitlines()[-1].split()[:4] == ["(2", "scopes)", "2", "1"]


def test_fetch_model_prints_the_folder_it_checked(model, run):
    shutil.copytree(model.fetch(), "offline")

    assert Path(run("fetch-model", "offline").out.strip()) == Path("offline")


def test_mcp_serves_the_named_scope(words, monkeypatch):
    served = []
    monkeypatch.setattr(
        "everwhen_mcp.serve", lambda memory, **options: served.append((memory.scope, options))
    )

    words("mcp", "--scope=ana", "--also-read=handbook", "--allow-forget", "--now=2025-03-01")

    assert served == [
        ("ana", {"also_read": ["handbook"], "allow_forget": True, "now": "2025-03-01"})
    ]


def test_eval_lists_the_evals(run):
    outcome = run("eval", "--help")

    assert outcome.status == 0
    assert "longmemeval" in outcome.out


def test_version(run):
    assert run("--version").out == f"everwhen {__version__}\n"
