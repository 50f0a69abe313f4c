"""No call crosses a scope, files are private, and secrets never reach the log."""

import itertools
import json
import os
import re

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from everwhen import Memory
from tests.guarantees.inspection import files_holding
from tests.guarantees.processes import posix_only

ALIKE = [
    "jo",
    "Jo",
    "jo ",
    "jo\0",
    "jo%",
    "jo_",
    "j\u00f6",
    "jo\u0308",
    "\ud800",
    "?",
    "../jo",
    "*",
]
NAMES = st.lists(st.sampled_from(ALIKE) | st.text(min_size=1), min_size=3, max_size=3, unique=True)
# Every scope uses the same sessions, keys, sources, subjects and words.
WRITES = {
    "add": lambda m, text: m.add(f"I live in {text}", session="s", key="k"),
    "document": lambda m, text: m.add_document(f"Plan {text} INV-7", source="plan.md"),
    "fact": lambda m, text: m.set_fact("user", "plan", text, pinned=True),
    "item": lambda m, text: m.add_item("k", {"plan": text}, session="s", text=f"plan {text}"),
}
ERASURES = {
    "session": lambda m: m.forget_session("s"),
    "source": lambda m: m.forget_document("plan.md"),
    "citation": lambda m: m.forget("plan.md:1-1"),
    "scope": lambda m: m.forget_scope(),
}
STEPS = st.lists(
    st.tuples(st.integers(0, 2), st.sampled_from([*WRITES, *WRITES, *ERASURES])), max_size=12
)
stores = itertools.count()


def everything_seen(memory, export):
    memory.export(export)
    question = "where do I live, and what is the plan for INV-7?"
    seen = [memory.recall(question), memory.recall(question, where={"kind": "item"})]
    seen += [memory.context(question), memory.context(), memory.facts(), memory.history()]
    seen += [memory.events(), memory.events(session="s", key="k"), memory.get("plan.md:1-1")]
    return repr([seen, list(memory.graph().nodes(data=True)), export.read_bytes()])


@settings(max_examples=20)
@given(NAMES, STEPS)
@example(
    ALIKE[:3], [*itertools.product(range(3), WRITES), *zip((0, 0, 1, 2), ERASURES, strict=True)]
)
def test_no_call_citation_or_id_crosses_a_scope(tmp_path, embedder, names, steps):
    with Memory(tmp_path / str(next(stores)), embedder=embedder) as store:
        scopes = [store.scoped(name) for name in names]
        for number, (owner, action) in enumerate(steps):
            others = [scope for scope in scopes if scope is not scopes[owner]]
            before = [scope.events() for scope in others]
            if action in ERASURES:
                ERASURES[action](scopes[owner])
            else:
                event = WRITES[action](scopes[owner], f"Owner{'abc'[owner]}town{number}")
                for scope, reference in itertools.product(others, (event.id, event.citation)):
                    assert (scope.get(reference), scope.forget(reference)) == (None, 0)
            assert [scope.events() for scope in others] == before
        store.flush()

        for letter, scope in zip("abc", scopes, strict=True):
            owners = set(
                re.findall("(?i)owner(.)town", everything_seen(scope, tmp_path / "export"))
            )
            assert owners == ({letter} if scope.events() else set())


@posix_only
@pytest.mark.parametrize("folder_exists", [False, True])
@pytest.mark.usefixtures("every_scope_in_chroma")
def test_no_other_user_can_read_a_stores_files_or_its_export(folder, embedder, folder_exists):
    before = os.umask(0)
    try:
        if folder_exists:
            folder.mkdir()
        with Memory(folder, embedder=embedder) as memory:
            memory.add("in confidence")
            memory.flush()
            memory.export(folder / "backup.jsonl")
            paths = [*folder.rglob("*"), *([] if folder_exists else [folder])]
            exposed = [path.name for path in paths if path.stat().st_mode & 0o077]
    finally:
        os.umask(before)

    assert {"log.db", "log.db-wal", "chroma.sqlite3"} <= {path.name for path in paths}
    assert exposed == []


def test_a_secret_reaches_no_file_from_any_argument(folder, embedder):
    secret = "Zq8" * 12
    token, url = f"ghp_{secret}", f"https://ana:{secret}@example.com/plan"
    calls = [
        {"id": "1", "function": {"name": "push", "arguments": json.dumps({"to": [{"a": token}]})}},
        {"id": "2", "function": {"name": "push", "arguments": f'{{"cut short": "{token}'}},
        {"id": "3", "name": "login", "args": {"password": secret}},
    ]
    with Memory(folder, embedder=embedder) as memory:
        memory.add(f"use {token}", speaker=token, metadata={"deep": [{"url": url}], token: 1})
        memory.add_messages([{"role": "assistant", "tool_calls": calls}])
        memory.add_messages([{"role": "tool", "content": [{"type": "text", "text": token}]}])
        memory.add_document(f"key {token}", source=url, metadata={"api_key": secret})
        memory.set_fact(token, "uses", url)
        memory.set_fact("database", "password", secret)
        memory.flush()

        assert len(memory.events()) == 6
        assert memory.forget_document(url) == 1
        memory.add_document(f"key {token}", source=url, metadata={"api_key": secret})
    assert files_holding(folder, secret) == []
    assert secret not in str(embedder.seen)


def test_redaction_can_be_extended_or_switched_off(folder):
    text = "badge EMP-4471, token ghp_" + "Zq8" * 12
    with Memory(folder, embedder=None, extract="rules", redact=[r"EMP-\d+"]) as memory:
        assert not re.search("4471|Zq8", repr(memory.add(text, metadata={"said": text})))
    with Memory(folder, embedder=None, extract="rules", redact=False) as memory:
        assert memory.add(text).text == text
