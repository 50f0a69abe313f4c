"""A bad argument is refused by name, with nothing written. A strange one harms nothing."""

from datetime import UTC, date, datetime

import pytest

from everwhen import InvalidArgumentError, Memory, StoreError
from everwhen.model import limits
from tests.guarantees.inspection import turns
from tests.guarantees.processes import ROOT


def nested(depth):
    return {"inner": nested(depth - 1)} if depth else 1


REFUSED = {
    "text is empty": lambda m: m.add(" \n"),
    "text must be a string, not bytes": lambda m: m.add(b"hello"),
    "query is empty": lambda m: m.recall(""),
    "scope is empty": lambda m: m.scoped(""),
    "role must be user.*'Ana'": lambda m: m.add("hello", role="Ana"),
    "at must be.*ISO date.*'03/04/2025'": lambda m: m.add("hello", at="03/04/2025"),
    "at must be.*'2025-02-30'": lambda m: m.add("hello", at="2025-02-30"),
    "at must be.*1700000000": lambda m: m.add("hello", at=1700000000),
    "as_of must be.*'yesterday'": lambda m: m.recall("hello", as_of="yesterday"),
    "k must be.*not 0": lambda m: m.recall("hello", k=0),
    "k must be.*not 2.5": lambda m: m.recall("hello", k=2.5),
    "k must be.*not True": lambda m: m.recall("hello", k=True),
    "must end after it starts": lambda m: m.set_fact("a", "b", "c", valid_to="2001-01-01"),
    "metadata holds nan": lambda m: m.add("hello", metadata={"a": float("nan")}),
    "metadata holds a value of type set": lambda m: m.add("hello", metadata={"a": {1}}),
    "metadata has a key that is not a string": lambda m: m.add("hello", metadata={1: 2}),
    "nested over 64": lambda m: m.add("hello", metadata=nested(65)),
    "metadata is over its limit": lambda m: m.add("hello", metadata={"a": "x" * 1_000_001}),
    "text has 100,000,001": lambda m: m.add("x" * 100_000_001),
    "query has 10,000,001": lambda m: m.recall("x" * 10_000_001),
    "session has 4,097": lambda m: m.add("hello", session="x" * 4097),
    "value has 10,001": lambda m: m.set_fact("a", "b", "x" * 10_001),
    "at most 100,000 messages": lambda m: m.add_messages(iter(lambda: turns("hi")[0], None)),
    "500,000,000 characters": lambda m: m.add_messages(turns("x" * 1_000_000) * 501),
    "no usable path": lambda m: m.export("a\0b"),
}


@pytest.mark.parametrize("message", REFUSED)
def test_a_bad_argument_is_named_and_nothing_is_written(memory, message):
    with pytest.raises(InvalidArgumentError, match=message):
        REFUSED[message](memory)

    assert memory.scopes() == []


def test_what_is_just_within_a_limit_is_taken(memory):
    result = '{"row": "a \\"quoted\\" value\\n"}, ' * 190_000
    assert len(result) > 6_000_000

    event = memory.add(result, role="tool", session="s" * 4096, metadata=nested(64))

    assert memory.get(event.id).text == result.strip()
    assert memory.events(last=10**30) == [event]


def test_the_docs_state_every_limit():
    page = (ROOT / "docs" / "guarantees.md").read_text("utf-8")

    assert [
        n for n, value in vars(limits).items() if n.isupper() and f"{value:,}" not in page
    ] == []


@pytest.mark.parametrize(
    "at", ["2025-03-01", " 2025-03-01T01:00+01:00 ", "2025-03-01T00:00:00Z", date(2025, 3, 1)]
)
def test_every_spelling_of_a_time_is_the_same_moment(memory, at):
    assert memory.add("hello", at=at).at == datetime(2025, 3, 1, tzinfo=UTC)


