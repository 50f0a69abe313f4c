"""forget and prune."""

from datetime import UTC, datetime, timedelta

import pytest


def texts(memory):
    return [event.text for event in memory.events()]


def test_forget_takes_a_citation_a_session_or_a_document(memory, words):
    cited = memory.add("one").citation
    memory.add("two", session="s")
    memory.add_document("three", source="notes.md")
    memory.add("four")

    for target in (cited, "--session=s", "--document=notes.md"):
        assert words("forget", target).out == "Erased 1 event.\n"

    assert texts(memory) == ["four"]


@pytest.fixture
def told_twice(memory):
    return [
        memory.add("I'm allergic to peanuts.", session="a", at="2025-03-03T10:00"),
        memory.add("So, no peanuts for you.", role="assistant", session="a", at="2025-03-03T10:01"),
        memory.add("I'm allergic to peanuts.", session="b", at="2025-04-01"),
    ]


def test_forget_says_which_replies_went_and_what_still_says_the_same(told_twice, memory, words):
    first, reply, again = told_twice

    assert words("forget", first.citation).out.splitlines() == [
        "Erased 2 events.",
        f"Among them, replies that repeated it: {reply.citation}",
        "These still say the same, and were not erased:",
        f"  {again.citation}  I'm allergic to peanuts.",
    ]
    assert memory.events() == [again]


def test_several_messages_are_forgotten_at_once_and_replies_can_be_kept(told_twice, memory, words):
    first, reply, again = told_twice

    outcome = words("forget", first.id, again.id, "--keep-replies", "--json")

    assert outcome.json == {"erased": 2, "replies": [], "same": []}
    assert memory.events() == [reply]


def test_a_mistyped_id_among_several_is_named(memory, words):
    outcome = words("forget", "#typo", memory.add("one").id)

    assert (outcome.status, texts(memory)) == (1, [])
    assert "#typo. The rest was erased." in outcome.err


def test_forget_takes_the_short_citation_that_a_context_prints(memory, words):
    memory.add("The boiler code is 4471")
    (hit,) = memory.context("What is the boiler code?").hits

    assert (words("forget", hit.citation).status, texts(memory)) == (0, [])


@pytest.mark.parametrize(
    "targets", [[], ["--session=s", "--all"], ["--session=typo"], ["--session=s", "--keep-replies"]]
)
def test_forget_fails_when_it_erases_nothing(memory, words, targets):
    memory.add("one", session="s")

    assert words("forget", *targets).status != 0
    assert texts(memory) == ["one"]


@pytest.mark.parametrize(
    ("flags", "answer", "left"),
    [([], b"", ["one"]), ([], b"n\n", ["one"]), ([], b"y\n", []), (["--yes"], b"", [])],
)
def test_a_whole_scope_is_erased_only_when_confirmed(memory, words, flags, answer, left):
    memory.scoped("ana").add("one")
    memory.add("other")

    outcome = words("forget", "--scope=ana", "--all", *flags, stdin=answer)

    assert outcome.status == (1 if left else 0)
    assert (texts(memory.scoped("ana")), texts(memory)) == (left, ["other"])


@pytest.fixture
def aged(memory):
    scopes = [memory.scoped("ana"), memory.scoped("ben")]
    for scope in scopes:
        scope.add("old", at=datetime.now(UTC) - timedelta(100))
        scope.add("new", at=datetime.now(UTC) - timedelta(80))
    return lambda: [texts(scope) for scope in scopes]


def test_an_age_limit_applies_to_every_scope_and_again_finds_nothing(aged, run):
    assert run("prune", "--older-than=90", "--yes", "--json").json["erased"] == 2
    assert aged() == [["new"], ["new"]]
    assert run("prune", "--older-than=90", "--json").json["erased"] == 0


def test_an_age_limit_keeps_to_a_named_scope(aged, run):
    run("prune", "--older-than=90", "--scope=ben", stdin=b"y\n")

    assert aged() == [["old", "new"], ["new"]]


def test_a_dry_run_counts_and_erases_nothing(aged, run):
    shown = run("prune", "--older-than=90", "--dry-run", "--yes").out.splitlines()

    assert [line.split() for line in shown[1:3]] == [["ana", "1"], ["ben", "1"]]
    assert shown[3].startswith("Would erase 2 messages")
    assert aged() == [["old", "new"]] * 2


@pytest.mark.parametrize(
    "flags",
    [
        ["--older-than=90"],
        ["--yes"],
        ["--yes", "--older-than=0"],
        ["--yes", "--before="],
        ["--yes", "--older-than=90", "--before=2999-01-01"],
    ],
)
def test_prune_needs_one_clear_limit_and_consent(aged, run, flags):
    assert run("prune", *flags).status in (1, 2)
    assert aged() == [["old", "new"]] * 2


def test_a_limit_with_no_zone_is_read_in_the_given_one(memory, run):
    memory.add("evening", at="2025-03-01T21:00-07:00")
    memory.add("morning", at="2025-03-02T08:00-07:00")

    run("prune", "--before=2025-03-02", "--timezone=America/Phoenix", "--yes")

    assert texts(memory) == ["morning"]
