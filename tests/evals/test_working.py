"""`everwhen eval working` wants the whole answer, and no stale value that looks current."""

import pytest

from everwhen_evals import working
from tests.evals.harness.commands import report, run, write

ASKED = "What is the timeout of job-4411?"


@pytest.fixture(autouse=True)
def small_data(tmp_path, monkeypatch, model):
    monkeypatch.setattr(working, "__file__", str(tmp_path / "module.py"))
    (tmp_path / "data").mkdir()
    said = {"role": "user", "content": "The timeout of job-4411 is 90 seconds, up from 30 seconds."}
    document = {"source": "jobs.md", "text": "The timeout of job-4411 is 45 seconds."}
    for half in ("dev", "test"):
        questions = [
            {"kind": "held", "text": ASKED, "must": ["90 seconds"]},
            {"kind": "in part", "text": ASKED, "must": ["90 seconds", f"unsaid in {half}"]},
            {"kind": "replaced", "text": ASKED, "must": ["90 seconds"], "stale": ["30 seconds"]},
            {"kind": "misled", "text": ASKED, "must": ["90 seconds"], "stale": ["45 seconds"]},
        ]
        sessions = [{"at": "2025-01-07T11:00Z", "messages": [said]}]
        written = {"sessions": sessions, "documents": [document], "questions": questions}
        write(tmp_path / "data" / f"{half}.json", written)


def test_a_stale_value_may_stand_only_beside_its_replacement():
    assert report("working", "--split", "dev")["results"] == {
        "dev": {"all": 50, "held": 100, "in part": 0, "replaced": 100, "misled": 0}
    }


def test_only_dev_misses_are_shown():
    shown = run("working", "--show-misses").output

    assert "unsaid in dev" in shown
    assert "unsaid in test" not in shown
