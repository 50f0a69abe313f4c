"""The speed eval measures every goal, and judges it the right way round. Nothing here is timed."""

import json
from contextlib import contextmanager
from itertools import islice
from urllib.parse import urlsplit

import pytest
from typer.testing import CliRunner

from everwhen import Memory
from everwhen.index.embedding import minilm
from everwhen_evals import encoder
from everwhen_evals.cli import app
from everwhen_evals.data.longmemeval import SAMPLE, pooled, read
from everwhen_evals.speed import probes, start_up
from everwhen_evals.speed.findings import GOALS, Measure
from everwhen_evals.speed.service import CASES, material, processes, scopes, servers
from everwhen_evals.speed.service.bench import Bench
from everwhen_evals.speed.workload import endless_sessions
from tests.guarantees.servers import chroma_url, postgres  # noqa: F401

SMALL = ("speed", "--haystacks=1", "--limit=3", "--turns=30", "--scopes=3", "--messages=50")
ON_SERVERS = ("busy-pool", "round-trips", "workers")


def test_a_whole_run_reports_every_goal_from_its_own_timings(evaluate, monkeypatch):
    monkeypatch.setattr(start_up, "_RUNS", 1)

    ended, report = evaluate(*SMALL, "--peer=chroma")
    results, timings = report["results"], report["timings"]
    goals, recall, add = timings["goals"], timings["peers"]["recall"], timings["peers"]["add"]

    assert set(goals) == set(GOALS) - {"reopen_against"}
    assert all(goal["measure"] in ended.stdout for goal in goals.values())
    assert goals["recall"]["value"] == pytest.approx(
        recall["everwhen"]["p50_ms"] / recall["chroma"]["p50_ms"], rel=0.02
    )
    assert goals["add"]["value"] == pytest.approx(
        add["chroma"]["p50_ms"] / add["everwhen"]["p50_ms"], rel=0.02
    )
    assert [holds["turns"] for holds in results["scale"].values()] == [3, 30]
    assert results["scopes"]["sessions"] == 3
    assert results["peers"]["texts_encoded"] > 0
    assert all(one["turn recall@10"] > 50 for one in results["quality"]["systems"].values())


def test_a_kept_store_is_reused_and_never_written_to(evaluate, tmp_path, monkeypatch):
    monkeypatch.setattr(probes, "run", lambda probe, *_, **arguments: probe(**arguments))
    arguments = (*SMALL, "--only=scopes", "--work-dir", tmp_path / "kept")

    (_, first), (_, second) = evaluate(*arguments), evaluate(*arguments)

    assert [report["timings"]["scopes"]["reused"] for report in (first, second)] == [False, True]
    assert first["results"] == second["results"]
    with Memory(tmp_path / "kept" / "3-scopes" / "store", embedder=None) as kept:
        held = sum(len(kept.scoped(name).events()) for name in kept.scopes())
    assert held == first["results"]["scopes"]["turns"]


def test_sessions_repeat_only_once_the_file_is_used_up():
    distinct = len(pooled(read(SAMPLE)).sessions)

    taken = list(islice(endless_sessions(SAMPLE), distinct + 2))

    assert [repeated for _, repeated in taken] == [False] * distinct + [True] * 2
    assert len({session.id for session, _ in taken}) == len(taken)


@pytest.mark.parametrize(
    ("key", "values"), [("add", [10, 3, 2.9, None]), ("recall", [1, 2, 2.1, None])]
)
def test_a_figure_is_judged_against_its_floor_and_target(key, values):
    verdicts = [Measure(key, "", value).meets for value in values]

    assert verdicts == ["target", "floor", "neither", "not measured"]


def test_an_unknown_peer_is_refused_before_any_work(evaluate):
    ended, _ = evaluate("speed", "--peer=nonesuch")

    assert ended.exit_code == 1
    assert "nonesuch" in ended.stderr
    assert "Measuring" not in ended.stderr


def test_the_encoder_alone_reads_as_much_of_a_long_text_as_a_memory_does():
    short, *windows = encoder.in_windows(["Hello, you!", "word " * 5000])

    assert short == "Hello, you!"
    assert [len(one.split()) for one in windows] == [minilm.WINDOW] * minilm.MOST_WINDOWS


