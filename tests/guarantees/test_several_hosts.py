"""Workers share a PostgreSQL log and a Chroma server, and outlive a restart of either."""

import itertools
import shutil
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import pytest

from everwhen import Memory, StoreError
from everwhen.index.vectors import chroma_server
from everwhen.recall.rank import candidates
from tests.doubles import WordEmbedder
from tests.guarantees.inspection import BY_MEANING, encoded, in_chroma, sql, texts, turns
from tests.guarantees.processes import PATIENCE, elsewhere, start_together, together, wait_until
from tests.guarantees.servers import free_port

pytestmark = pytest.mark.usefixtures("every_scope_in_chroma")

CAR = "the car is parked outside"
SLOW = {"at": "2025-01-01T00:00:00+00:00", "role": "user", "text": "entry slow"}
WAITING = "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND wait_event = ?"


def test_a_slow_commit_holds_up_only_its_own_scope_and_no_reader_misses_it(postgres, embedder):
    with (
        Memory(postgres, embedder=embedder) as memory,
        Memory(postgres, embedder=None, extract="rules", scope="ana") as other_worker,
        ThreadPoolExecutor(1) as pool,
    ):
        ana, ben = memory.scoped("ana"), memory.scoped("ben")
        ana.add("entry first")
        with memory._store.log.write("ana") as slow:
            slow.append("message", SLOW)
            later = pool.submit(other_worker.add, "entry later")
            wait_until(lambda: sql(postgres, WAITING, "advisory"))

            assert ben.add("entry elsewhere") and ben.recall("entry")
            assert texts(ana.recall("entry")) == ["entry first"]
        assert later.result().seq == 3
        memory.flush()

        assert set(texts(ana.recall("entry"))) == {"entry first", "entry slow", "entry later"}
        assert ana.stats().vectors == 3


def help_encode(pipe, url, chroma_url):
    embedder = WordEmbedder()
    start_together(pipe)
    with Memory(url, embedder=embedder, chroma_url=chroma_url) as memory:
        memory.flush()
    return [text for text in embedder.seen if text.startswith("entry")]


@pytest.mark.parametrize("pooled", [False, True], ids=["direct", "through PgBouncer"])
def test_workers_share_encoding_instead_of_repeating_it(postgres, chroma_url, pgbouncer, pooled):
    url = pgbouncer(default_pool_size=2) if pooled else postgres
    written = [f"entry {number}" for number in range(900)]
    with Memory(postgres, embedder=None, extract="rules") as memory:
        for scope in range(6):
            memory.scoped(str(scope)).add_messages(turns(*written[scope::6]))

    shares = together(help_encode, [(url, chroma_url)] * 3)

    assert sorted(itertools.chain(*shares)) == sorted(written)
    assert in_chroma(postgres, chroma_url) == encoded(postgres)


def test_an_erasure_and_a_compaction_reach_every_worker(postgres, chroma_url, embedder):
    options = {"embedder": embedder, "chroma_url": chroma_url}
    with Memory(postgres, **options) as here, elsewhere(postgres, **options) as there:
        event, _ = here.add_messages(turns("I live in Zanzibarra", CAR))
        there.flush()
        assert there.facts() and there.recall("Zanzibarra")

        here.forget(event.id)

        assert there.facts() == [] and texts(there.recall("Zanzibarra")) in ([], [CAR])
        there.flush()
        assert in_chroma(postgres, chroma_url) == [2]
        here.compact()
        there.add("lunch was soup")
        there.flush()
        assert in_chroma(postgres, chroma_url) == [2, 4]


def test_after_compact_postgresqls_table_files_and_statistics_hold_no_forgotten_text(postgres):
    def copies():
        sql(postgres, "CHECKPOINT")
        files = sql(postgres, "SELECT pg_read_binary_file(pg_relation_filepath('events'))")
        samples = sql(postgres, "SELECT histogram_bounds::text FROM pg_stats")
        return files[0][0].count(b"Zanzibarra") + str(samples).count(b"Zanzibarra".hex())

    with Memory(postgres, embedder=None, extract="rules") as memory:
        memory.add_messages(turns("Zanzibarra one", "Zanzibarra two"), session="s")
        sql(postgres, "ANALYZE events")
        assert copies()

        memory.forget_session("s")
        wait_until(lambda: memory.compact() or not copies())


