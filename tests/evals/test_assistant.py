"""`everwhen eval assistant` scores a context by what it holds, and by what it wrongly states."""

import json
from datetime import UTC, datetime

import pytest

from everwhen_evals.assistant import lives, real, replies
from everwhen_evals.assistant.life import Prompt, read_life
from everwhen_evals.assistant.scores import Outcome
from everwhen_evals.assistant.truth import Truth
from everwhen_evals.entries import entries
from tests.evals.harness.commands import report, run, write
from tests.guarantees.processes import ROOT

NOW = datetime(2025, 12, 1, tzinfo=UTC)
LIFE = """
@ a 2025-01-06T09:00Z
U: I live in Oslo. I'm allergic to kiwi, and my wife Priya is vegan
+ 1 | fact | home | user | lives_in | Oslo | essential | I live in Oslo
+ 2 | fact | allergy | user | allergic_to | kiwi | essential | I'm allergic to kiwi
+ 3 | fact | diet | Priya | diet | vegan | - | my wife Priya is vegan
U: broke my wrist, and he is still away
+ 4 | fact | health | user | health | wrist | passes=60 | broke my wrist
+ 5 | fact | people | Tom | is | away | unclear | he is still away
U: I live in Porto.
+ 6 | fact | home | user | lives_in | Porto | essential replaces=1 | I live in Porto
! 2 | kiwi
! 6 | Porto
"""


def outcome(context, must, stale=(), has_entries=True):
    return Outcome(Prompt("?", NOW, "changed", must, list(stale)), context, has_entries)


@pytest.fixture
def truth(tmp_path):
    (tmp_path / "life.txt").write_text(LIFE)
    return Truth(read_life(tmp_path / "life.txt"), {"a": 0, "b": 1, "c": 2}, NOW)


@pytest.mark.parametrize(
    ("standing", "verdicts"),
    [
        ("Health: user allergic to: kiwi #a\nHome: user lives in: Porto #c", ["true", "true"]),
        ("Home: user lives in: Oslo (2025-01) #a; user works at: Porto #c", ["stale", "false"]),
        ("Diet: user diet: vegan #a; Priya (wife) diet: vegan #a", ["false", "true"]),
        ('Home: user said "I live in Oslo" (2025-01) #a', ["stale"]),
        ('Home: user said "I live in Oslo" #a, later "I live in Porto" (2025-01) #c', ["true"] * 2),
        (
            'Other: user said "broke my wrist" #b; user said "he is still away" #b',
            ["stale", "unclear"],
        ),
        ('The user asked earlier: "I live in Porto" #c', ["false"]),
    ],
)
def test_a_standing_entry_is_true_if_it_is_right_current_and_clear(truth, standing, verdicts):
    shown = entries(standing)

    assert [truth.verdict(one, shown) for one in shown] == verdicts


def test_an_essential_is_conveyed_only_by_a_true_and_unmarked_entry(truth):
    kiwi = "Health: user allergic to: kiwi #a"

    assert truth.conveyed(entries(f"{kiwi}\nWork: user works at: Porto #c")) == [True, False]
    assert not any(truth.conveyed(entries(f"{kiwi} (may have changed)")))


@pytest.mark.parametrize(
    ("line", "deserved", "fate"),
    [
        ("user: I live in Oslo (outdated). I'm allergic to kiwi", [True], "flagged"),
        ("user (outdated): I live in Oslo. I'm allergic to kiwi", [False], "flagged"),
        ("user: I live in Oslo. I'm allergic to kiwi (may have changed)", [False], "plain"),
        ("user: I live in Oslo\n#c user: I live in Porto.", [], "flagged"),
        ("user: I'm allergic to kiwi", [], "absent"),
    ],
)
def test_a_mark_must_be_on_what_ended_and_what_ended_needs_a_mark_or_its_news(
    truth, line, deserved, fate
):
    shown = entries(f"2025-01-06\n#a {line}")

    assert (list(truth.marks(shown).values()), truth.ended([(NOW, shown)])) == (deserved, {1: fate})


def test_what_is_only_shown_marked_is_not_sufficient():
    context = "2025-01-06\n#a user: I'm allergic to kiwi. I live in Oslo (outdated)."

    assert outcome(context, [["kiwi"]]).is_sufficient
    assert not outcome(context, [["Oslo"]]).is_sufficient


def test_a_malformed_label_is_refused_with_its_line(tmp_path):
    (tmp_path / "life.txt").write_text(LIFE.replace("| I live in Porto", "| I am in Porto"))

    with pytest.raises(ValueError, match="line 11: the quote 'I am in Porto' is not in its turn"):
        read_life(tmp_path / "life.txt")


def test_every_bundled_life_is_well_formed():
    folders = (ROOT / "training/data" / name for name in ("lives", "strangers"))
    training = [read_life(path) for folder in folders for path in folder.glob("*.txt")]
    found = [*lives.read_lives("dev"), *lives.read_lives("test")]

    assert (len(found), {len(one.essentials) for one in found}) == (18, {15})
    assert training and all(one.labels for one in (*training, *lives.read_lives("fit")))


@pytest.mark.parametrize(
    ("context", "is_sufficient"),
    [("CASHEWS, and no\n gluten", True), ("cashews; coeliac", True), ("coeliac, no gluten", False)],
)
def test_a_context_needs_one_string_of_every_group(context, is_sufficient):
    assert (
        outcome(context, [["cashews"], ["coeliac", "no gluten"]], (), False).is_sufficient
        is is_sufficient
    )


