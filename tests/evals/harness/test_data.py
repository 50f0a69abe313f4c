"""Data sets are read faithfully, and a bad file gets an error that says where."""

import gzip
import hashlib
import lzma
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from everwhen import InvalidArgumentError
from everwhen_evals.data import formats, locomo, longmemeval
from everwhen_evals.data.cases import remember, select
from everwhen_evals.data.download import Published
from everwhen_evals.data.files import json_sha256
from tests.evals.harness.commands import (
    error,
    locomo_record,
    own_record,
    report,
    sample_records,
    write,
)
from tests.evals.harness.servers import serving

SAMPLE = longmemeval.SAMPLE.read_bytes()


@pytest.mark.parametrize(("name", "pack"), [("a.gz", gzip.compress), ("a.xz", lzma.compress)])
def test_a_compressed_file_has_the_same_cases_and_hash(tmp_path, name, pack):
    (tmp_path / name).write_bytes(pack(SAMPLE))

    assert list(longmemeval.read(tmp_path / name)) == list(longmemeval.read(longmemeval.SAMPLE))
    assert json_sha256(tmp_path / name) == hashlib.sha256(SAMPLE).hexdigest()


def test_a_case_is_given_before_the_rest_of_the_file_is_read(tmp_path):
    (tmp_path / "a.json").write_bytes(SAMPLE.rstrip()[:-1] + b" " * 1_000_000 + b"broken")

    assert next(longmemeval.read(tmp_path / "a.json")).id == "sample1"


@pytest.mark.parametrize(
    ("name", "content", "says"),
    [
        ("a.json", None, "There is no file"),
        ("a.json", b"", "one JSON array"),
        ("a.json", b"{}", "one JSON array"),
        ("a.json", b"[]", "is empty"),
        ("a.json", SAMPLE[:500], "not valid JSON"),
        ("a.json", b'[{"question_id": "\xff"}]', "not valid JSON"),
        ("a.json", b"[3]", "record 1"),
        ("a.json", b'[{"sample_id": "x"}]', "lacks 'question_id'"),
        ("a.json", SAMPLE.replace(b"2025/06/01", b"June"), "is not a date"),
        ("a.gz", b"[]", "can't be read"),
        ("a.xz", lzma.compress(SAMPLE)[:200], "can't be read"),
    ],
    ids=range(11),
)
def test_a_bad_file_is_named_with_its_fault(tmp_path, name, content, says):
    if content is not None:
        (tmp_path / name).write_bytes(content)

    message = error("longmemeval", "--words-only", "--data", tmp_path / name)

    assert says in message
    assert name in message


def test_longmemeval_keeps_repeated_sessions_and_drops_blank_turns(memory):
    record = sample_records()[0]
    record["haystack_sessions"][0].insert(0, {"role": "user", "content": " "})
    for key in ("haystack_sessions", "haystack_dates", "haystack_session_ids"):
        record[key].append(record[key][1])

    case = longmemeval.parse(record)
    turns = remember(memory, case.sessions)

    assert len({session.id for session in case.sessions}) == 9
    assert len(set(turns.values())) == 36
    (event,) = (e for e, turn in turns.items() if turn in case.questions[0].evidence_turns)
    assert "Brompton" in memory.get(event).text
    assert memory.get(event).at == datetime(2025, 1, 11, 9, 20, tzinfo=UTC)


def test_a_question_and_its_abstention_twin_share_a_split():
    record = sample_records()[0]
    for name in map(str, range(8)):
        even = int(hashlib.sha256(name.encode()).hexdigest(), 16) % 2 == 0
        twins = [longmemeval.parse(record | {"question_id": name + end}) for end in ("", "_abs")]

        assert {case.questions[0].split for case in twins} == {"dev" if even else "test"}
        assert list(select(twins)) == twins[:1]


def test_pooling_keeps_each_session_once_and_each_questions_evidence():
    def evidence(case, question):
        turns = (turn for session in case.sessions for turn in session.turns)
        return {turn.text for turn in turns if turn.id in question.evidence_turns}

    cases = list(longmemeval.read(longmemeval.SAMPLE))
    pool = longmemeval.pooled(cases)

    assert len(pool.sessions) == len({c.names[s.id] for c in cases for s in c.sessions})
    assert [evidence(pool, q) for q in pool.questions] == [
        evidence(case, case.questions[0]) for case in cases
    ]


def test_locomo_mends_malformed_evidence_and_reads_captions():
    case = locomo.parse(locomo_record())

    assert case.sessions[0].turns[0].attributed == "Ana: Look at this! a photo of a red kayak"
    assert case.sessions[0].at == datetime(2023, 5, 8, 13, 56, tzinfo=UTC)
    assert [sorted(case.names[turn] for turn in q.evidence_turns) for q in case.questions] == [
        ["D1:1"],
        ["D1:2", "D2:1"],
        ["D1:1"],
        [],
    ]


def test_a_limit_counts_questions_of_the_split():
    cases = [locomo.parse(locomo_record(name)) for name in ("conv-26", "conv-44", "conv-47")]

    chosen = [q.id for case in select(cases, "test", 4) for q in case.questions]

    assert chosen == ["conv-44/0", "conv-44/1", "conv-44/2", "conv-47/0"]


@pytest.mark.parametrize(
    ("change", "says"),
    [
        (lambda r: r["questions"][0].update(evidence=["m9"]), "q1 cites 'm9'"),
        (lambda r: r["questions"][0].update(question=" "), "blank"),
        (lambda r: r["questions"].append(r["questions"][0]), "two questions with the id 'q1'"),
        (lambda r: r["sessions"][1].update(id="one"), "'one' is used twice"),
        (lambda r: r["sessions"][1].update(at="03/04/2025"), "not an ISO date"),
        (lambda r: r["sessions"][1].update(messages=["hi"]), "list of objects"),
    ],
)
def test_a_slip_in_ones_own_data_is_named(tmp_path, change, says):
    record = own_record()
    change(record)

    with pytest.raises(InvalidArgumentError, match=says):
        list(select(formats.read(write(tmp_path / "mine.json", [record]))))


def test_without_data_the_benchmark_is_downloaded_once(tmp_path, monkeypatch):
    requests = []

    def respond(path, headers, body):
        requests.append(path)
        return (200, {}, SAMPLE) if path == "/cdn" else (302, {"Location": "/cdn"}, b"")

    monkeypatch.setattr("everwhen_evals.data.download.user_cache_path", lambda _: tmp_path)
    with serving(respond) as url:
        published = Published(f"{url}/s.json", hashlib.sha256(SAMPLE).hexdigest(), "MIT")
        monkeypatch.setitem(formats.PUBLISHED, "longmemeval", published)
        runs = [report("longmemeval", "--words-only", "--limit", 1) for _ in range(2)]

    assert requests == ["/s.json", "/cdn"]
    assert runs[1]["provenance"]["data"]["data"] == {"file": "s.json", "sha256": published.sha256}


@pytest.mark.parametrize(
    ("reply", "says"),
    [
        ((200, {}, b"[]"), "SHA-256"),
        ((404, {}, b""), "404"),
        ((200, {"Content-Length": 99}, b"["), "Could not download"),
    ],
)
def test_a_failed_download_leaves_nothing_and_names_the_way_out(tmp_path, reply, says):
    with serving(lambda *_: reply) as url, pytest.raises(InvalidArgumentError) as raised:
        replace(locomo.PUBLISHED, url=f"{url}/l.json").fetch(tmp_path)

    assert says in str(raised.value)
    assert "--data" in str(raised.value)
    assert list(tmp_path.iterdir()) == []
