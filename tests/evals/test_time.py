"""`everwhen eval time` asks for the span that it means, and holds plans to their exact dates."""

import json
import random
from datetime import UTC, datetime, timedelta

import pytest

from everwhen_evals import time
from everwhen_evals.data.cases import Case, Session, Turn
from everwhen_evals.time import recaps
from tests.evals.harness.commands import report

START = datetime(2025, 3, 3, 10, tzinfo=UTC)
SESSIONS = tuple(
    Session(f"s{n}", START + timedelta(9 * n), (Turn(f"s{n}.0", f"The kiln reached {n}00."),))
    for n in range(10)
)


@pytest.fixture
def data(tmp_path, monkeypatch, model):
    """The folder in which the eval then finds its data."""
    for module in (time, recaps):
        monkeypatch.setattr(module, "__file__", str(tmp_path / "module.py"))
    (tmp_path / "data").mkdir()
    return tmp_path / "data"


@pytest.mark.parametrize("seed", range(5))
def test_a_recap_means_the_sessions_that_its_words_name(seed):
    def asking(kind):
        return recaps._asking(kind, SESSIONS, random.Random(seed))

    ago, span, weekday = asking("days_ago"), asking("sessions"), asking("weekday")

    assert [one.at for one in ago.meant] == [ago.now - timedelta(ago.words["n"])]
    assert span.meant == SESSIONS[span.words["n"] - 1 : span.words["m"]]
    assert [f"{one.at:%A}" for one in weekday.meant] == [weekday.words["weekday"]]
    assert weekday.now - weekday.meant[0].at < timedelta(7)
    assert (asking("first").meant, asking("last_time").meant) == (SESSIONS[:1], SESSIONS[-1:])


def test_a_recap_of_another_span_or_of_nothing_is_wrong(data):
    wordings = [
        "date ||| What did we talk about on {date}?",
        "last_time ||| What did we talk about on 3 March 2025?",
        "first ||| thanks",
    ]
    (data / "recaps_dev.txt").write_text("\n".join(wordings), "utf-8")

    outcomes = recaps.measure(Case("chat", SESSIONS, ()), "dev", 1)

    assert [one[:2] for one in outcomes] == [("date", True), ("last_time", False), ("first", False)]


def test_a_chain_is_right_only_with_exactly_its_dates(data):
    def chain(text, upcoming):
        messages = [{"at": "2025-03-03T08:00Z", "text": text}]
        return json.dumps({"messages": messages, "now": "2025-03-06T09:00Z", "upcoming": upcoming})

    booked = "I have a dentist appointment on March 20."
    chains = [
        chain(booked, ["2025-03-20"]),
        chain(booked, ["2025-03-20", "2025-03-21"]),
        chain(booked, []),
        chain("Why is the sky blue?", []),
    ]
    (data / "plans_dev.jsonl").write_text("\n".join(chains), "utf-8")

    assert report("time", "--split", "dev")["results"] == {
        "dev": {"plans": {"all": 50, "some to come": 50, "none to come": 50}}
    }
