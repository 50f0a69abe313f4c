"""recall, context, facts and history."""

import pytest


@pytest.fixture
def moved(memory):
    memory.set_fact("ana", "city", "Oslo", valid_from="2024-01-01")
    memory.set_fact("ana", "city", "Porto", valid_from="2025-06-01")


def test_recall_prints_the_text_with_its_citation_and_origin(memory, words):
    event = memory.add("The boiler code is 4471", session="flat", at="2025-03-01")

    found = words("recall", "boiler code")

    assert (found.status, found.err) == (0, "")
    for part in ("The boiler code is 4471", event.citation, "2025-03-01", "flat"):
        assert part in found.out


def test_explain_shows_every_signal_that_counted(memory, words):
    memory.add("The boiler was serviced")
    (hit,) = words("recall", "boiler", "--json").json
    counted = [name for name, share in hit["signals"].items() if share]

    lines = words("recall", "boiler", "--explain").out.splitlines()

    assert counted
    assert set(counted) <= {line.split()[-1] for line in lines}


def test_a_scope_is_read_only_when_it_is_named(memory, words):
    memory.scoped("ana").add("The boiler was serviced")

    assert words("recall", "boiler", "--scope", "ben", "--json").json == []
    assert len(words("recall", "boiler", "--scope", "ana", "--json").json) == 1
    assert len(words("recall", "boiler", "--also-read", "ana", "--json").json) == 1


def test_finding_nothing_is_a_note_and_not_a_result_or_a_failure(memory, words):
    for arguments in (["recall", "boiler"], ["context", "boiler"], ["facts"], ["history"]):
        outcome = words(*arguments)

        assert (outcome.status, outcome.out) == (0, "")
        assert 'scope "default"' in outcome.err


@pytest.mark.parametrize(
    ("conditions", "expected"),
    [
        (["session=a"], {"a"}),
        (["session=a", "session=b"], {"a", "b"}),
        (["metadata.floor=3"], {"c"}),
        (["session!=a"], {"b", "c"}),
        (["metadata.floor>1", "metadata.floor<=2"], {"b"}),
        (["metadata.floor<10", "metadata.floor!=2"], {"a", "c"}),
        (["at>=2025-02-01", "at<2025-03-01"], {"b"}),
        (["metadata.tags=b<c"], {"b"}),
        (['{"metadata": {"floor": {"$in": [1, 3]}}}'], {"a", "c"}),
    ],
)
def test_where_narrows_recall(memory, words, conditions, expected):
    for floor, session in enumerate("abc", 1):
        metadata = {"floor": floor, "tags": ["flat", f"{session}<c"]}
        memory.add("A boiler", session=session, at=f"2025-0{floor}-01", metadata=metadata)
    flags = [f"--where={condition}" for condition in conditions]

    assert {hit["session"] for hit in words("recall", "boiler", *flags, "--json").json} == expected


def test_a_long_hit_is_cut_on_screen_and_says_so(memory, words):
    memory.add("boiler " * 1000)

    shown = words("recall", "boiler").out

    assert len(shown) < 1200
    assert "--json prints all" in shown


def test_context_prints_what_a_model_would_be_given(memory, words):
    memory.add("The boiler code is 4471", at="2025-03-01")

    printed = words("context", "What is the boiler code?").out

    assert "4471" in printed
    assert printed == memory.context("What is the boiler code?").text + "\n"


def test_facts_are_current_unless_a_time_is_given(moved, run):
    assert [fact["value"] for fact in run("facts", "ana", "city", "--json").json] == ["Porto"]
    assert [fact["value"] for fact in run("facts", "--as-of=2024-06-01", "--json").json] == ["Oslo"]


def test_history_lists_each_window_oldest_first(moved, run):
    rows = [line.split()[:5] for line in run("history", "ana").out.splitlines()]

    assert rows[1:] == [
        ["ana", "city", "Oslo", "2024-01-01", "2025-06-01"],
        ["ana", "city", "Porto", "2025-06-01", "-"],
    ]


def test_explain_says_what_was_left_out_and_why(memory, words):
    memory.add("Invoice INV-2024-0042 was paid")
    other = memory.add("Invoice INV-2024-0043 was not paid")
    question = "Was invoice INV-2024-0042 paid?"
    reason = words("context", question, "--explain", "--json").json["left_out"][other.citation]

    explained = words("context", question, "--explain")

    assert explained.out == words("context", question).out
    assert f"Left out ({reason}):\n  {other.citation}  {other.text}" in explained.err


def test_explain_says_why_each_line_is_there(memory, words):
    memory.set_fact("user", "lives_in", "Porto")
    memory.add("The boiler code is 4471", at="2025-03-01")
    fact, message = memory.context("What is the boiler code?", profile=True).hits

    explained = words("context", "What is the boiler code?", "--profile", "--explain").err

    assert f"Shown (it is in the profile):\n  {fact.citation}  {fact.text}" in explained
    assert f"Shown (it matches best):\n  {message.citation}  {message.text}" in explained


def test_no_gate_fills_a_context_that_would_be_empty(memory, words):
    memory.add("The boiler was serviced")

    assert words("context", "Thanks!").out == ""
    assert "boiler" in words("context", "Thanks!", "--no-gate").out


def test_facts_are_those_that_the_chosen_reader_finds(model, run):
    run("add", "Please always answer in metric units.", "--words-only")

    def instructions(*flags):
        return len(run("facts", "user", "instruction", "--json", *flags).json)

    assert instructions() == instructions("--words-only") == 1
    assert instructions("--extract=rules") == 0


def test_facts_are_read_where_the_encoder_is_missing(memory, run, monkeypatch, tmp_path):
    monkeypatch.setenv("EVERWHEN_MODEL_DIR", str(tmp_path / "empty"))
    memory.add("I live in Porto.")

    assert [fact["value"] for fact in run("facts", "--json").json] == ["Porto"]
