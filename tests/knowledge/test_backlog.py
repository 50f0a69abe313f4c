"""A short backlog is waited for, and behind a long one nothing passes for current."""

import pytest

from everwhen import Memory
from everwhen.index.jobs import runner, worker
from tests.citations import anonymous
from tests.recall.chats import day, talk


@pytest.fixture
def unaided(folder, model, monkeypatch):
    """A memory whose background jobs never run."""
    monkeypatch.setattr(worker.Worker, "_run", lambda self: None)
    with Memory(folder, embedder=model) as memory:
        yield memory


def chatter(memory, last):
    texts = [*(f"What is {n} squared?" for n in range(150)), last]
    memory.add_messages({"role": "user", "content": text, "at": day(9)} for text in texts)


def test_a_context_right_after_many_messages_has_read_them_all(unaided):
    chatter(unaided, "Always answer in metric")

    context = unaided.context()

    assert ("metric" in context.text, context.partial) == (True, False)


def test_a_long_document_does_not_hold_up_a_message_behind_it(unaided):
    unaided.add_document("Ask first. " * 20_000, source="rules.md")
    unaided.add("Always answer in metric")

    assert "metric" in unaided.context().text


def test_behind_a_long_backlog_all_that_it_may_have_changed_is_doubted(unaided, monkeypatch):
    talk(unaided, day(0), "I live in Oslo")
    unaided.set_fact("user", "plan_tier", "gold", valid_from=day(0), pinned=True)
    monkeypatch.setattr(runner, "_SECONDS_OF_EVENTS", 100)
    chatter(unaided, "I moved to Lisbon")

    context = unaided.context()

    assert context.partial and "partial" in context.text
    assert "Oslo (2025-03) # (may have changed)" in anonymous(context.text)
    assert {one.value: one.status for one in unaided.facts()} == {
        "Oslo": "doubted",
        "gold": "current",
    }

    unaided.flush()
    assert ("Lisbon" in unaided.context().text, unaided.context().partial) == (True, False)
