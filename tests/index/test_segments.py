"""A scope read from saved segments answers exactly as one that was analysed event by event."""

import pytest

from everwhen import Memory
from everwhen.index.scope import loading, word_index
from everwhen.log import derived

QUESTIONS = ["Where do I live?", "status of INV-1007", "the harbour in March", "北京", "lantren"]


def answers(memory):
    hits = [memory.recall(question, k=50, now="2025-06-01") for question in QUESTIONS]
    return hits, memory.history()


@pytest.mark.parametrize("large", [1, 10**9])
def test_a_reopened_scope_is_the_same_and_reads_only_its_last_block(folder, monkeypatch, large):
    monkeypatch.setattr(derived, "BLOCK", 8)
    monkeypatch.setattr(word_index, "_LARGE", large)
    with Memory(folder, embedder=None, extract="rules") as memory:
        for n in range(7):
            at = f"2025-0{n % 5 + 1}-10"
            memory.add(f"I moved to City{n} last week", at=at, key=f"k{n % 5}", session="s")
            memory.add(f"INV-100{n + 3} 北京 harbour", speaker="Ana", metadata={"n": n}, at=at)
            memory.add_document(f"# Lantern {n}\n\nharbour lantern", source=f"{n % 3}.md", at=at)
            memory.set_fact(f"INV-100{n + 3}", "status", "paid", valid_from=at)
            stepwise = answers(memory)
        memory.flush()
    analysed, analyse = [], loading.analyse
    monkeypatch.setattr(loading, "analyse", lambda run: analysed.extend(run) or analyse(run))

    with Memory(folder, embedder=None, extract="rules") as memory:
        assert answers(memory) == stepwise

    assert all(stepwise[0])
    assert len(analysed) == 28 % 8
