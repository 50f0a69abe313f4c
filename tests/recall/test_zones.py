"""Days are the person's own, wherever they are and whatever the clocks do."""

from datetime import UTC, timedelta
from uuid import uuid4
from zoneinfo import ZoneInfo

import pytest
from hypothesis import Phase, example, given, settings
from hypothesis import strategies as st

from everwhen import InvalidArgumentError, Memory
from tests.citations import anonymous
from tests.recall.chats import talk, wall

YESTERDAY = "what did I say yesterday?"


@pytest.mark.parametrize(
    ("zone", "said", "now"),
    [
        (None, "2025-06-10T21:00-07:00", "2025-06-11T08:00-07:00"),
        (None, "2025-06-10T06:00+13:00", "2025-06-11T20:00+13:00"),
        ("America/Los_Angeles", "2025-06-10T21:00", "2025-06-11T08:00"),
        ("America/Los_Angeles", "2025-06-11T04:00Z", "2025-06-11T15:00Z"),
    ],
)
def test_a_message_is_found_and_shown_under_its_local_day(memory, zone, said, now):
    local = memory.scoped("local", timezone=zone)
    local.add("The kayak needs a new paddle", at=said)

    for context in (local.context(YESTERDAY, now=now), local.context("What does the kayak need?")):
        assert "\n2025-06-10\n# user: The kayak" in anonymous(context.text)
    assert str(local.sessions()[0].start.date()) == "2025-06-10"


@pytest.mark.parametrize("date", [wall("2025-03-09"), wall("2025-11-02")], ids=["23h", "25h"])
def test_a_day_on_which_the_clocks_change_runs_from_midnight_to_midnight(memory, date):
    local = memory.scoped("local", timezone="America/New_York")
    for word, minutes in [("before", -10), ("first", 10), ("last", 1430), ("after", 1450)]:
        local.add(f"Parcel {word}", at=date + timedelta(minutes=minutes))

    hits = local.context(YESTERDAY, now=date + timedelta(hours=36)).hits

    assert sorted(hit.text for hit in hits) == ["Parcel first", "Parcel last"]


def test_a_time_with_no_zone_is_read_with_the_offset_of_its_season(folder):
    with Memory(folder, embedder=None, timezone="Europe/London") as memory:
        events = [memory.add("Noon", at=f"2025-{month}-15T12:00") for month in ("01", "07")]

    assert [event.at.astimezone(UTC).hour for event in events] == [12, 11]


def test_a_pause_is_real_time_when_the_clocks_go_forward(memory):
    local = memory.scoped("local", timezone="America/New_York")
    local.add("Still up", at="2025-03-09T01:55")
    local.add("Ten minutes on", at="2025-03-09T03:05")

    assert [one.messages for one in local.sessions()] == [2]


def test_a_plan_keeps_its_hour_across_a_change_of_the_clocks(person):
    local = person.scoped(person.scope, timezone="America/New_York")
    talk(local, wall("2025-03-06 22:00"), "I have a job interview on Monday at 3pm")

    (plan,) = local.upcoming(now="2025-03-07")

    assert plan.when.isoformat() == "2025-03-10T15:00:00-04:00"
    assert local.upcoming(now="2025-03-10T14:30") == [plan]
    assert local.upcoming(now="2025-03-10T15:30") == []


def test_a_view_keeps_its_zone_unless_it_is_given_another(memory):
    tokyo = memory.scoped("a", timezone="Asia/Tokyo")

    assert (memory.timezone, tokyo.scoped("b").timezone) == (None, "Asia/Tokyo")
    assert tokyo.scoped("b", timezone="UTC").timezone == "UTC"


@pytest.mark.parametrize("name", ["Mars/Olympus", "", "Europe", 7])
def test_an_unknown_zone_is_refused(memory, name):
    with pytest.raises(InvalidArgumentError, match="IANA"):
        memory.scoped("a", timezone=name)


ZONES = ["America/Los_Angeles", "Pacific/Auckland", "Asia/Kathmandu", "Europe/London"]
HISTORY = [
    "I live in Leeds",
    "I went to the pottery class yesterday",
    "I have a dentist appointment on Friday at 3pm",
    "We moved to Sheffield last week",
    "My sister is visiting tomorrow",
    "The pottery glaze cracked today",
]
QUESTIONS = [
    YESTERDAY,
    "What did we talk about last week?",
    "What did we cover two chats ago?",
    "What happened with the pottery two days ago?",
    "Where did I live last month?",
    "What's coming up?",
]
# Clocks change in the small hours, when a wall-clock time may not exist or may come twice.
HOURS = st.sampled_from([0, 5, 12, 18, 23])


def answers(shared, zone, is_named, times, now):
    """All that a history's memory says, in wall-clock times and without its ids."""
    memory = shared.scoped(uuid4().hex, timezone=zone if is_named else None)
    tzinfo = None if is_named else ZoneInfo(zone)
    memory.add_messages(
        {"role": "user", "content": text, "at": at.replace(tzinfo=tzinfo)}
        for text, at in zip(HISTORY, times, strict=True)
    )
    memory.flush()
    now = now.replace(tzinfo=tzinfo)
    contexts = (memory.context(one, now=now, profile=True).text for one in QUESTIONS)
    return {
        "recall": [[hit.text for hit in memory.recall(one, now=now)] for one in QUESTIONS],
        "context": [anonymous(text) for text in contexts],
        "upcoming": [(p.text, f"{p.when:%F %R}") for p in memory.upcoming(now=now)],
        "sessions": [(f"{s.start:%F %R}", f"{s.end:%F %R}", s.messages) for s in memory.sessions()],
    }


@settings(max_examples=15, phases=[Phase.explicit, Phase.generate])
@given(
    zone=st.sampled_from(ZONES),
    is_named=st.booleans(),
    first=st.sampled_from(["2025-03-03", "2025-03-26", "2025-06-27", "2025-10-28", "2025-12-28"]),
    steps=st.lists(st.tuples(st.integers(0, 9), HOURS), min_size=7, max_size=7, unique=True),
)
@example("America/Los_Angeles", True, "2025-03-03", [(n + 1, 23) for n in range(7)])
@example("America/Los_Angeles", False, "2025-03-03", [(n, 5) for n in range(7)])
@example("America/Los_Angeles", False, "2025-10-28", [(n, 0) for n in range(7)])
def test_the_same_wall_clock_times_in_another_zone_give_the_same_answers(
    shared, zone, is_named, first, steps
):
    start = wall(first)
    *times, now = (start + timedelta(days, hours=hour, minutes=20) for days, hour in sorted(steps))

    assert answers(shared, zone, is_named, times, now) == answers(shared, "UTC", True, times, now)
