"""The MCP server, as the SDK's own client sees it."""

import importlib
import inspect
import json
import os
import subprocess
import sys

import pytest
from mcp import Client, StdioServerParameters

import everwhen_mcp
from everwhen import InvalidArgumentError, MemoryTools, MissingExtraError
from everwhen_mcp.server import build_server

COMMAND = ["-c", "from everwhen_cli import main; main()", "mcp", "--scope", "alice"]


async def use(client, tool, **arguments):
    reply = await client.call_tool(tool, arguments)
    assert not reply.is_error, reply.content
    return reply.content[0].text


@pytest.mark.parametrize("protocol", ["auto", "legacy"])
async def test_a_client_reads_and_writes_one_scope_over_stdio(folder, memory, model, protocol):
    alice, ben = memory.scoped("alice"), memory.scoped("ben")
    shared = memory.scoped("handbook").add("Each locker has a key")
    his = ben.add("My locker is by the fig")
    flags = ["--store", str(folder), "--also-read", "handbook", "--allow-forget"]
    server = StdioServerParameters(command=sys.executable, args=COMMAND + flags, env={**os.environ})

    async with Client(server, mode=protocol) as client:
        await use(client, "remember", text="Zoë's locker is by the 金柑")
        [hers] = alice.events()
        found = await use(client, "recall", query="locker")
        replies = [
            await client.call_tool("forget", {"citation": event.citation})
            for event in (hers, his, shared)
        ]

    assert [reply.is_error for reply in replies] == [False, True, True]
    assert hers.text in found and shared.text in found and his.text not in found
    assert alice.events() == []
    assert (ben.events(), memory.scoped("handbook").events()) == ([his], [shared])


def test_the_server_ends_quietly_when_the_client_hangs_up(folder, memory):
    command = [sys.executable, *COMMAND, "--store", str(folder)]

    done = subprocess.run(command, input=b"", capture_output=True, timeout=120, check=False)

    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


async def test_the_model_is_offered_no_scope_and_no_forgetting(memory):
    event = memory.add("My locker is by the kumquat")

    async with Client(build_server(memory)) as client:
        tools = (await client.list_tools()).tools
        refused = await client.call_tool("forget", {"citation": event.citation})

    assert {tool.name: list(tool.input_schema["properties"]) for tool in tools} == {
        "recall": ["query", "as_of"],
        "remember": ["text"],
        "set_fact": ["subject", "predicate", "value", "valid_from", "add"],
        "history": ["subject", "predicate"],
        "profile": [],
        "add_instruction": ["text"],
        "end_fact": ["subject", "predicate", "value"],
        "upcoming": [],
        "sessions": [],
    }
    assert tools[0].description == inspect.getdoc(MemoryTools.recall)
    assert all(tool.input_schema["additionalProperties"] is False for tool in tools)
    assert refused.is_error
    assert memory.events() == [event]


async def test_a_client_can_tell_reading_and_adding_from_changing(memory):
    async with Client(build_server(memory, allow_forget=True)) as client:
        hints = {tool.name: tool.annotations for tool in (await client.list_tools()).tools}

    reading = [name for name, hint in hints.items() if hint.read_only_hint]
    assert reading == ["recall", "history", "profile", "upcoming", "sessions"]
    changing = [name for name, hint in hints.items() if hint.destructive_hint]
    assert changing == ["set_fact", "end_fact", "forget"]


async def test_facts_can_be_set_and_asked_about_at_a_date(memory):
    async with Client(build_server(memory)) as client:
        for city, day in (("Oslo", "2020-01-01"), ("Porto", "2024-01-01")):
            fact = {"subject": "user", "predicate": "lives_in", "value": city}
            await use(client, "set_fact", **fact, valid_from=day)
        then = await use(client, "recall", query="Where does the user live?", as_of="2022-01-01")
        history = await use(client, "history", subject="user")

    assert "Oslo" in then and "Porto" not in then
    assert history.index("Oslo") < history.index("Porto")


