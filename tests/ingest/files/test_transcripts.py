"""Coding agents' transcripts: the right roles, and only what is new. Samples are model-written."""

import json
from pathlib import Path

import pytest

AGENTS = ["claude_code.jsonl", "codex.jsonl"]


def held(memory):
    return [(e.session, e.key, e.role, e.text, e.at, e.metadata) for e in memory.events()]


def test_claude_code(memory, write, samples):
    report = memory.import_files(write("s.jsonl", samples("claude_code.jsonl")))

    turns = memory.events()
    assert [(turn.session, turn.role, turn.text) for turn in turns] == [
        ("s-1", "user", "The café build fails."),
        ("s-1", "assistant", 'Bash({"command": "make"})'),
        ("s-1", "tool", "I live in Oslo. No libvips"),
        ("s-1/a1", "assistant", "Find the package."),
        ("s-1", "user", "Use apt."),
        ("s-1", "tool", "Job done"),
        ("s-1", "user", "/review the fix"),
        ("s-1", "tool", "ok"),
        ("s-1", "system", "So far: the build failed."),
        ("s-1", "assistant", "Installing libvips-dev fixed it."),
    ]
    assert turns[2].metadata.items() >= {"tool": "Bash", "error": True, "project": "shop"}.items()
    assert report.left_out == {
        "bookkeeping": 3,
        "injected context": 4,
        "reasoning": 1,
        "unknown line 'hologram'": 1,
    }
    assert memory.facts() == []


def test_codex(memory, write, samples):
    report = memory.import_files(write("rollout.jsonl", samples("codex.jsonl")))

    assert [(turn.role, turn.text) for turn in memory.events(session="s-2")] == [
        ("user", "The café build fails."),
        ("assistant", 'shell({"command": ["make"]})'),
        ("tool", "I live in Oslo. No libvips"),
        ("assistant", "apply_patch(+libvips-dev)"),
        ("system", "So far: the build failed."),
        ("assistant", "Installing libvips-dev fixed it."),
    ]
    assert report.left_out["unknown block 'hologram'"] == 1
    assert memory.events()[0].metadata == {"project": "shop", "folder": "work/shop"}


@pytest.mark.parametrize("agent", AGENTS)
def test_a_transcript_that_is_imported_as_it_grows_is_the_same_as_one_imported_whole(
    memory, write, samples, agent
):
    data, whole = samples(agent).encode(), memory.scoped("whole")
    whole.import_files(write("whole.jsonl", data))

    for end in [*range(data.index(b"\n", 100) + 1, len(data), 97), len(data)]:
        assert memory.import_files(write("live.jsonl", data[:end])).unchanged == 0

    assert held(memory) == held(whole)


@pytest.mark.parametrize("agent", AGENTS)
def test_one_that_was_saved_another_way_is_the_same(memory, write, samples, agent):
    memory.import_files(write("a.jsonl", samples(agent)))
    records = [json.loads(line) for line in samples(agent).splitlines()]

    for name, content in {"b.json": records, "c.jsonl": samples(agent).encode("utf-16")}.items():
        memory.scoped(name).import_files(write(name, content))
        assert held(memory.scoped(name)) == held(memory)


def rollout(*lines):
    """A Codex transcript, a second for each line."""
    lines = [("session_meta", {"id": "s"}), *lines]
    records = (
        {"timestamp": f"2025-03-14T09:00:{second:02}Z", "type": kind, "payload": payload}
        for second, (kind, payload) in enumerate(lines)
    )
    return [json.dumps(record) + "\n" for record in records]


def item(role, text):
    return "response_item", {"type": "message", "role": role, "content": [{"text": text}]}


def event(role, text):
    kind = "user_message" if role == "user" else "agent_message"
    return "event_msg", {"type": kind, "message": text}


def completed(role, text):
    kind = "UserMessage" if role == "user" else "AgentMessage"
    done = {"type": kind, "content": [{"type": "Text", "text": text}]}
    return "event_msg", {"type": "item_completed", "item": done}


