"""A forgotten vector leaves Chroma's files with no call to compact()."""

import pytest

from everwhen import Memory
from everwhen.index.embedding.encoding import vector_bytes, vector_of
from everwhen.index.jobs import chroma_job, worker
from everwhen.index.vectors import chroma
from tests.doubles import WordEmbedder
from tests.guarantees.clock import move_to
from tests.guarantees.inspection import (
    BY_MEANING,
    encoded,
    found_in_files,
    in_chroma,
    sql,
    texts,
    turns,
)
from tests.guarantees.processes import Child, elsewhere, posix_only, run_script, wait_until

pytestmark = pytest.mark.usefixtures("every_scope_in_chroma")

CAR = "the car is parked outside"
# Four words give four halves, a vector whose bytes no normalising changes.
SECRET = "rare private remark indeed"
OPTIONS = {"embedder": WordEmbedder(), "extract": "rules", "scope": "ana", "weights": BY_MEANING}


def fill(folder, more=0, **secrets_options):
    """Ana's secret and her car, beside Ben's lunch. Return the secret's id."""
    with Memory(folder, **OPTIONS) as ana:
        secret = ana.add(SECRET, **secrets_options)
        ana.add_messages(turns(CAR, *(f"entry {number:03}" for number in range(more))))
        ana.scoped("ben").add_messages(turns("lunch was soup", "and then some pie"))
        ana.flush()
    return secret.id


def traces(folder):
    """The bytes of the secret's vector, as the log and as Chroma keep them."""
    [(body,)] = sql(folder, "SELECT body FROM encodings WHERE scope = 1 AND seq = 1")
    floats = vector_of(body).tobytes()
    assert found_in_files(folder / "chroma", floats)
    return [vector_bytes(body), floats]


def collections(folder):
    """The ids of the scopes that have been copied to Chroma."""
    found = sql(folder, "SELECT scope FROM progress WHERE projection LIKE 'collection %'")
    return sorted(scope for (scope,) in found)


@pytest.mark.parametrize("graph_is_saved", [False, True])
@pytest.mark.parametrize("way", ["forget", "forget_scope", "expiry"])
def test_it_is_gone_when_flush_returns(folder, monkeypatch, way, graph_is_saved):
    # No fewer than a new graph has room for, or Chroma would save the rest uninitialised.
    monkeypatch.setitem(chroma.HNSW, "sync_threshold", 100)
    secret = fill(folder, more=110 if graph_is_saved else 0, expires="2100-01-01")
    assert any(folder.glob("chroma/*/index_metadata.pickle")) == graph_is_saved
    sought = traces(folder)

    with Memory(folder, **OPTIONS) as ana:
        if way == "expiry":
            move_to(monkeypatch, "2100-01-01")
        elif way == "forget":
            ana.forget(secret)
        else:
            ana.forget_scope()
        ana.flush()

        assert found_in_files(folder, *sought) == []
    assert in_chroma(folder) == encoded(folder)


def test_it_goes_unasked_and_the_refill_waits_until_forgetting_has_ended(folder, monkeypatch):
    monkeypatch.setattr(worker, "_POLL_SECONDS", 0.05)
    monkeypatch.setattr(chroma_job, "_QUIET_SECONDS", 86_400)
    secret = fill(folder)
    sought = traces(folder)

    with Memory(folder, **OPTIONS) as ana:
        ana.forget(secret)
        wait_until(lambda: collections(folder) == [2])
        assert found_in_files(folder, *sought) == []

        ana.forget(ana.add("another passing remark").id)
        ana.scoped("cleo").add("a newcomer")
        wait_until(lambda: 3 in collections(folder))
        assert collections(folder) == [2, 3]
        assert texts(ana.recall("automobile")) == [CAR]

        move_to(monkeypatch, "2100-01-01")
        wait_until(lambda: 1 in collections(folder))
    assert in_chroma(folder) == [1, 1, 2, 2]


def forget_and_stay(pipe, folder, secret):
    worker._POLL_SECONDS = 3600
    pipe.send(Memory(folder, **OPTIONS).forget(secret))
    pipe.recv()


def test_the_next_process_finishes_for_one_that_died_even_with_no_embedder(folder):
    secret = fill(folder)
    sought = traces(folder)
    with Child(forget_and_stay, folder, secret) as child:
        assert child.receive() == 1
    assert found_in_files(folder, *sought)

    with Memory(folder, embedder=None, extract="rules") as memory:
        memory.flush()

    assert found_in_files(folder, *sought) == []
    assert in_chroma(folder) == [1, 2]


def test_a_script_that_forgets_and_closes_leaves_none(folder):
    secret = fill(folder)
    sought = traces(folder)

    with Memory(folder, scope="ana", embedder=None, extract="rules") as ana:
        ana.forget(secret)

    assert found_in_files(folder, *sought) == []


def test_a_process_that_does_not_own_chroma_waits_for_the_owner(folder):
    secret = fill(folder)
    sought = traces(folder)

    with elsewhere(folder, **OPTIONS) as owner:
        owner.flush()
        with Memory(folder, **OPTIONS) as ana:
            ana.forget(secret)
            ana.flush()

            assert found_in_files(folder, *sought) == []


@posix_only
def test_a_forked_child_that_cannot_run_chroma_still_clears_it(folder):
    secret = fill(folder)
    sought = traces(folder)
    script = """
import os, sys, warnings
from everwhen import Memory
from tests.doubles import WordEmbedder

warnings.filterwarnings("ignore", ".*fork", DeprecationWarning)
with Memory(sys.argv[1], embedder=WordEmbedder(), extract="rules") as memory:
    memory.add("so that this process has run Chroma")
    memory.flush()
if not (pid := os.fork()):
    ana = Memory(sys.argv[1], scope="ana", embedder=WordEmbedder(), extract="rules")
    ana.forget(sys.argv[2])
    ana.flush()
    os._exit(0)
assert os.waitpid(pid, 0)[1] == 0
"""
    run_script(script, folder, secret)

    assert found_in_files(folder, *sought) == []


def test_erasing_what_has_no_vector_costs_no_collection(folder):
    fill(folder)

    with Memory(folder, **OPTIONS) as ana:
        ana.forget(ana.add_item("cart", {"cot": 1}).id)

    assert in_chroma(folder) == [1, 1, 2, 2]
