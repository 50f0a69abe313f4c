"""The context eval scores what its page says, and the floors of its seeded parts hold."""

import json
from datetime import UTC, datetime

import pytest
from typer.testing import CliRunner

from everwhen_evals import context
from everwhen_evals.cli import app
from everwhen_evals.context import chains, haystacks
from everwhen_evals.context.history import BUDGET, History
from everwhen_evals.context.measures import Outcome, summarise
from everwhen_evals.context.off_topic import OFF_TOPIC, in_rotation
from everwhen_evals.contexts import tokens
from everwhen_evals.data import longmemeval
from everwhen_evals.data.cases import Session, Turn

AT = datetime(2024, 5, 1, tzinfo=UTC)


def answers(memory, question, *texts):
    history = History(memory)
    history.add([Session(f"s{n}", AT, (Turn(f"s{n}.0", text),)) for n, text in enumerate(texts)])
    return {answer.system: answer for answer in history.ask(question, AT)}


@pytest.fixture(scope="module")
def report(model):
    arguments = ["--data", str(longmemeval.SAMPLE), "--limit", "2", "--split", "dev", "--seed", "1"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(context, "cached_embedder", lambda: model)
        run = CliRunner().invoke(app, ["context", *arguments, "--json"])
    assert run.exit_code == 0, run.output
    return json.loads(run.stdout)["results"]


def test_the_off_topic_halves_share_no_prompt_and_rotation_reaches_each():
    dev, test = OFF_TOPIC["dev"], OFF_TOPIC["test"]

    assert len(set(dev + test)) == len(dev + test) >= 200
    assert {text for turn in range(30) for _, text in in_rotation("dev", turn, 4)} == set(dev)


def test_a_chain_is_eight_conversations_and_is_settled_mid_transcript():
    generated = chains.generate(1)

    assert generated == chains.generate(1) != chains.generate(2)
    for chain in generated:
        transcripts = [[turn.id for turn in session.turns] for session in chain.sessions]
        assert len(transcripts) == 8
        assert sum(chain.decision in turns[4:-4] for turns in transcripts) == 1
        assert chain.sessions[-1].at < chains.NOW


def test_a_turn_is_whole_despite_spacing_and_escapes(memory):
    found = answers(memory, "What is my kayak's name?", "My kayak's name is\n\n<Minnow>,  I think.")

    assert found["everwhen"].whole == found["grep"].whole == {"s0.0"}
    assert found["no memory"].text == ""


def test_a_turn_longer_than_the_budget_is_cut_and_only_replay_has_it_whole(memory):
    filler = " ".join(f"Paragraph {n} describes the weather." for n in range(300))
    found = answers(memory, "Where is the kayak stored?", f"{filler} The kayak is stored upstairs.")

    assert (found["everwhen"].cited, found["everwhen"].whole) == ({"s0.0"}, set())
    assert found["replay"].whole == {"s0.0"}
    assert tokens(found["grep"].text) <= BUDGET < tokens(found["replay"].text)


def test_every_copy_of_an_evidence_session_is_left_out_at_first(memory):
    evidence = [{"role": "user", "content": "My kayak is called Minnow.", "has_answer": True}]
    record = {
        "question_id": "q",
        "question_type": "single-session-user",
        "question": "What is my kayak called?",
        "question_date": "2024/06/01 (Sat) 10:00",
        "answer_session_ids": ["answer_1"],
        "haystack_session_ids": ["answer_1", "other", "answer_1"],
        "haystack_dates": ["2024/05/01 (Wed) 10:00"] * 3,
        "haystack_sessions": [evidence, [{"role": "user", "content": "Rain again."}], evidence],
    }

    outcomes = haystacks.measure(memory, longmemeval.parse(record), 0)

    held = {(outcome.system, outcome.measure) for outcome in outcomes if outcome.holds}
    for system in ("everwhen", "grep"):
        assert {(system, "silent_without_evidence"), (system, "coverage")} <= held


def test_both_halves_are_reported_and_summed():
    results = summarise(
        [
            Outcome("everwhen", "coverage", "dev", "a", True, 100),
            Outcome("everwhen", "coverage", "test", "b", False, 300),
            Outcome("grep", "coverage", "test", "c", False, 0),
        ]
    )

    assert results["dev"]["coverage"]["everwhen"]["percent"] == 100
    assert results["all"]["coverage"]["everwhen"] == {"percent": 50, "of": 2, "mean_tokens": 200}
    assert results["misses"] == {"coverage": ["b"]}


def test_seeded_only_refuses_a_data_file():
    run = CliRunner().invoke(app, ["context", "--seeded-only", "--data", "x.json"])

    assert run.exit_code == 1
    assert "--seeded-only" in run.stderr


def test_replay_covers_everything_and_no_memory_nothing(report):
    coverage = report["dev"]["coverage"]

    assert list(report) == ["dev", "misses"]
    assert (coverage["replay"]["percent"], coverage["no memory"]["percent"]) == (100, 0)


def test_the_context_carries_the_decision_in_under_665_tokens(report):
    settled = report["dev"]["settled"]["everwhen"]

    assert settled["percent"] >= 95
    assert settled["mean_tokens"] < 665


@pytest.mark.parametrize("measure", ["chains_silent_off_topic", "one_memory_silent_off_topic"])
def test_nine_in_ten_off_topic_prompts_get_no_context(report, measure):
    assert report["dev"][measure]["everwhen"]["percent"] >= 90


def test_a_user_with_one_memory_is_answered(report):
    assert report["dev"]["one_memory_speaks"]["everwhen"]["percent"] >= 95
