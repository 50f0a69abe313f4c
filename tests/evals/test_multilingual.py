"""Each multilingual question has one right conversation, and the memory puts it first."""

import json
import re
from collections import Counter

from typer.testing import CliRunner

from everwhen_evals import multilingual
from everwhen_evals.cli import app
from everwhen_evals.multilingual.generate import generate


def test_it_has_500_conversations_and_100_questions_half_of_them_russian():
    case = generate(1)

    assert len(case.sessions) == 500
    assert Counter(question.type for question in case.questions) == {
        "Russian": 50,
        "Chinese": 18,
        "German": 16,
        "Spanish": 16,
    }
    assert case == generate(1) != generate(2)


def test_no_two_conversations_say_the_same_and_no_question_is_asked_twice():
    case = generate(1)

    assert len({re.sub(r"\d+", "", session.turns[1].text) for session in case.sessions}) == 500
    assert len({question.text for question in case.questions}) == 100
    assert all(len(question.evidence_sessions) == 1 for question in case.questions)


def test_the_right_conversation_is_always_first_with_the_encoder_and_without(model, monkeypatch):
    monkeypatch.setattr(multilingual, "cached_embedder", lambda: model)

    run = CliRunner().invoke(app, ["multilingual", "--seed", "1", "--show-misses", "--json"])

    assert run.exit_code == 0, run.output
    results = json.loads(run.stdout)["results"]
    assert results["default encoder"]["hit@1"]["all"] == 1, run.stderr
    assert results["words alone"]["hit@1"]["all"] == 1, run.stderr