@pytest.fixture
def no_servers(monkeypatch):
    monkeypatch.delenv("EVERWHEN_TEST_POSTGRES", raising=False)
    monkeypatch.delenv("EVERWHEN_TEST_CHROMA", raising=False)


@pytest.fixture
def server(request):
    return request.getfixturevalue("postgres")


def test_a_service_run_gives_each_ratio_with_its_two_sides(evaluate, no_servers, monkeypatch):
    monkeypatch.setattr(scopes, "_CROWD", 3)

    ended, report = evaluate("speed", "--service", "--scale=0.01")
    figures = report["timings"]["service"]

    assert report["results"] == {"cases": list(CASES)}
    assert tuple(report["timings"]["skipped"]) == ON_SERVERS
    assert {"also_read", "adds_beside_batch", "store_namespaces", "haystack"} <= set(figures)
    assert all(key in ended.stdout for key in figures)
    for one in figures.values():
        assert one["value"] == pytest.approx(one["measured"] / one["against"], rel=0.05, abs=0.001)
    assert "floor" not in json.dumps(report)


def test_only_the_named_cases_run_and_none_fetches_a_data_set(model, no_servers):
    arguments = ["speed", "--case=stats", "--case=haystack", "--scale=0.01", "--json"]

    report = json.loads(CliRunner().invoke(app, arguments, catch_exceptions=False).stdout)

    assert list(report["timings"]["service"]) == ["stats"]
    assert report["timings"]["skipped"] == {"haystack": "It needs --data."}
    assert report["provenance"]["command"] == (
        "everwhen eval speed --service --case stats --case haystack --scale 0.01"
    )


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["--case=nonesuch"], "nonesuch"),
        (["--service", "--only=peers"], "--only"),
        (["--scale=0.1"], "--service"),
    ],
)
def test_options_that_name_no_service_run_are_refused_before_any_work(evaluate, arguments, named):
    ended, _ = evaluate("speed", *arguments)

    assert ended.exit_code == 1
    assert named in ended.stderr
    assert "Measuring" not in ended.stderr


def test_the_service_questions_are_answered_from_its_chat(real_memory):
    material.converse(real_memory, 200)
    real_memory.flush()

    assert all(real_memory.context(one).hits for one in islice(material.questions(), 5))


def test_its_databases_are_dropped_and_no_server_is_in_the_report(
    evaluate, server, request, monkeypatch
):
    import psycopg

    chroma = request.getfixturevalue("chroma_url")
    monkeypatch.setattr(processes, "_WORKERS", (1, 2))
    used, make = [], servers.database
    monkeypatch.setattr(servers, "database", lambda bench: _noting(make(bench), used))

    cases = [f"--case={name}" for name in ON_SERVERS]
    _, report = evaluate("speed", *cases, "--scale=0.01", "--postgres", server, "--chroma", chroma)

    assert {"busy_pool", "round_trips_turn", "workers_2"} <= set(report["timings"]["service"])
    assert "://" not in json.dumps(report)
    assert urlsplit(server).hostname not in json.dumps(report)
    with psycopg.connect(server) as db:
        left = {name for (name,) in db.execute("SELECT datname FROM pg_database")}
        assert not db.execute("SELECT 1 FROM pg_namespace WHERE nspname = 'everwhen'").fetchall()
    assert len(used) == len(ON_SERVERS)
    assert left.isdisjoint(used)


@contextmanager
def _noting(opening, names):
    with opening as database:
        names.append(database.options["dbname"])
        yield database


def test_the_proxy_counts_a_round_trip_for_each_query(server, tmp_path):
    import psycopg

    with (
        servers.database(Bench(tmp_path, 1, None, server, None)) as database,
        servers.CountingProxy(database) as proxy,
        psycopg.connect(proxy.url, autocommit=True, prepare_threshold=None) as db,
    ):
        before = proxy.trips
        for _ in range(7):
            db.execute("SELECT repeat('x', 200000)")

        assert proxy.trips - before == 7