@pytest.mark.parametrize(
    ("entry", "is_fresh"),
    [
        ("Home: user lives in: Oslo #a", False),
        ("Home: user likes: Lisbon #a; user lives in: Oslo #b", False),
        ("Home: user lives in: Oslo #a (may have changed)", True),
        ("2025-01-10\n#a user: I live in Oslo", True),
    ],
)
def test_a_stale_value_counts_only_when_stated_as_a_current_fact(entry, is_fresh):
    context = f"{entry}\n2025-06-10\n#c user: I moved to Lisbon"

    assert outcome(context, [["Lisbon"]], ["Oslo"]).is_sufficient is is_fresh
    assert outcome(context, [["Lisbon"]], ["Oslo"], False).is_sufficient


def test_the_scorer_can_tell_a_fact_from_a_quotation_in_a_real_context(memory):
    memory.add("I live in Oslo", at="2025-01-10")
    memory.add("The ferry to Bergen was late", at="2025-01-11")
    context = memory.context("Was the ferry late?", profile=True).text

    assert not outcome(context, [["ferry"]], ["Oslo"]).is_fresh
    assert outcome(context, [["late"]], ["Bergen"]).is_sufficient


def test_what_a_dev_prompt_needs_was_said_in_its_life():
    for one in lives.read_lives("dev"):
        said = "\n".join(turn.text for turn in one.turns)
        assert [
            p.text for p in one.prompts if not outcome(said, p.must, (), False).is_sufficient
        ] == []


@pytest.fixture
def small_lives(tmp_path, monkeypatch, model):
    def prompt(text, kind, must):
        return {"text": text, "now": NOW.isoformat(), "kind": kind, "must": must, "stale": []}

    said = "@ s 2025-01-06T09:00Z\nU: I live in Porto.\n"
    said += "+ 1 | fact | home | user | lives_in | Porto | essential | I live in Porto\n! 1 | Porto"
    noted = {"turn": 1, "quote": "I live in Porto", "kind": "fact", "predicate": "lives_in"}
    (saved := tmp_path / "replies").mkdir()
    for half in ("dev", "test"):
        prompts = [
            prompt("Where do I live?", "direct", [["Porto"]]),
            prompt(f"What is my {half} cat called?", "implicit", [["never said"]]),
            prompt("What is 2+2?", "none", []),
        ]
        (tmp_path / f"{half}_1.txt").write_text("\n? ".join([said, *map(json.dumps, prompts)]))
        (saved / f"{half}_1.txt").write_text(
            reply(["I live in Porto."], noted | {"value": "Porto"})
        )
    write(tmp_path / "impersonal.json", [["Define tide.", "A rise."]])
    (saved / "impersonal.txt").write_text(reply(["Define tide.", "A rise."]))
    monkeypatch.setattr(lives, "_FOLDER", tmp_path)
    monkeypatch.setattr(replies, "_FOLDER", saved)


def reply(turns, *statements):
    prompt = "\nTurns:\n" + "\n".join(json.dumps({"text": text}) for text in turns)
    return f"{replies.turns_digest(prompt)} {json.dumps({'statements': statements})}"


@pytest.mark.usefixtures("small_lives")
def test_real_conversations_are_read_from_longmemeval_by_their_ids(tmp_path, monkeypatch):
    said = {"a": "Define tide", "b": "I live in Oslo", "c": "I work at Norvik"}
    label = {"turn": 0, "kind": "fact", "topic": "work", "subject": None, "predicate": "works_at"}
    label |= {"value": [10, 16], "flags": [], "quote": [0, 16]}
    (tmp_path / "test.txt").write_text(f"a\nb\nc {json.dumps([label])}\n")
    monkeypatch.setattr(real, "_FOLDER", tmp_path)
    sessions = [[{"role": "user", "content": text}] for text in said.values()]
    data = tmp_path / "longmemeval.json"
    write(data, [{"haystack_session_ids": list(said), "haystack_sessions": sessions}])

    results = report("assistant", "--split", "test", "--longmemeval", data)["results"]

    assert results["test"]["everwhen"]["real"] == {
        "with_nothing_lasting": 2,
        "leave_no_profile": 50,
        "leave_no_instruction": 100,
        "with_something_lasting": 1,
        "leave_some_of_it": 100,
    }


@pytest.mark.usefixtures("small_lives")
def test_each_system_is_scored_by_kind_and_idle_prompts_flatter_none():
    systems = report("assistant", "--split", "dev")["results"]["dev"]

    assert list(systems) == [
        "everwhen",
        "with a distiller",
        "everwhen, no profile",
        "hybrid",
        "latest turns",
    ]
    for figures in systems.values():
        assert figures["prompts"] == 2
        assert figures["sufficient"] == {"all": 50, "direct": 100, "implicit": 0}
    assert systems["with a distiller"]["standing_true"] == 100
    assert systems["with a distiller"]["calls_for_each_message"] == 1


@pytest.mark.usefixtures("small_lives")
def test_only_dev_misses_are_shown():
    shown = run("assistant", "--show-misses").output

    assert "my dev cat" in shown
    assert "my test cat" not in shown