def test_the_ends_of_the_calendar_harm_nothing(memory):
    for at in ("0001-01-01", "9999-12-31T23:59:59"):
        memory.add("I moved to Lisbon last week, and tomorrow I start work", at=at)

        assert memory.recall("Lisbon last year or next week?", now=at, k=10**30)
        assert memory.context("Where do I live?", as_of=at) is not None


def test_strange_characters_in_every_argument_harm_nothing(location, embedder, tmp_path):
    odds = [
        "\0",
        "\x1b[2J\r\x7f\u2028",
        "\ud800",
        "\udfff\\",
        "👩🏽‍🚀",
        "\ufeff\u202e",
        "'?%s{0}\"",
    ]
    with Memory(location, embedder=embedder) as store:
        for odd in odds:
            memory, name = store.scoped(odd), f"a{odd}b"
            text, extra = f"I like {name} walnuts", {name: name}
            event = memory.add(text, speaker=name, session=name, key=name, metadata=extra)
            call = {"id": name, "name": name, "args": extra}
            memory.add_messages([{"role": "assistant", "tool_calls": [call], "id": odd}])
            memory.add_document(text, source=name, metadata=extra)
            memory.set_fact(name, name, name, pinned=True)
            memory.add_item(name, extra, session=odd, text=text)
            memory.flush()

            assert memory.events(session=name, key=name) == [event]
            assert memory.events(kind="item")[0].data["value"] == extra
            found = memory.recall(text, where={"session": name, "metadata": extra}, previous=name)
            assert event.id in [hit.event_id for hit in found]
            assert memory.context(text).text.encode() and memory.graph()
            assert all(one.text.encode() for one in memory.events())
            assert memory.get(name) is None
        store.export(tmp_path / "export", all_scopes=True)
        with Memory(tmp_path / "copy", embedder=None, extract="rules") as copy:
            copy.restore(tmp_path / "export")
            assert copy.scopes() == sorted(odds)
            assert copy.verify() == store.verify()
        for odd in odds:
            assert store.scoped(odd).forget_session(f"a{odd}b") == 1
            assert store.scoped(odd).forget_document(f"a{odd}b") == 1
        assert store.verify().ok


def test_the_real_encoder_takes_strange_characters(real_memory):
    real_memory.add_messages(turns("\0", "walnuts \ud800 \0 👩🏽‍🚀", "\ufeff"))
    real_memory.flush()

    assert real_memory.stats().vectors == 3
    assert "walnuts" in real_memory.recall("nuts \ud800\0")[0].text


@pytest.mark.parametrize(
    ("location", "options", "message"),
    [
        ("", {}, "location must be"),
        (":memory:", {}, "always on disk"),
        ("mysql://ana:hunter2@localhost/db", {}, "no mysql:// store"),
        ("postgresql:/ana:hunter2@localhost/db", {}, "both slashes"),
        ("store", {"embedder": "minilm"}, "embedder must have"),
        ("store", {"encode": "some"}, "encode must be"),
        ("store", {"distiller": "gpt"}, "distiller must be"),
        ("store", {"redact": "EMP"}, "redact must be"),
        ("store", {"chroma_url": "localhost:8000"}, "chroma_url must look like"),
        ("store", {"chroma_url": "http://ana:hunter2@localhost"}, "password"),
    ],
)
def test_a_bad_setting_is_named(tmp_path, monkeypatch, location, options, message):
    monkeypatch.chdir(tmp_path)

    with pytest.raises(InvalidArgumentError, match=message) as refusal:
        Memory(location, **{"embedder": None, **options})
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize("call", ["add", "recall", "forget", "rebuild", "compact", "verify"])
def test_a_closed_memory_says_so_and_holds_nothing(folder, embedder, call):
    memory = Memory(folder, embedder=embedder)
    memory.close()

    with pytest.raises(StoreError, match="is closed"):
        getattr(memory, call)(*(["text"] if call in ("add", "recall", "forget") else []))
    with Memory(folder, embedder=None, extract="rules") as reopened:
        reopened.compact()
