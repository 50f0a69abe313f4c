"""Age erases messages, and neither revives what they ended nor calls off what they booked."""

import pytest

from everwhen import Memory
from tests.guarantees.clock import move_to
from tests.recall.chats import day, talk, values


@pytest.mark.parametrize("by", ["limit", "expiry"])
@pytest.mark.parametrize(
    ("predicate", "value", "news"),
    [
        ("instruction", "Never use emojis", "You can use emojis again"),
        ("lives_in", "Oslo", "I moved to Lisbon"),
        ("allergic_to", "eggs", "I'm no longer allergic to eggs"),
    ],
)
def test_what_was_ended_in_chat_stays_ended(real_memory, monkeypatch, by, predicate, value, news):
    real_memory.add_fact("user", predicate, value, valid_from=day(0))
    real_memory.add(news, at=day(5), expires="2100-01-01")

    if by == "limit":
        assert real_memory.forget_before(day(9)) == 1
    else:
        move_to(monkeypatch, "2100-01-01")

    assert real_memory.events(kind="message") == real_memory.facts() == []
    assert [(one.value, one.valid_to.date()) for one in real_memory.history()] == [
        (value, day(5).date())
    ]


def test_the_ending_repeats_no_text_and_survives_a_copy(memory, tmp_path):
    memory.set_fact("user", "lives_in", "Oslo", valid_from=day(0))
    talk(memory, day(5), "I moved to Lisbon")
    memory.forget_before(day(9))
    memory.export(tmp_path / "backup.jsonl")

    assert "Oslo" not in str(memory.events(kind="ending")[0].data)
    with Memory(tmp_path / "copy", embedder=None) as copy:
        copy.restore(tmp_path / "backup.jsonl")
        assert (copy.facts(), copy.verify().ok) == ([], True)
        talk(copy, day(20), "I live in Oslo")
        assert values(copy.history()) == ["Oslo", "Oslo"]


def test_a_plan_outlasts_an_age_limit_until_it_has_passed(real_memory, monkeypatch):
    talk(real_memory, day(0), "I have a dentist appointment on 20 June", "Noted.")
    talk(real_memory, day(1), "The dentist has been moved to 27 June", "Noted.")

    move_to(monkeypatch, "2025-05-01")
    assert real_memory.forget_before(day(30)) == 2
    assert [plan.when.day for plan in real_memory.upcoming(now="2025-05-01")] == [27]

    move_to(monkeypatch, "2025-07-01")
    assert real_memory.forget_before(day(30)) == 2
    assert real_memory.events(kind="message") == []
