"""A store works through PgBouncer, and leaves the application's own sessions as they were."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from everwhen import Memory, StoreError
from tests.guarantees.inspection import sql, texts, turns
from tests.guarantees.processes import Child, wait_until

psycopg = pytest.importorskip("psycopg")

CAR = "the car is parked outside"
SESSION = """
SELECT (SELECT array_agg(name || '=' || setting ORDER BY name) FROM pg_settings),
       (SELECT count(*) FROM pg_prepared_statements),
       (SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid())
"""
LEASES = "SELECT value FROM meta WHERE name = 'lease encode 1'"


def as_the_application(url, statement):
    with psycopg.connect(url, autocommit=True) as db:
        return db.execute(statement).fetchall()


@pytest.mark.parametrize("mode", ["transaction", "session"])
def test_every_kind_of_call_works(pgbouncer, embedder, tmp_path, mode):
    with Memory(pgbouncer(pool_mode=mode), embedder=embedder) as memory:
        _, secret = memory.add_messages(turns(CAR, "I live in Zanzibarra"))
        memory.add_document("Parking is free on Sundays.", source="rules.md")
        memory.flush()
        assert [fact.value for fact in memory.facts()] == ["Zanzibarra"]

        memory.forget(secret.id)
        memory.compact()
        memory.rebuild()

        assert memory.recall("automobile")[0].text == CAR
        assert memory.facts() == []
        assert memory.verify().ok
        assert memory.export(tmp_path / "backup.jsonl") == 4


def test_one_server_connection_is_shared_with_the_application_and_left_as_it_was(
    postgres, pgbouncer, embedder
):
    sql(postgres, "CREATE TABLE public.events AS SELECT 'the application''s own' AS title")
    url = pgbouncer(default_pool_size=1)
    before = as_the_application(url, SESSION)

    with Memory(url, embedder=embedder) as memory:
        for number in range(8):  # psycopg prepares a statement that it has seen five times.
            memory.add(f"entry {number}")
            memory.flush()
            assert len(memory.recall("entry")) == number + 1
            assert as_the_application(url, "SELECT * FROM events") == [("the application's own",)]
        memory.compact()

    assert as_the_application(url, SESSION) == before


def test_writers_take_turns_whatever_the_databases_defaults(postgres, pgbouncer):
    name = postgres.rpartition("/")[2]
    sql(postgres, f"ALTER DATABASE {name} SET default_transaction_isolation = 'repeatable read'")
    sql(postgres, f"ALTER DATABASE {name} SET synchronous_commit = off")
    url = pgbouncer(default_pool_size=3, server_round_robin=1)

    def write(worker):
        with Memory(url, embedder=None, extract="rules") as memory:
            return [memory.add(f"entry {worker} {number}").seq for number in range(20)]

    with ThreadPoolExecutor(4) as pool:
        numbers = [seq for some in pool.map(write, range(4)) for seq in some]

    assert sorted(numbers) == list(range(1, 81))
    with (
        Memory(url, embedder=None, extract="rules") as memory,
        memory._store.log.database.write() as db,
    ):
        assert db.rows("SHOW synchronous_commit") == [("on",)]


def test_a_pooled_and_a_direct_worker_give_way_to_each_other(postgres, pgbouncer):
    with (
        Memory(postgres, embedder=None, extract="rules") as direct,
        Memory(pgbouncer(), embedder=None) as pooled,
    ):
        for first, second in ((direct, pooled), (pooled, direct), (direct, pooled)):
            with (
                first._store.log.database.lease("encode", 1) as is_firsts,
                second._store.log.database.lease("encode", 1) as is_seconds,
            ):
                assert (is_firsts, is_seconds) == (True, False)


def hold_the_lease(pipe, url):
    from everwhen.log import postgres_leases

    postgres_leases._SECONDS_A_TERM = 0.6
    with Memory(url, embedder=None, extract="rules")._store.log.database.lease(
        "encode", 1
    ) as taken:
        pipe.send(taken)
        pipe.recv()


def test_a_lease_is_renewed_while_its_worker_lives_and_then_taken_over(
    postgres, pgbouncer, embedder
):
    url = pgbouncer()
    with Child(hold_the_lease, url) as worker:
        assert worker.receive()
        first_term = sql(postgres, LEASES)
        wait_until(lambda: sql(postgres, LEASES) != first_term)

    with Memory(url, embedder=embedder) as memory:
        memory.add(CAR)
        memory.flush()

        assert texts(memory.recall("automobile")) == [CAR]


def test_statement_mode_is_refused_at_open_with_no_harm(postgres, pgbouncer):
    url = pgbouncer(pool_mode="statement", default_pool_size=1)
    before = as_the_application(url, SESSION)

    with pytest.raises(StoreError, match="statement pooling"):
        Memory(url, embedder=None, extract="rules")

    assert as_the_application(url, SESSION) == before
    assert sql(postgres, "SELECT 1 FROM pg_namespace WHERE nspname = 'everwhen'") == []
