"""`everwhen eval facts` scores labelled lines, pairs of messages and casual chat."""

import pytest

from everwhen_evals.facts import casual, lines
from everwhen_evals.facts.lines import Label
from tests.evals.harness.commands import report, write


@pytest.mark.parametrize(
    ("fact", "is_told"),
    [
        (("user", "lives_in", "porto"), True),
        (("user", "lives_in", "Porto, Portugal"), True),
        (("user", "lives_in", "Oslo"), False),
        (("user", "likes", "Porto"), False),
        (("Ana", "lives_in", "Porto"), False),
    ],
)
def test_a_fact_needs_its_labels_subject_predicate_and_value(memory, fact, is_told):
    memory.set_fact(*fact)
    label = Label("I", "lives_in", "Porto")

    assert lines.tells(memory.facts()[0], label, [label]) is is_told


def test_wrong_facts_lower_precision_and_missed_ones_recall(memory):
    scored = lines.score_lines(
        memory,
        [
            ["I live in Porto", "I|lives_in|Porto"],
            ["I work at Talos", "-"],
            ["Graz, as ever", "I|lives_in|Graz ; I|likes|Graz ; I|name|Ana"],
        ],
    )

    assert scored["facts"] == {"labelled": 4, "precision": 50, "recall": 25}


def test_a_pair_is_scored_by_the_profile_before_and_after(memory):
    moved = ["I live in Oslo", "I moved to Lisbon", "Oslo"]
    stayed = ["I live in Oslo", "It rained in Lisbon", "Oslo"]
    unread = ["Oslo, as ever", "It rained in Lisbon", "Oslo"]

    scored = lines.score_pairs(memory, [moved, stayed], [moved, stayed, stayed, unread])

    assert scored == {
        "changes": {"pairs": 2, "shown_before": 100, "not_plainly_current": 50},
        "look_alikes": {"pairs": 4, "shown_before": 75, "left_alone": 75},
    }


def test_a_casual_fact_with_no_verdict_counts_as_wrong(tmp_path, monkeypatch):
    monkeypatch.setattr(casual, "VERDICTS", write(tmp_path / "v.json", {"a": True, "b": False}))

    assert casual.score("abcd") == {"facts": 4, "unlabelled": 2, "precision": 25}


@pytest.mark.usefixtures("model")
def test_the_command_needs_no_public_data(tmp_path, monkeypatch):
    monkeypatch.setattr(lines, "TEST", tmp_path)
    (tmp_path / "lines_1.txt").write_text(
        "Hi.\\nI live in Porto. ||| I|lives_in|Porto\n\n", "utf-8"
    )
    preference = {"preference": "I'm allergic to peanuts.", "question": "Dinner?"}

    results = report("facts", "--prefeval", write(tmp_path / "p.json", [preference]))["results"]

    assert (results["lines"], results["facts"]["recall"]) == (1, 100)
    assert results["preferences"] == {"preferences": 1, "lasting": 100}
