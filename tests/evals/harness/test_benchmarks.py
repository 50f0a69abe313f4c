"""`longmemeval`, `locomo` and `score`, and the reports that they write."""

import json
import subprocess
import sys

import pytest

from everwhen_evals.cli import EVALS
from everwhen_evals.data.longmemeval import SAMPLE
from tests.evals.harness.commands import error, locomo_record, report, run, sample_records, write

WORDS = ("longmemeval", "--sample", "--words-only")


def test_the_sample_runs_with_the_real_encoder_and_says_what_it_is(model, tmp_path):
    result = run("longmemeval", "--sample", "--limit", 2, "--out", tmp_path / "new" / "r.json")
    written = json.loads((tmp_path / "new" / "r.json").read_text("utf-8"))

    assert "no benchmark" in result.stdout
    assert "single-session-user" in result.stdout
    assert written["results"]["ranks"]["sample2"].startswith("1|")  # A cat, told as a kitten.
    assert written["provenance"]["model"] == model.name


def test_a_report_holds_both_halves_and_leaves_out_abstentions():
    results = report(*WORDS)["results"]

    assert results["dev"]["questions"] + results["test"]["questions"] == 8
    assert sum(block["questions"] for block in results["all"]["types"].values()) == 8
    assert list(results["ranks"]) == [f"sample{n}" for n in range(1, 9)]
    assert report(*WORDS, "--split", "dev")["results"]["dev"] == results["dev"]


def test_results_do_not_depend_on_the_number_of_workers():
    assert report(*WORDS, "--jobs", 2)["results"] == report(*WORDS)["results"]


def test_a_report_says_how_it_was_made_with_no_path_and_no_text_of_the_data(tmp_path):
    data = write(tmp_path / "mine.json", sample_records()[:1])

    made = report("longmemeval", "--words-only", "--data", data, "--out", tmp_path / "r.json")

    assert list(made) == ["results", "timings", "provenance"]
    assert made["provenance"]["command"] == (
        "everwhen eval longmemeval --data mine.json --split all --words-only --jobs 1"
    )
    assert set(made["provenance"]) >= set(
        "commit dirty version settings data questions model python libraries os cpu".split()
    )
    for secret in (tmp_path.name, "answer_", "bike", "Brompton"):
        assert secret not in json.dumps(made)


def test_pooled_questions_face_every_history(tmp_path):
    asked, other = sample_records()[0], sample_records()[-1]
    other["haystack_sessions"][0] = [{"role": "user", "content": "The bike I bought: its colour!"}]
    other["haystack_session_ids"][0] = "rival"
    command = ("longmemeval", "--words-only", "--data", write(tmp_path / "d.json", [asked, other]))

    assert report(*command)["results"]["ranks"]["sample1"].startswith("1|")
    assert report(*command, "--pooled")["results"]["ranks"]["sample1"].startswith("2|")


def test_only_the_observations_run_indexes_observations(tmp_path):
    record = locomo_record()
    record["qa"][2]["question"] = "Whose boat?"
    command = ("locomo", "--words-only", "--data", write(tmp_path / "l.json", [record]))

    raw, observed = report(*command)["results"], report(*command, "--observations")["results"]

    assert raw["dev"]["questions"] == 3
    assert raw["ranks"]["conv-26/2"] == "-|-"
    assert observed["observations"]["ranks"]["conv-26/2"] == "1|1"
    assert observed["observations"]["ranks"]["conv-26/1"].endswith("|-,-")
    assert observed["as_evidence"]["ranks"]["conv-26/2"] == "1|1"
    assert "conv-26/1" not in observed["as_evidence"]["ranks"]
    assert observed["together"]["dev"]["turn"]["all@5"] == 100


def test_a_report_that_cannot_be_written_fails_before_the_work(tmp_path):
    assert "is a folder" in error(*WORDS, "--out", tmp_path)
    assert "can't be written" in error(*WORDS, "--out", write(tmp_path / "f", 1) / "r.json")


def test_data_and_sample_exclude_each_other():
    assert "Pass only one" in error(*WORDS, "--data", SAMPLE)


def test_a_ranking_made_elsewhere_is_scored_and_its_gaps_count_against_it(tmp_path):
    data = write(tmp_path / "l.json", [locomo_record()])
    rankings = {"conv-26/0": ["D2:1", "D2:1", "D1:1"], "conv-26/1": ["D7:7", "D1:2"]}

    results = report("score", write(tmp_path / "r.json", rankings), "--data", data)["results"]

    assert list(results["ranks"].values()) == ["2|2", "2,-|2,-", "-|-"]
    assert (results["unranked_questions"], results["unknown_ids"]) == (1, 1)


def test_a_ranking_of_sessions_gets_no_turn_score(tmp_path):
    rankings = write(tmp_path / "r.json", {"sample1": ["answer_bike"]})

    results = report("score", rankings, "--sample")["results"]["all"]

    assert results["session"]["hit@1"] == 12.5
    assert "turn" not in results


@pytest.mark.parametrize(
    ("content", "says"),
    [("{", "not valid JSON"), ("[]", "must map"), ('{"q": ["a"]}', "'sample1'")],
)
def test_a_bad_ranking_is_refused(tmp_path, content, says):
    (tmp_path / "r.json").write_text(content, "utf-8")

    assert says in error("score", tmp_path / "r.json", "--sample")


def test_listing_the_evals_imports_none_of_them():
    code = (
        "import sys; from everwhen_evals.cli import app; app(['--help'], standalone_mode=False); "
        "print([name for name in sys.modules if name.startswith('everwhen_evals.')])"
    )
    printed = subprocess.check_output([sys.executable, "-X", "utf8", "-c", code], encoding="utf-8")

    assert all(name in printed for name in EVALS)
    assert printed.splitlines()[-1] == "['everwhen_evals.cli']"


@pytest.mark.parametrize("name", EVALS)
def test_every_listed_eval_has_its_help(name):
    result = run(name, "--help")

    assert result.exit_code == 0
    assert f"eval {name}" in result.stdout