@contextmanager
def under_load(memory):
    """Three threads write and recall. Yields the ids that were acknowledged."""
    acknowledged, done = [], threading.Event()

    def load():
        while not done.wait(0.03):
            with suppress(StoreError):
                acknowledged.append(memory.add("entry").id)
                memory.recall("entry")

    with ThreadPoolExecutor(3) as pool:
        running = [pool.submit(load) for _ in range(3)]
        try:
            yield acknowledged
        finally:
            done.set()
        for one in running:
            one.result(PATIENCE)


def goes_on(acknowledged):
    before = len(acknowledged)
    wait_until(lambda: len(acknowledged) > before + 15)


def test_a_crash_of_postgresql_under_load_loses_no_acknowledged_write(own_postgres, chroma_url):
    url = own_postgres.url
    sql(url, "ALTER ROLE postgres SET synchronous_commit = off")  # everwhen must overrule this.
    with Memory(url, embedder=WordEmbedder(), chroma_url=chroma_url) as memory:
        with under_load(memory) as acknowledged:
            goes_on(acknowledged)
            own_postgres.crash()
            own_postgres.start()
            goes_on(acknowledged)
        memory.flush()

        stored = [event.id for event in memory.events()]
        assert set(acknowledged) <= set(stored)
        assert memory.verify().ok
    assert in_chroma(url, chroma_url) == encoded(url) == list(range(1, len(stored) + 1))


def test_recall_goes_on_without_chroma_which_then_catches_up(postgres, own_chroma, monkeypatch):
    monkeypatch.setattr(candidates, "EXACT_SCAN", 0)
    options = {"chroma_url": own_chroma.url, "weights": BY_MEANING}
    with Memory(postgres, embedder=WordEmbedder(), **options) as memory:
        memory.add(CAR)
        for loses_its_data in (False, True):
            with under_load(memory.scoped("busy")) as acknowledged:
                goes_on(acknowledged)
                memory.flush()
                own_chroma.crash()
                goes_on(acknowledged)
                memory.flush()
                assert CAR in texts(memory.recall("automobile"))
                if loses_its_data:
                    shutil.rmtree(own_chroma.folder)
                own_chroma.start()
            memory.recall("automobile")  # A quiet scope's loss is noticed when it is searched.
            memory.flush()

            assert in_chroma(postgres, own_chroma.url) == encoded(postgres)
            assert CAR in texts(memory.recall("automobile"))


def test_a_chroma_server_that_never_answers_hangs_nothing(folder, embedder, monkeypatch, caplog):
    monkeypatch.setattr(chroma_server, "_QUERY_SECONDS", 0.1)
    with socket.create_server(("127.0.0.1", 0)) as mute:
        url = f"http://127.0.0.1:{mute.getsockname()[1]}"
        with Memory(folder, embedder=embedder, chroma_url=url) as memory:
            memory.add(CAR)
            memory.flush()

            assert texts(memory.recall("automobile")) == [CAR]
    assert "goes on without Chroma" in caplog.text


def test_an_unreachable_postgresql_is_named_without_its_password():
    pytest.importorskip("psycopg")
    with pytest.raises(StoreError, match=r"postgresql://127\.0\.0\.1:\d+/app failed") as failure:
        Memory(
            f"postgresql://ana:hunter2@127.0.0.1:{free_port()}/app", embedder=None, extract="rules"
        )

    assert "hunter2" not in str(failure.value)


def test_export_and_import_move_a_folder_store_there(memory, postgres, chroma_url, tmp_path):
    memory.scoped("ana").add(CAR, at="2024-01-01")
    memory.forget(memory.add("a passing remark").id)
    memory.export(tmp_path / "move.jsonl", all_scopes=True)

    with Memory(postgres, embedder=WordEmbedder(), chroma_url=chroma_url) as moved:
        moved.import_files(tmp_path / "move.jsonl")
        moved.flush()

        assert moved.verify() == memory.verify()
        assert moved.scoped("ana").events() == memory.scoped("ana").events()
        assert texts(moved.scoped("ana").recall("automobile")) == [CAR]
    assert in_chroma(postgres, chroma_url) == [1]
