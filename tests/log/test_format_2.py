"""Every release opens the stores and the exports that format 2 wrote. Never remake them."""

import pytest

from tests.guarantees.clock import move_to
from tests.guarantees.inspection import texts
from tests.log.old_stores import SOURCES, opened


@pytest.fixture(params=SOURCES)
def old(request, folder, embedder):
    with opened("format-2", request.param, folder, embedder) as memory:
        memory.flush()
        yield memory


def test_instructions_retractions_offsets_and_versions_can_be_read(old):
    cleo = old.scoped("cleo")

    assert old.scopes() == ["ana", "cleo", "default"]
    assert texts(old.recall("automobile")) == ["The car is parked outside 🚗"]
    assert [fact.value for fact in cleo.facts("user", "instruction")] == ["Answer in metric"]
    assert [(fact.value, fact.valid_to) for fact in cleo.history("cleo")] == [("Leeds", None)]
    assert cleo.sessions()[0].start.isoformat() == "2025-03-01T21:00:00-07:00"
    assert "twenty days" in cleo.recall("leave days")[0].text
    assert cleo.recall("parking bays")[0].source == "rules.md"


def test_what_expired_stays_gone_and_the_rest_expires_in_its_time(old, monkeypatch):
    cleo = old.scoped("cleo")
    assert cleo.add("replayed", session="codes", key="old").kind == "tombstone"
    assert texts(cleo.events(kind="message", session="codes")) == ["The gate code is 9902"]

    move_to(monkeypatch, "2200-01-01")

    assert cleo.events(kind="message", session="codes") == []
    assert old.verify().ok


@pytest.mark.parametrize("source", SOURCES)
def test_what_was_retracted_under_the_earlier_reader_stays_retracted(source, folder, model):
    with opened("format-2-chat", source, folder, model) as memory:
        assert [fact.value for fact in memory.history()] == ["peanuts", "Leeds", "Norvik", "Priya"]
        assert len(memory.upcoming(now="2025-03-10")) == 1
        assert memory.recall("Which firm employs me?")[0].event_id == memory.events()[2].id
        assert memory.verify().ok
