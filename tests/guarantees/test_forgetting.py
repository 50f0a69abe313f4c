"""What is forgotten is gone from every result, in every process, and from every file.

The store is open in another process wherever its files are read, as they would be by a backup.
"""

import random
import re
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from everwhen import LocalEmbedder, Memory
from everwhen.index.embedding.encoding import vector_bytes
from everwhen.log import derived
from tests.doubles import WordEmbedder
from tests.guarantees.inspection import encoded, files_holding, in_chroma, sql, texts, turns
from tests.guarantees.processes import PATIENCE, Child, elsewhere

SECRET = "I live in Zanzibarra, and my case is QXZ-7731"


@pytest.mark.parametrize("call", ["forget", "forget_session", "forget_document", "forget_scope"])
@pytest.mark.usefixtures("every_scope_in_chroma")
def test_every_kind_of_forgetting_reaches_every_process_and_file(folder, embedder, call):
    options = {"embedder": embedder, "scope": "quillon@example.com"}
    with elsewhere(folder, **options) as one, elsewhere(folder, **options) as other:
        one.add("an ordinary day")
        extras = {"metadata": {"note": "quorblat"}}
        if call == "forget_document":
            event = one.add_document(SECRET, source="xylograph.md", **extras)
        else:
            event = one.add(
                SECRET, speaker="Yevgrafa", session="xylograph", key="wombatk", **extras
            )
        one.flush()
        assert other.recall("Zanzibarra") and files_holding(folder, "Zanzibarra")

        named = {"forget": [event.id], "forget_scope": []}.get(
            call, [event.source or event.session]
        )
        assert getattr(one, call)(*named) == (2 if call == "forget_scope" else 1)

        words = ["Zanzibarra", "zanzibarra", "QXZ-7731", "quorblat", "xylograph", "Yevgrafa"]
        for word in [*words, "wombatk", *(["quillon"] if call == "forget_scope" else [])]:
            assert files_holding(folder, word) == [], word
        assert event.seq not in encoded(folder)
        for memory in (one, other):
            results = [memory.recall("Zanzibarra QXZ-7731"), memory.history(), memory.events()]
            results += [memory.context(), memory.graph().nodes, memory.get(event.id)]
            assert not re.search("zanzibarra|QXZ", repr(results) + str(list(results[4])), re.I)
            assert memory.verify().ok


def churn(pipe, folder, seed):
    """Add and forget at random, with rows of every size, so that pages fill, split and empty."""
    chance, live = random.Random(seed), {}
    with Memory(folder, embedder=None, extract="rules") as memory:
        for round_ in range(12):
            for number in range(round_ * 100, round_ * 100 + 100, 10):
                scope = memory.scoped(f"scope mark{chance.randrange(6)}z")
                sizes = {n: chance.choice([1, 1, 5, 30, 90, 700]) for n in range(10)}
                batch = turns(*(f"mark{100 + number + n}z " * size for n, size in sizes.items()))
                live |= {e.id: (scope, e.text.split()[0]) for e in scope.add_messages(batch)}
            for event_id in chance.sample(sorted(live), 25):
                live.pop(event_id)[0].forget(event_id)
            if round_ % 4 == 2:
                (scope := memory.scoped(chance.choice(memory.scopes()))).forget_scope()
                live = {id_: pair for id_, pair in live.items() if pair[0].scope != scope.scope}
            if round_ == 5:
                memory.compact()
            pipe.send({mark for _, mark in live.values()} | {s.split()[1] for s in memory.scopes()})
            pipe.recv()


def test_no_stale_copy_survives_in_any_page_after_many_forgets(folder):
    with Child(churn, folder, 1) as child:
        for _ in range(12):
            live = child.receive()
            stored = b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())
            assert {mark.decode() for mark in re.findall(rb"mark\d+z", stored)} == live
            child.pipe.send("go on")


def test_a_saved_segment_is_destroyed_with_any_of_its_events(folder, monkeypatch):
    monkeypatch.setattr(derived, "BLOCK", 8)
    with Memory(folder, embedder=None, extract="rules") as memory:
        event, *_ = memory.add_messages(turns(SECRET, *(f"filler {n}" for n in range(20))))
        memory.recall("filler")
    segments = sql(folder, "SELECT body FROM segments WHERE block = 0")
    # They are compressed, so their text can't be sought.
    stretches = [segment.lstrip(b"\0")[12:60] for (segment,) in segments]
    assert stretches and all(files_holding(folder, one) for one in stretches)

    with Memory(folder, embedder=None, extract="rules") as memory:
        memory.forget(event.id)
        assert memory.recall("Zanzibarra") == []

    assert not any(files_holding(folder, one) for one in stretches)


def test_the_local_embedders_cache_forgets_too(folder, tmp_path, model):
    cache = tmp_path / "cache"
    with Memory(folder, embedder=LocalEmbedder(cache_dir=cache)) as memory:
        event, _ = memory.add_messages(turns(SECRET, "an ordinary day"))
        memory.flush()
        bodies = sql(folder, "SELECT seq, body FROM encodings")
        assert all(files_holding(cache, vector_bytes(body)[:48]) for _, body in bodies)

        memory.forget(event.id)

    for seq, body in bodies:
        assert bool(files_holding(cache, vector_bytes(body)[:48])) == (seq != event.seq)


@pytest.mark.usefixtures("every_scope_in_chroma")
def test_a_text_that_is_forgotten_while_it_is_being_encoded_leaves_no_vector(folder):
    entered, forgotten = threading.Event(), threading.Event()

    def slow(texts):
        if SECRET in texts:
            entered.set()
            forgotten.wait(PATIENCE)
        return WordEmbedder().embed(texts)

    with Memory(folder, embedder=slow) as memory:
        event = memory.add(SECRET)
        assert entered.wait(PATIENCE)
        memory.forget(event.id)
        forgotten.set()
        memory.flush()

    assert encoded(folder) == in_chroma(folder) == []


def test_forgetting_waits_for_a_long_reader_and_writers_go_on_meanwhile(memory, folder):
    event = memory.add(SECRET)
    with closing(sqlite3.connect(folder / "log.db")) as reader, ThreadPoolExecutor(1) as pool:
        reader.execute("BEGIN")
        reader.execute("SELECT COUNT(*) FROM events").fetchall()
        forgetting = pool.submit(memory.forget, event.id)
        while memory.get(event.id):
            pass
        added = [memory.add(f"meanwhile {number}") for number in range(3)]
        assert not forgetting.done()
        reader.rollback()

    assert forgetting.result() == 1
    assert texts(memory.events()) == texts(added)
