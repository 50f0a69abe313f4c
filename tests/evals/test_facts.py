"""`everwhen eval facts` scores today's extraction against labels that hold no text."""

import json
import re

import pytest
from typer.testing import CliRunner

from everwhen_evals.cli import app
from everwhen_evals.data import longmemeval
from everwhen_evals.facts import rules_sample as facts


def held_out(text):
    """The text, padded until it falls outside the third on which rules were written."""
    while int(facts.digest(text), 16) % 3 == 0:
        text += " "
    return text


def test_wrong_and_unlabelled_facts_and_missed_statements_all_count():
    right, wrong, unlabelled, missed = texts = [
        held_out(text)
        for text in ("I live in Porto", "I like Helvetica", "I love figs", "Home is Graz")
    ]
    labels = {
        "draw": {"seed": 1, "messages": 4, "left_out": {}, "last": {}},
        "facts": [
            [facts.digest(right), facts.digest("lives_in=Porto"), True],
            [facts.digest(wrong), facts.digest("likes=Helvetica"), False],
        ],
        "statements": [
            [facts.digest(right), "lives_in", 10, 15],
            [facts.digest(unlabelled), "dislikes", 7, 11],
            [facts.digest(missed), "lives_in", 8, 12],
        ],
    }

    results = facts.score({facts.digest(text): text for text in texts}, labels)

    precision, recall = results["precision"], results["recall"]
    assert (precision["facts"], precision["right"], precision["unlabelled"]) == (3, 1, 1)
    assert (recall["statements"], recall["found"]) == (3, 1)


def test_other_data_is_refused_with_the_way_out():
    result = CliRunner().invoke(app, ["facts", "--data", str(longmemeval.SAMPLE)])

    assert result.exit_code == 1
    assert "Pass the whole of LongMemEval-S" in result.output


@pytest.mark.parametrize(("block", "size"), [("facts", 200), ("statements", 100)])
def test_the_labels_hold_digests_and_kinds_but_no_text(block, size):
    rows = json.loads(facts.LABELS.read_text(encoding="utf-8"))[block]
    allowed = r"[0-9a-f]{12}|lives_in|works_a[ts]|name|(dis)?likes|allergic_to|attribute"

    assert len(rows) == size
    assert all(re.fullmatch(allowed, cell) for row in rows for cell in row if isinstance(cell, str))
