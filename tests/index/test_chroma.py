"""Chroma holds the vectors and no text, serves large scopes, and heals from the log."""

import random
import shutil

import numpy as np
import pytest

from everwhen import Memory
from everwhen.index.jobs.chroma_job import ChromaJob
from everwhen.index.vectors import chroma
from everwhen.recall.rank import candidates
from tests.doubles import WordEmbedder
from tests.guarantees.inspection import (
    BY_MEANING,
    chroma_client,
    encoded,
    files_holding,
    in_chroma,
    texts,
    turns,
)
from tests.guarantees.processes import Child, run_script

pytestmark = pytest.mark.usefixtures("every_scope_in_chroma")

CAR = "the car is parked outside"


def opened(folder):
    return Memory(folder, embedder=WordEmbedder(dimensions=256), weights=BY_MEANING)


def fill(folder):
    with opened(folder) as memory:
        for session, text in enumerate([CAR, "lunch was soup"]):
            memory.add(text, session=str(session))
        # So few that Chroma links each to all the others, and its search is exact.
        memory.add_messages(turns(*(f"entry {number:03}" for number in range(14))))
        memory.flush()


@pytest.fixture
def answers(monkeypatch):
    """Makes every scope large, and lists the ids that Chroma gave for each recall."""
    given, nearest = [], ChromaJob.nearest

    def noting(*arguments):
        ids, through = nearest(*arguments)
        given.append(ids)
        return ids, through

    monkeypatch.setattr(candidates, "EXACT_SCAN", 0)
    monkeypatch.setattr(ChromaJob, "nearest", noting)
    return given


def test_chroma_holds_every_vector_and_no_text_or_name(folder, embedder):
    with Memory(folder, embedder=embedder, scope="quillon") as memory:
        memory.add("zanzibarra", session="xylograph", metadata={"note": "quorblat"})
        memory.flush()

    with chroma_client(folder) as client:
        [collection] = client.list_collections()
        held = collection.get(include=["embeddings", "documents", "metadatas"])
    assert held["embeddings"].tolist() == embedder.embed(["zanzibarra"])
    assert (held["documents"], held["metadatas"]) == ([None], [None])
    for word in ("zanzibarra", "quillon", "xylograph", "quorblat"):
        assert files_holding(folder / "chroma", word) == []


def test_a_large_scope_is_scanned_until_chroma_is_loaded_and_then_served_by_it(folder, answers):
    fill(folder)
    with opened(folder) as memory:
        assert CAR in texts(memory.recall("automobile"))
        memory.flush()
        assert CAR in texts(memory.recall("automobile"))

    assert answers[0] == [] and "1.0" in answers[1][:10]


def test_a_process_that_does_not_own_chroma_finds_the_same(folder, answers):
    fill(folder)
    with opened(folder) as owner, opened(folder) as other:
        for memory in (owner, other):
            memory.recall("automobile")
            memory.flush()

        assert all(CAR in texts(memory.recall("automobile")) for memory in (owner, other))
    assert answers[-2] and not answers[-1]


def test_a_text_that_is_said_very_often_hides_no_other_from_chroma(folder, answers):
    chance = np.random.default_rng(0)
    vectors = {f"topic {number}": 1 + 2 * chance.normal(size=64) for number in range(400)}
    usual = np.ones(64)  # Small talk is near to everything.
    said = [text for topic in vectors for text in (topic, "thanks")]
    with Memory(folder, embedder=lambda all_: [vectors.get(one, usual) for one in all_]) as memory:
        events = memory.add_messages(turns(*said))[:200:4]
        memory.flush()
        for event in events:
            memory.recall(event.text)

    assert sum(f"{one.seq}.0" in ids for one, ids in zip(events, answers, strict=True)) >= 48


