"""Loading a scope links nothing, and a change links only its own matter again."""

import pytest

from everwhen import Memory
from everwhen.knowledge import account
from everwhen.log import derived
from tests.guarantees.inspection import sql
from tests.recall.chats import day, values

TOWNS, FIRMS = ["Oslo", "Leeds", "Porto"], ["Norvik", "Talos", "Kestrel"]


@pytest.fixture
def linked(folder, monkeypatch):
    """A saved store, and the predicates that are linked from here on."""
    monkeypatch.setattr(derived, "BLOCK", 32)
    with Memory(folder, embedder=None) as memory:
        for n in range(18):
            memory.add(f"I live in {TOWNS[n % 3]}", at=day(n), key=f"home {n}")
            memory.add(f"I work at {FIRMS[n % 3]}", at=day(n), session="work")
        memory.flush()
    seen, link = [], account.link_facts
    monkeypatch.setattr(account, "link_facts", lambda s: seen.append(s[0].predicate) or link(s))
    return seen


def test_a_reopened_scope_links_nothing(folder, linked):
    with Memory(folder, embedder=None) as memory:
        assert values(memory.facts()) == ["Porto", "Kestrel"]

    assert linked == []


@pytest.mark.parametrize(
    "change",
    [
        lambda memory: memory.forget(memory.facts("user", "lives_in")[0].event_id),
        lambda memory: memory.retract(memory.facts("user", "lives_in")[0].id),
        lambda memory: memory.add("I live in Leeds", at=day(17), key="home 17"),
        lambda memory: memory.add("I live in Leeds", at=day(-1)) and memory.add("I live in Leeds"),
    ],
    ids=["forget", "retract", "edit", "late"],
)
def test_a_change_links_only_its_own_matter_here_and_in_the_next_process(folder, linked, change):
    for act in (change, lambda _: None):
        with Memory(folder, embedder=None) as memory:
            act(memory)
            assert values(memory.facts("user", "lives_in")) == ["Leeds"]

    assert set(linked) == {"lives_in"}


def test_nothing_of_the_links_outlasts_the_scope(folder, linked):
    assert sql(folder, "SELECT 1 FROM links WHERE body IS NOT NULL")
    with Memory(folder, embedder=None) as memory:
        memory.forget_scope()

    assert sql(folder, "SELECT 1 FROM links WHERE body IS NOT NULL") == []
