"""`everwhen eval prefeval` reads PrefEval's files, and looks for each preference in a context."""

import pytest

from everwhen_evals.data import prefeval
from everwhen_evals.data.cases import split_by_hash
from everwhen_evals.data.longmemeval import SAMPLE
from tests.evals.harness.commands import error, report, sample_records, write


def item(preference, question="Any ideas?"):
    return {"preference": preference, "question": question}


def test_topics_take_turns_so_that_a_user_has_several(tmp_path):
    path = write(tmp_path / "p.json", {"food": [item("a"), item("b")], "travel": [item("c")]})

    assert [one.text for one in prefeval.read(path)] == ["a", "c", "b"]


@pytest.mark.parametrize("written", [[], {}, 3, ["a"], [{"preference": "a"}], [item(None)]])
def test_another_file_is_refused_by_name(tmp_path, written):
    path = write(tmp_path / "other.json", written)

    assert "is not a PrefEval file" in error("prefeval", "--data", path, "--longmemeval", SAMPLE)


@pytest.mark.usefixtures("model")
def test_a_preference_is_scored_with_and_without_the_profile(tmp_path):
    asked = item("I only sleep in hammocks when I travel.", "Do I sleep in hammocks when I travel?")

    made = report(
        "prefeval", "--data", write(tmp_path / "p.json", [asked]), "--longmemeval", SAMPLE
    )

    assert made["provenance"]["questions"] == 1
    assert {name: one["cited"] for name, one in made["results"].items()} == {
        "profile": 100,
        "plain": 100,
    }


@pytest.mark.usefixtures("model")
def test_too_few_histories_are_an_error(tmp_path):
    data = write(tmp_path / "p.json", [item("I avoid dairy.")])
    records = [one for one in sample_records() if split_by_hash(one["question_id"]) == "test"]

    said = error("prefeval", "--data", data, "--longmemeval", write(tmp_path / "l.json", records))

    assert "too few histories" in said