@pytest.mark.parametrize(
    ("tool", "arguments", "explanation"),
    [
        ("recall", {"query": "locker", "as_of": "a while ago"}, "ISO date"),
        ("recall", {}, "query"),
        ("remember", {"text": " "}, "text"),
        ("recall", {"query": "locker", "asof": "2020-01-01"}, "'asof'. It takes query, as_of"),
        ("remember", {"text": "Locker 8", "scope": "ben"}, "no argument 'scope'"),
        ("profile", {"user": "ben"}, "It takes none"),
    ],
)
async def test_a_bad_call_is_explained_and_the_server_goes_on(memory, tool, arguments, explanation):
    async with Client(build_server(memory)) as client:
        reply = await client.call_tool(tool, arguments)
        await use(client, "remember", text='{"locker": 7}')

    assert reply.is_error and explanation in reply.content[0].text
    assert [event.text for event in memory.events()] == ['{"locker": 7}']


@pytest.mark.parametrize("now", [None, "2031-01-01"])
async def test_ending_a_value_that_does_not_hold_is_an_error_that_lists_those_that_do(memory, now):
    memory.add_fact("user", "allergic_to", "kiwi", valid_from="2020-01-01")
    fact = {"subject": "user", "predicate": "allergic_to"}

    async with Client(build_server(memory, now=now)) as client:
        reply = await client.call_tool("end_fact", fact | {"value": "figs"})
        await use(client, "end_fact", **fact, value="kiwi")

    assert reply.is_error and "kiwi" in reply.content[0].text


async def test_an_instruction_is_in_the_profile_until_it_is_ended(memory):
    async with Client(build_server(memory)) as client:
        await use(client, "add_instruction", text="Use tabs")
        before = await use(client, "profile")
        await use(client, "end_fact", subject="user", predicate="instruction", value="Use tabs")
        after = await use(client, "profile")

    assert "Use tabs" in before and "tabs" not in after


async def test_days_are_those_of_the_memorys_zone(memory):
    alice = memory.scoped("alice", timezone="America/Los_Angeles")
    async with Client(build_server(alice, now="2026-03-02T21:00")) as client:
        await use(client, "remember", text="The boiler is mended")

    async with Client(build_server(alice, now="2026-03-03T08:00")) as client:
        recap = await use(client, "recall", query="What did we talk about yesterday?")
        listed = await use(client, "sessions")

    assert "boiler" in recap and "2026-03-02" in recap
    assert "Mon 2026-03-02 21:00" in listed


async def test_where_we_left_off_is_what_was_saved_last_time(memory):
    notes = {"2026-03-01": "Renamed the parser", "2026-03-02": "Next: retry the flaky upload"}
    for day, note in notes.items():
        async with Client(build_server(memory, now=day)) as client:
            await use(client, "remember", text=note)

    async with Client(build_server(memory, now="2026-03-05")) as client:
        await use(client, "remember", text="Started on the changelog")
        recap = await use(client, "recall", query="Where did we leave off?")

    assert "flaky upload" in recap and "parser" not in recap and "changelog" not in recap


async def test_where_we_left_off_is_in_an_imported_transcript(memory, tmp_path):
    for day, words in ((1, "Rename the parser module"), (2, "Make the flaky upload retry")):
        lines = [
            {
                "type": role,
                "uuid": f"{day}-{role}",
                "sessionId": f"session-{day}",
                "timestamp": f"2026-03-0{day}T10:00:00Z",
                "message": {"role": role, "content": content},
            }
            for role, content in (("user", words), ("assistant", "Done."))
        ]
        path = tmp_path / f"session-{day}.jsonl"
        path.write_text("".join(json.dumps(line) + "\n" for line in lines), encoding="utf-8")
        memory.import_files(path)

    async with Client(build_server(memory, now="2026-03-05")) as client:
        recap = await use(client, "recall", query="Where did we leave off?")

    assert "flaky upload" in recap and "parser" not in recap


@pytest.mark.parametrize("bad", [{"also_read": "handbook"}, {"now": "soon"}])
def test_a_bad_argument_is_refused_before_serving(memory, bad):
    with pytest.raises(InvalidArgumentError, match=next(iter(bad))):
        everwhen_mcp.serve(memory, **bad)


def test_the_public_names_are_pinned():
    assert everwhen_mcp.__all__ == ["serve"]


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.delitem(sys.modules, "everwhen_mcp")
    monkeypatch.setitem(sys.modules, "mcp.server.mcpserver", None)

    with pytest.raises(MissingExtraError, match=r"\[mcp\]"):
        importlib.import_module("everwhen_mcp")
