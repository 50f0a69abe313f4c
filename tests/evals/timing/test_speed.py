"""The speed eval measures every goal, and judges it the right way round. Nothing here is timed."""

from itertools import islice

import pytest

from everwhen import Memory
from everwhen.index.embedding import minilm
from everwhen_evals import encoder
from everwhen_evals.data.longmemeval import SAMPLE, pooled, read
from everwhen_evals.speed import probes, start_up
from everwhen_evals.speed.findings import GOALS, Measure
from everwhen_evals.speed.workload import endless_sessions

SMALL = ("speed", "--haystacks=1", "--limit=3", "--turns=30", "--scopes=3")


def test_a_whole_run_reports_every_goal_from_its_own_timings(evaluate, monkeypatch):
    monkeypatch.setattr(start_up, "_RUNS", 1)

    ended, report = evaluate(*SMALL, "--peer=chroma")
    results, timings = report["results"], report["timings"]
    goals, recall, add = timings["goals"], timings["peers"]["recall"], timings["peers"]["add"]

    assert set(goals) == set(GOALS)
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
    monkeypatch.setattr(probes, "run", lambda probe, **arguments: probe(**arguments))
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
