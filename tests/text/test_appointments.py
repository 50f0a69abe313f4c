"""The words of a plan give its day and its hour."""

from datetime import UTC, datetime

import pytest

from everwhen.text.english.dates.appointments import find_appointment

MONDAY = datetime(2025, 3, 3, 10, tzinfo=UTC)


@pytest.mark.parametrize(
    ("words", "start"),
    [
        ("Friday at three", "03-07 15:00"),
        ("Friday at half past ten", "03-07 10:30"),
        ("quarter to 4 on Friday", "03-07 15:45"),
        ("Friday 3-4pm", "03-07 15:00"),
        ("Friday 11-1pm", "03-07 11:00"),
        ("Friday from 9 to 5pm", "03-07 09:00"),
        ("Friday at one of the cafes", "03-07 00:00"),
        ("Friday at 221 Baker Street", "03-07 00:00"),
        ("Friday at 3 on Baker Street", "03-07 15:00"),
        ("in 2 hours", "03-03 12:00"),
        ("in two weeks", "03-17 00:00"),
        ("a week on Friday at 9am", "03-14 09:00"),
        ("a week tomorrow", "03-11 00:00"),
    ],
)
def test_a_plan_starts_when_its_words_say(words, start):
    assert f"{find_appointment(words, MONDAY, None).start:%m-%d %H:%M}" == start


def test_a_move_from_one_hour_to_another_gives_the_second():
    old = find_appointment("Friday at 3pm", MONDAY, None)

    assert find_appointment("moved from 3 to 4pm", MONDAY, old).start.hour == 16
