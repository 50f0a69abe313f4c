"""`everwhen eval assistant` scores a context by what it holds, and by what it wrongly states."""

from datetime import UTC, datetime

import pytest

from everwhen_evals.assistant import Outcome, year
from tests.evals.harness.commands import report, run, write

NOW = datetime(2025, 12, 1, tzinfo=UTC)


def outcome(context, must, stale=(), system="everwhen"):
    return Outcome(system, year.Prompt("?", NOW, "changed", must, list(stale)), context)


@pytest.mark.parametrize(
    ("context", "is_sufficient"),
    [("CASHEWS, and no\n gluten", True), ("cashews; coeliac", True), ("coeliac, no gluten", False)],
)
def test_a_context_needs_one_string_of_every_group(context, is_sufficient):
    assert outcome(context, [["cashews"], ["coeliac", "no gluten"]]).is_sufficient is is_sufficient


@pytest.mark.parametrize(
    ("entry", "is_fresh"),
    [
        ("user lives in: Oslo [#a]", False),
        ("user likes: Lisbon [#a]; lives in: Oslo [#b]", False),
        ("user lives in: Oslo (may have changed) [#a]", True),
        ("[#a] 2025-01-10 user: I live in Oslo", True),
    ],
)
def test_a_stale_value_counts_only_when_stated_as_a_current_fact(entry, is_fresh):
    context = f"{entry}\n[#c] 2025-06-10 user: I moved to Lisbon"

    assert outcome(context, [["Lisbon"]], ["Oslo"]).is_sufficient is is_fresh
    assert outcome(context, [["Lisbon"]], ["Oslo"], "hybrid").is_sufficient


def test_the_scorer_can_tell_a_fact_from_a_quotation_in_a_real_context(memory):
    memory.add("I live in Oslo", at="2025-01-10")
    memory.add("The ferry to Bergen was late", at="2025-01-11")
    context = memory.context("Was the ferry late?", profile=True).text

    assert not outcome(context, [["ferry"]], ["Oslo"]).is_fresh
    assert outcome(context, [["late"]], ["Bergen"]).is_sufficient


def test_what_a_dev_prompt_needs_was_said_in_its_year():
    for one in year.years("dev"):
        said = "\n".join(turn["text"] for turn in one.turns)
        assert [p.text for p in one.prompts if not outcome(said, p.must).is_sufficient] == []


@pytest.fixture
def small_years(tmp_path, monkeypatch, model):
    def prompt(text, kind, must):
        return {"text": text, "now": NOW.isoformat(), "kind": kind, "must": must, "stale": []}

    said = {"session": "s", "at": "2025-01-06T09:00Z", "role": "user", "text": "I live in Porto."}
    for half in ("dev", "test"):
        prompts = [
            prompt("Where do I live?", "direct", [["Porto"]]),
            prompt(f"What is my {half} cat called?", "implicit", [["never said"]]),
            prompt("What is 2+2?", "none", []),
        ]
        write(tmp_path / f"{half}_1.json", {"turns": [said], "prompts": prompts})
    write(tmp_path / "impersonal.json", [["Define tide.", "A rise."]])
    monkeypatch.setattr(year, "_FOLDER", tmp_path)


@pytest.mark.usefixtures("small_years")
def test_each_system_is_scored_by_kind_and_idle_prompts_flatter_none():
    systems = report("assistant", "--split", "dev")["results"]["dev"]

    assert list(systems) == ["everwhen", "everwhen, no profile", "hybrid", "latest turns"]
    for figures in systems.values():
        assert figures["prompts"] == 2
        assert figures["sufficient"] == {"all": 50, "direct": 100, "implicit": 0}


@pytest.mark.usefixtures("small_years")
def test_only_dev_misses_are_shown():
    shown = run("assistant", "--show-misses").output

    assert "my dev cat" in shown
    assert "my test cat" not in shown