def test_more_scopes_than_can_be_open_at_once_are_all_indexed(folder, embedder, monkeypatch):
    monkeypatch.setattr(chroma, "_MOST_OPEN", 2)
    with Memory(folder, embedder=embedder) as memory:
        for text in ("first", "second"):
            for scope in "abc":
                memory.scoped(scope).add(text)
            memory.flush()

    assert in_chroma(folder) == [1, 1, 1, 2, 2, 2]


def overwrite(pattern, content):
    def damage(place):
        paths = list(place.glob(pattern))
        assert paths
        for path in paths:
            path.write_bytes(content(path.stat().st_size))

    return damage


DAMAGE = {
    "folder deleted": shutil.rmtree,
    "database deleted": lambda place: (place / "chroma.sqlite3").unlink(),
    "database emptied": overwrite("chroma.sqlite3", lambda size: b""),
    "database garbled": overwrite("chroma.sqlite3", random.Random(0).randbytes),
    "graph deleted": lambda place: shutil.rmtree(next(place.glob("*/header.bin")).parent),
    "graph garbled": overwrite("*/*.bin", random.Random(0).randbytes),
    "vectors zeroed": overwrite("*/data_level0.bin", bytes),
    "vectors cut short": overwrite("*/data_level0.bin", lambda size: b"x" * 100),
}


def recall_twice(pipe, folder):
    candidates.EXACT_SCAN = 0
    with opened(folder) as memory:
        found = [texts(memory.recall("automobile"))]
        memory.flush()
        return [*found, texts(memory.recall("automobile"))]


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_chroma_heals_from_the_log(folder, damage, monkeypatch):
    monkeypatch.setitem(chroma.HNSW, "sync_threshold", 10)  # So that the graph is on disk.
    fill(folder)
    DAMAGE[damage](folder / "chroma")

    with Child(recall_twice, folder) as child:  # Native code is given damaged files.
        before, after = child.receive()

    assert CAR in before and CAR in after
    assert in_chroma(folder) == encoded(folder)


def test_chroma_may_be_deleted_while_it_is_in_use(folder, embedder):
    with Memory(folder, embedder=embedder) as memory:
        memory.add("first")
        memory.flush()
        shutil.rmtree(folder / "chroma", ignore_errors=True)
        memory.add("second")
        memory.flush()

    assert in_chroma(folder) == [1, 2]


def test_a_script_that_ends_while_chroma_is_loading_costs_no_index(folder):
    fill(folder)
    script = """
import sys, time
from everwhen import Memory
from everwhen.index.jobs import worker
from tests.doubles import WordEmbedder

worker._POLL_SECONDS = 0.05
memory = Memory(sys.argv[1], embedder=WordEmbedder(dimensions=256))
memory.add("one more")
while "chromadb" not in sys.modules:  # It is listed from the moment that its import begins.
    time.sleep(0.001)
"""
    run_script(script, folder)

    assert in_chroma(folder)[:16] == encoded(folder)[:16]


def test_no_stray_memory_of_the_process_stays_in_chromas_files(folder, embedder):
    for _ in range(2):  # A small graph's files are written anew each time that it is loaded.
        with Memory(folder, embedder=embedder) as memory:
            for scope in "abc":
                memory.scoped(scope).add("zanzibarra " * 9000)
            memory.flush()

        unsaved = [*folder.glob("chroma/*/data_level0.bin"), *folder.glob("chroma/*/length.bin")]
        assert [any(path.read_bytes()) for path in unsaved] == [False] * 6


def test_a_graph_that_chroma_has_saved_is_loaded_as_it_is(folder, answers, monkeypatch):
    monkeypatch.setitem(chroma.HNSW, "sync_threshold", 10)
    fill(folder)
    [saved] = folder.glob("chroma/*/data_level0.bin")
    before = saved.read_bytes()

    with opened(folder) as memory:
        memory.recall("automobile")
        memory.flush()
        memory.recall("automobile")

    assert answers[-1][0] == "1.0" and saved.read_bytes() == before
