"""`compare --qa`, against a scripted endpoint on loopback."""

import json

import pytest

from everwhen_evals.data import longmemeval
from everwhen_evals.qa import prompts
from tests.evals.harness.commands import error, report
from tests.evals.harness.servers import serving


class Models:
    """A reader that knows one answer, and a judge that accepts only that or an abstention."""

    def __init__(self):
        self.requests, self.faults = [], {}

    def __call__(self, path, headers, body):
        request = json.loads(body) | {"path": path, "key": headers.get("authorization")}
        self.requests.append(request)
        if fault := self.faults.get(len(self.requests)):
            return fault
        prompt = request["messages"][0]["content"]
        if request["model"] == "reader":
            text = "It is green." if "What colour" in prompt and "Brompton" in prompt else "Unsure."
        else:
            text = "Yes." if "It is green." in prompt or "can't be answered" in prompt else "No."
        usage = {"prompt_tokens": 100, "completion_tokens": 3}
        reply = {"choices": [{"message": {"content": text}}], "usage": usage}
        return 200, {}, json.dumps(reply).encode()


@pytest.fixture
def models():
    return Models()


@pytest.fixture
def command(models, tmp_path):
    with serving(models) as url:
        yield [
            *("compare", "--sample", "--qa", "--qa-url", f"{url}/v1", "--qa-dir", tmp_path),
            *("--qa-model", "reader", "--judge-model", "judge", "--system"),
        ]


def test_answers_are_judged_counted_and_written_as_hypotheses(
    command, models, tmp_path, monkeypatch
):
    monkeypatch.setenv("EVERWHEN_QA_API_KEY", "sesame")

    made = report(*command, "bm25")

    qa = made["results"]["qa"]["systems"]["bm25"]
    assert (qa["questions"], qa["accuracy"], qa["prompt_tokens"]) == (9, 22.22, 100)
    assert qa["abstention"] == {"questions": 1, "accuracy": 100}
    assert made["timings"]["systems"]["bm25"]["answer"]["p50_ms"] > 0
    lines = (tmp_path / "hypotheses-1-bm25.jsonl").read_text("utf-8").splitlines()
    assert json.loads(lines[0]) == {"question_id": "sample1", "hypothesis": "It is green."}
    assert len(lines) == 9
    assert {(r["path"], r["key"]) for r in models.requests} == {
        ("/v1/chat/completions", "Bearer sesame")
    }
    assert "sesame" not in json.dumps(made)


def test_a_failed_run_resumes_without_asking_again(command, models, tmp_path):
    models.faults = {n: (401, {}, b"bad key") for n in range(4, 20)}
    assert "the same command resumes" in error(*command, "everwhen-words", "--limit", 4)
    with (tmp_path / "replies.jsonl").open("a", encoding="utf-8") as journal:
        journal.write('\n{"digest": "cut sho')
    models.requests, models.faults = [], {}

    resumed = report(*command, "everwhen-words", "--limit", 4)

    assert len(models.requests) == 2 * 4 - 3
    assert report(*command, "everwhen-words", "--limit", 4)["results"] == resumed["results"]
    assert len(models.requests) == 2 * 4 - 3


def test_a_busy_endpoint_is_given_time(command, models, monkeypatch):
    waits = []
    monkeypatch.setattr("everwhen_evals.qa.endpoint.sleep", waits.append)
    models.faults = {1: (429, {}, b""), 2: (503, {}, b""), 3: (429, {"Retry-After": 17}, b"")}

    qa = report(*command, "bm25", "--limit", 1)["results"]["qa"]

    assert waits == [1, 2, 17]
    assert qa["systems"]["bm25"]["accuracy"] == 100


def test_a_model_that_refuses_a_temperature_is_asked_without_one(command, models):
    models.faults = {1: (400, {}, b"Unsupported value: 'temperature'")}

    report(*command, "bm25", "--limit", 1)

    assert ["temperature" in request for request in models.requests] == [True, False, True]


def test_a_reply_that_is_no_completion_is_an_error(command, models):
    models.faults = {1: (200, {}, b"<html>")}

    assert "no chat completion" in error(*command, "bm25", "--limit", 1)


def test_qa_runs_only_when_asked_for_in_full():
    assert "--qa needs --qa-url" in error("compare", "--sample", "--qa")
    assert "need --qa" in error("compare", "--sample", "--qa-model", "reader")


def test_each_type_has_its_rule_and_the_reader_sees_no_answer():
    questions = [case.questions[0] for case in longmemeval.read(longmemeval.SAMPLE)]
    rules = {4: "personal information", 6: "true before", 7: "off by one", 8: "can't be answered"}

    for number, question in enumerate(questions):
        judging = prompts.to_judge(question, "So.")
        assert [n for n, rule in rules.items() if rule in judging] == [number] * (number in rules)
    assert "Talos" not in prompts.to_answer(questions[6], "")


@pytest.mark.parametrize(
    ("reply", "verdict"),
    [
        ("**Yes**", True),
        ("No, yes is wrong", False),
        ("<think>no</think>yes", True),
        ("Eyes", None),
    ],
)
def test_a_verdict_is_the_judges_first_yes_or_no(reply, verdict):
    assert prompts.verdict(reply) is verdict
