"""`reproduce` runs a report's own command again, and fails on any difference."""

import pytest

from tests.evals.harness.commands import error, report, run, sample_records, systems, write

BASELINES = systems("bm25", "bm25,b=0")


@pytest.fixture
def results(tmp_path):
    (tmp_path / "results").mkdir()
    return tmp_path / "results"


def test_a_true_report_passes_and_an_edited_one_fails(results):
    made = report("compare", "--sample", *BASELINES, "--out", results / "true.json")
    made["results"]["systems"]["bm25"]["all"]["session"]["hit@1"] = 101
    write(results / "edited.json", made)

    both = run("reproduce", "--results", results)

    assert both.exit_code == 1
    assert "edited: systems.bm25.all.session.hit@1 was 101" in both.stdout
    assert [line.split()[:2] for line in both.stdout.strip().splitlines()[-2:]] == [
        ["edited", "differs"],
        ["true", "same"],
    ]


def test_another_copy_of_a_benchmark_is_compared_on_shared_questions(results, tmp_path):
    ours = write(tmp_path / "longmemeval_short.json", sample_records()[1:])
    theirs = write(tmp_path / "downloaded.json", sample_records())
    made = report("compare", "--data", ours, *BASELINES, "--out", results / "public.json")
    command = ("reproduce", "--results", results, "--longmemeval", theirs)

    assert "pass --longmemeval FILE" in run("reproduce", "--results", results).stdout
    same = run(*command)
    assert (same.exit_code, "7 questions that both" in same.stdout) == (0, True)

    made["results"]["ranks"]["sample3"] = "9|9 9|9"
    write(results / "public.json", made)
    assert "ranks.sample3 was 9|9 9|9" in run(*command).stdout


def test_a_pool_is_not_run_on_another_copy_of_the_data(results, tmp_path):
    ours = write(tmp_path / "ours.json", sample_records()[:1])
    theirs = write(tmp_path / "theirs.json", sample_records())
    report("longmemeval", "--words-only", "--pooled", "--data", ours, "--out", results / "p.json")

    result = run("reproduce", "--results", results, "--longmemeval", theirs)

    assert "skipped  it can be compared only on its own copy" in result.stdout


def test_a_report_on_prefeval_asks_for_that_file(results):
    recorded = {"eval": "prefeval", "command": "everwhen eval prefeval --data p.json"}
    recorded |= {"settings": {}, "data": {"data": {"file": "p.json", "sha256": "0"}}}
    write(results / "p.json", {"results": {}, "provenance": recorded})
    other = write(results.parent / "other.json", [])

    assert "pass --prefeval FILE" in run("reproduce", "--results", results).stdout
    assert "its own copy" in run("reproduce", "--results", results, "--prefeval", other).stdout


def test_a_folder_with_no_reports_is_an_error(results):
    assert "There is no report" in error("reproduce", "--results", results)
    write(results / "notes.json", {"results": {}})
    assert "not an eval's report" in error("reproduce", "--results", results)
