"""A mistake gets one clear line, and remembered text can't steer the terminal."""

import os
import subprocess
import sys

import pytest

from everwhen import Memory

HOSTILE = "boiler [bold]x[/nope] :smile: \x1b[2J\x1b]0;title\x07\x9b1m\r\u202e"
COMMAND = [sys.executable, "-m", "everwhen_cli"]


@pytest.mark.parametrize(
    "arguments",
    [
        ["recall", "x"],
        ["forget", "--all", "--yes"],
        *([name] for name in "context facts history timeline export verify".split()),
        *([name] for name in "rebuild compact stats scopes sessions messages upcoming".split()),
        *([name, "x"] for name in "retract end withhold release".split()),
        ["correct", "x", "y"],
        ["withheld"],
        ["prune", "--older-than=1"],
    ],
    ids=lambda arguments: arguments[0],
)
def test_a_missing_store_is_reported_and_not_made(words, tmp_path, arguments):
    for location in (tmp_path / "typo", tmp_path):
        outcome = words(*arguments, "--store", location)

        assert (outcome.status, outcome.out) == (1, "")
        assert f"no store at {location}" in outcome.err
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["add", " "], "text"),
        (["add", "x", "--at=soon"], "soon"),
        (["add", "x", "--metadata=[1]"], "JSON object"),
        (["add", "x", "--scope="], "scope"),
        (["add", "x", "--store", __file__], "test_mistakes.py"),
        (["add", "x", "--store="], "a folder"),
        (["recall", "x", "-k0"], "k "),
        (["recall", "x", "--where=colour=red"], "colour"),
        (["recall", "x", "--where=session"], "session=chat-1"),
        (["recall", "x", '--where={"at": {"$near": 1}}'], "$near"),
        (["recall", "x", "--where={at"], "JSON"),
        (["recall", "x", "--where=role!=a", "--where=role!=b"], "only once"),
        (["add", "x", "--timezone=Mars/Olympus"], "Mars/Olympus"),
        (["add", "x", "--expires=never"], "never"),
        (["add", "x", "--extract=magic"], "magic"),
        (["stats", "--all", "--scope=ana"], "--scope"),
        (["facts", "--as-of=last week"], "last week"),
        (["timeline", "--out=nowhere/page.html"], "page.html"),
        (["export", "nowhere/all.jsonl"], "all.jsonl"),
    ],
)
def test_a_mistake_is_named_on_stderr(memory, words, arguments, cause):
    outcome = words(*arguments)

    assert outcome.status in (1, 2)
    assert outcome.out == ""
    assert cause in outcome.err
    assert memory.events() == []


@pytest.mark.parametrize(
    "arguments",
    [
        ["add", " "],
        ["add", "x", "--metadata=[1]"],
        ["add", "x", "--chroma-url=nonsense"],
        ["instruct", "x", "--end"],
        ["import", "notes/photo.png"],
    ],
)
@pytest.mark.parametrize("store", ["new/store", "notes"])
def test_a_command_that_fails_leaves_no_empty_store(run, tmp_path, arguments, store):
    (tmp_path / "notes").mkdir()
    for name in ("photo.png", "poetry.lock"):
        (tmp_path / "notes" / name).write_bytes(b"PNG")
    before = set(tmp_path.rglob("*"))

    assert run(*arguments, "--store", store).status in (1, 2)
    assert set(tmp_path.rglob("*")) == before


def test_a_new_store_stays_if_something_was_written_before_the_failure(words, tmp_path):
    (tmp_path / "good.csv").write_text("role,content\nuser,Hello\n")
    (tmp_path / "bad.csv").write_text("role,content,date\nuser,Hi,03/04/2025\n")

    assert words("import", "good.csv", "bad.csv").status == 1
    assert "Hello" in words("messages").out


def test_a_new_store_stays_if_another_program_has_opened_it(words, folder, monkeypatch):
    others = []

    def open_and_fail(*_, **__):
        others.append(Memory(folder, embedder=None))
        raise KeyboardInterrupt

    monkeypatch.setattr("everwhen_mcp.serve", open_and_fail)
    words("mcp")
    with others[0] as other:
        other.add("Hello")

    assert "Hello" in words("messages").out


def test_ctrl_c_while_encoding_keeps_the_message(memory, words, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    monkeypatch.setattr(Memory, "flush", interrupt)

    assert words("add", "The boiler was serviced").status == 130
    assert len(memory.events()) == 1


@pytest.mark.parametrize(
    "arguments",
    [["recall", "boiler"], ["context"], ["facts"], ["history"], ["messages"], ["sessions"]],
)
def test_markup_and_escape_sequences_are_shown_and_not_obeyed(memory, words, arguments):
    memory.add(HOSTILE, session=HOSTILE, speaker=HOSTILE)
    memory.set_fact("flat", "has", HOSTILE, pinned=True)

    shown = words(*arguments).out

    assert "[bold]x[/nope] :smile:" in shown
    assert not set(shown) & set("\x1b\x07\x9b\r\u202e")


def test_what_is_withheld_is_listed_inert(memory, words):
    memory.withhold(memory.add(HOSTILE).id)

    shown = words("withheld").out

    assert "[bold]x[/nope] :smile:" in shown
    assert not set(shown) & set("\x1b\x07\x9b\r\u202e")


def test_an_error_that_quotes_the_user_is_inert_too(memory, words):
    shown = words("forget", "--session=s", "--scope", HOSTILE).err

    assert "[bold]x[/nope]" in shown
    assert "\x1b" not in shown


def test_json_is_exact(memory, words):
    event = memory.add(f"{HOSTILE} 東京")

    assert words("recall", "boiler", "--json").json[0]["text"] == event.text


def test_a_console_that_lacks_a_character_spells_it_out(memory, folder):
    memory.set_fact("ana", "city", "東京")

    shown = subprocess.check_output(
        [*COMMAND, "facts", "--store", folder], env=os.environ | {"PYTHONIOENCODING": "cp1252"}
    )

    assert rb"\u6771\u4eac" in shown


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no EPIPE.")
@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_a_closed_pipe_ends_the_command_quietly(memory, folder, flags):
    memory.set_fact("ana", "city", "Oslo")
    reading, writing = os.pipe()
    os.close(reading)

    with os.fdopen(writing, "wb") as closed:
        command = [*COMMAND, "facts", "--store", folder, *flags]
        ended = subprocess.run(command, stdout=closed, stderr=subprocess.PIPE)

    assert (ended.returncode, ended.stderr) == (1, b"")


def test_start_up_loads_nothing_heavy():
    heavy = "{'chromadb', 'onnxruntime', 'everwhen_evals', 'mcp', 'networkx'}"
    code = f"import sys, everwhen_cli.app; print(sorted({heavy} & set(sys.modules)))"

    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
