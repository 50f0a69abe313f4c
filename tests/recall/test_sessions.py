"""Messages are listed as conversations."""

from datetime import timedelta

import pytest

from everwhen import InvalidArgumentError
from tests.recall.chats import day


def listed(memory, **options):
    return [(one.name, one.messages) for one in memory.sessions(**options)]


def test_named_sessions_are_listed_oldest_first_however_they_were_written(memory):
    memory.add("Later", session="b", at=day(2))
    memory.add("Much later", session="a", at=day(5))
    memory.add("First", session="a", at=day(0))

    assert listed(memory) == [("a", 2), ("b", 1)]
    assert listed(memory, last=1) == [("b", 1)]
    assert listed(memory, last=9) == listed(memory)
    first = memory.sessions()[0]
    assert (first.start.date(), first.end.date()) == (day(0).date(), day(5).date())


def test_without_a_name_a_pause_of_over_half_an_hour_starts_a_new_one(memory):
    for minutes in (0, 30, 60, 91, 600):
        memory.add(f"Minute {minutes}", at=day(0) + timedelta(minutes=minutes))

    assert listed(memory) == [(None, 3), (None, 1), (None, 1)]


def test_only_the_messages_that_stand_are_counted(memory):
    assert memory.sessions() == []
    memory.add("I live in Leeds", session="a", key="1", at=day(0))
    memory.add("I live in York", session="a", key="1", at=day(0))
    memory.forget(memory.add("Secret", session="b", at=day(1)).id)
    memory.add_document("A handbook", source="handbook")
    memory.add_item("theme", {"dark": True}, session="a")
    memory.set_fact("ana", "city", "Oslo")
    memory.scoped("other").add("Hello", session="c")

    assert listed(memory) == [("a", 1)]


@pytest.mark.parametrize("last", [0, -1, "2"])
def test_a_bad_count_is_refused(memory, last):
    with pytest.raises(InvalidArgumentError, match="last"):
        memory.sessions(last=last)
