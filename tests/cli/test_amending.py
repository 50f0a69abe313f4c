"""statements, end, correct and retract."""

import pytest


@pytest.fixture
def moved(memory):
    memory.add("I live in Porto.", at="2025-03-03")
    memory.add("I moved to Lisbon.", at="2025-09-15")


def cities(memory, **when):
    return [fact.value for fact in memory.facts("user", "lives_in", **when)]


def test_a_statement_is_listed_with_how_it_stands_and_every_source(memory, words):
    sources = [memory.add("I live in Porto.", at=day) for day in ("2025-03-03", "2025-04-01")]
    (statement,) = memory.statements()
    memory.withhold(statement.id)

    row = words("statements").out.splitlines()[1]

    assert row.split()[-5:] == [
        "withheld",
        "reader",
        *(one.citation for one in sources),
        statement.id,
    ]


def test_a_fact_is_retracted_by_the_id_that_history_prints(moved, memory, words):
    id_ = words("history").out.split()[-1]

    assert words("retract", id_).out == "Retracted: user lives_in Lisbon\n"
    assert cities(memory) == ["Porto"]
    assert "I moved to Lisbon." in [event.text for event in memory.events()]
    assert "`everwhen history`" in words("retract", id_).err


def test_what_has_ended_was_still_true_before(moved, memory, words):
    id_ = words("statements").out.split()[-1]

    assert words("end", id_, "--at=2025-11-01").out == "Ended: user lives_in Lisbon\n"
    assert (cities(memory), cities(memory, as_of="2025-10-01")) == ([], ["Lisbon"])


def test_nothing_ends_before_it_starts(moved, memory, words):
    outcome = words("end", memory.statements()[-1].id, "--at=2025-01-01")

    assert (outcome.status, cities(memory)) == (1, ["Lisbon"])
    assert "retract" in outcome.err


def test_the_right_value_takes_the_wrong_ones_place_and_time(moved, memory, words):
    corrected = words("correct", memory.statements()[0].id, "Braga", "--json").json

    assert memory.get(corrected["citation"]).data["value"] == "Braga"
    assert (cities(memory), cities(memory, as_of="2025-04-01")) == (["Lisbon"], ["Braga"])


@pytest.mark.parametrize("arguments", [["end"], ["retract"], ["correct", "Braga"], ["withhold"]])
def test_another_scopes_statement_is_out_of_reach(moved, memory, words, arguments):
    command, *rest = arguments

    outcome = words(command, memory.statements()[-1].id, *rest, "--scope=ben")

    assert (outcome.status, outcome.out, cities(memory)) == (1, "", ["Lisbon"])