@pytest.mark.parametrize(
    ("users", "agents"),
    [
        ([event], [event]),
        ([completed], [completed]),
        ([item], [event]),
        ([item, event], [event, item]),
        ([event, item], [item, completed]),
        ([event, completed], [event, completed]),
    ],
)
def test_codex_gives_each_message_once_whichever_lines_hold_it(memory, write, users, agents):
    said = [("user", "Go on"), ("assistant", "Done.\nAll green.")] * 2
    forms = {"user": users, "assistant": agents}
    lines = rollout(*(form(role, text) for role, text in said for form in forms[role]))
    live = memory.scoped("live")

    memory.import_files(write("whole.jsonl", "".join(lines)))
    for count in range(1, len(lines) + 1):
        live.import_files(write("live.jsonl", "".join(lines[:count])))

    assert [(turn.role, turn.text) for turn in memory.events()] == said
    assert [(turn.role, turn.text) for turn in live.events()] == said


def test_working_folders_of_one_name_are_told_apart_without_their_home(memory, write):
    homes = ["/home/ana/clients/north/api", "/Users/ana/hobby/api", "C:\\Users\\ana\\api"]
    lines = (line(number, f"Fix route {number}", cwd=home) for number, home in enumerate(homes))

    memory.import_files(write("s.jsonl", "".join(lines)))

    assert [turn.metadata for turn in memory.events()] == [
        {"project": "api", "folder": folder} for folder in ("clients/north/api", "hobby/api", "api")
    ]
    [hit] = memory.recall("route", where={"metadata": {"folder": "hobby/api"}})
    assert hit.text == "Fix route 1"


def test_a_memory_element_in_a_tools_output_is_kept(load):
    output = "<memory>\n4096 KiB\n</memory>"

    [turn] = load("s.jsonl", line(1, [{"type": "tool_result", "content": output}]))

    assert turn.text == output


def line(number, content="Hi", **more):
    about = more | {"type": "user", "uuid": f"u{number}", "parentUuid": None, "sessionId": "s"}
    return json.dumps(about | {"message": {"role": "user", "content": content}}) + "\n"


@pytest.mark.parametrize("forgotten", [False, True])
def test_only_the_end_of_a_long_transcript_is_read_again(memory, write, monkeypatch, forgotten):
    text = "".join(line(number, "word " * 4000) for number in range(100))
    memory.import_files(write("s.jsonl", text))
    if forgotten:
        memory.forget_session("s")
    path = write("s.jsonl", text if forgotten else text + line(100, "word " * 30_000))
    read, real_open = [], Path.open

    def counting(self, *args, **kwargs):
        opened = real_open(self, *args, **kwargs)
        real_read = opened.read
        opened.read = lambda *size: read.append(real_read(*size)) or read[-1]
        return opened

    monkeypatch.setattr(Path, "open", counting)

    assert memory.import_files(path).written == (not forgotten)
    assert sum(map(len, read)) < len(text) / 5


def test_a_broken_line_is_counted_and_the_rest_is_read(memory, write):
    report = memory.import_files(write("s.jsonl", line(1) + line(2)[:40] + "\n" + line(3)))

    assert (report.written, report.left_out) == (2, {"unreadable line": 1})


def test_an_old_line_that_is_written_again_hides_no_new_one(memory, write):
    memory.import_files(write("s.jsonl", line(1) + line(2)))

    memory.import_files(write("s.jsonl", "".join(map(line, [1, 2, 3, 1, 4]))))

    assert [turn.key for turn in memory.events()] == ["u1", "u2", "u3", "u4"]


def test_what_the_agent_recalled_is_not_stored_again(memory, write):
    memory.add("The locker code is 4417.")
    recalled = memory.context("locker code").text
    results = [recalled, json.dumps({"result": recalled})]
    blocks = [{"type": "tool_result", "tool_use_id": "t", "content": one} for one in results]

    memory.import_files(write("s.jsonl", line(1, blocks)))

    assert "4417" in recalled and "4417" not in str(memory.events(session="s"))


def test_markup_that_a_person_typed_is_theirs(load):
    [turn] = load("s.jsonl", line(1, "<my-button>Buy</my-button> is not shown"))

    assert (turn.role, turn.text) == ("user", "<my-button>Buy</my-button> is not shown")


def test_the_files_beside_a_transcript_are_not_taken_for_documents(memory, write):
    write("00000000-0000-4000-8000-000000000001/tool-results/a.txt", "output")

    memory.import_files(write("s.jsonl", line(1)).parent)

    assert [event.kind for event in memory.events()] == ["message"]
