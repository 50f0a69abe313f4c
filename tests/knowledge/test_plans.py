"""A plan is upcoming until it passes, is moved or is called off."""

import pytest

from tests.recall.chats import day, talk, wall


def dates(memory, now=None, **options):
    plans = memory.upcoming(now=now or day(3), **options)
    return [f"{plan.when:%m-%d %H:%M}".removesuffix(" 00:00") for plan in plans]


def test_a_plan_is_made_moved_and_cancelled(person):
    (made,) = talk(person, day(0), "Dentist on the 9th")
    assert dates(person) == ["03-09"]
    assert person.upcoming(now=day(3))[0].citation == made.citation

    (moved,) = talk(person, day(1), "dentist's been moved to the 16th")
    assert dates(person) == ["03-16"]
    assert person.upcoming(now=day(3))[0].event_id == moved.id

    talk(person, day(2), "cancelled the dentist")
    assert dates(person) == []
    assert "coming up," not in person.context("What's coming up?", now=day(3)).text


@pytest.mark.parametrize(
    ("text", "when"),
    [
        ("I have a job interview on Friday at 3pm", "03-07 15:00"),
        ("We fly to Lisbon on 2 April", "04-02"),
        ("I've got a haircut tomorrow at 9:30am", "03-04 09:30"),
        ("My driving test is in two weeks", "03-17"),
    ],
)
def test_its_date_counts_from_when_it_was_said(person, text, when):
    talk(person, day(0), text)

    assert dates(person, day(0)) == [when]


@pytest.mark.parametrize(
    ("role", "text"),
    [
        ("user", "I went to the dentist on Friday"),
        ("user", "What will the weather be on Friday?"),
        ("assistant", "I have a dentist appointment on Friday"),
        ("tool", "I have a dentist appointment on Friday"),
    ],
)
def test_not_every_date_is_a_plan(person, role, text):
    person.add(text, role=role, at=day(0))
    person.flush()

    assert dates(person, day(0)) == []


def test_a_move_in_other_words_leaves_the_other_plans_alone(person):
    talk(person, day(0), "Taking Biscuit to the vet on Wednesday")
    talk(person, day(0).replace(hour=15), "I have a job interview on Thursday")
    talk(person, day(1), "the vet pushed us back to Friday")

    assert dates(person, day(1)) == ["03-06", "03-07"]


def test_erasing_a_cancellation_brings_the_plan_back(person):
    talk(person, day(0), "I have a dentist appointment on the 9th")
    (cancelled,) = talk(person, day(1), "I cancelled the dentist appointment")

    person.forget(cancelled.id)

    assert dates(person) == ["03-09"]


@pytest.fixture(scope="module")
def busy(shared):
    memory = shared.scoped("plans")
    talk(memory, day(0), "We fly to Lisbon on 2 April")
    talk(memory, day(1), "I have a dentist appointment on 9 March")
    talk(memory, day(2), "I have a job interview on Friday at 3pm")
    return memory


def test_plans_are_listed_soonest_first_until_they_pass(busy):
    assert dates(busy) == ["03-07 15:00", "03-09", "04-02"]
    assert dates(busy, until="2025-03-31") == ["03-07 15:00", "03-09"]
    assert dates(busy, wall("2025-03-09 20:00")) == ["03-09", "04-02"]
    assert dates(busy, wall("2025-04-03")) == []


def test_asking_what_is_coming_up_gives_them_with_their_dates(busy):
    text = busy.context("What's coming up?", now=day(5)).text

    assert all(date in text for date in ("2025-03-09", "2025-04-02"))
    assert "interview" not in text


def test_asking_for_the_next_one_gives_its_date(busy):
    assert "2025-03-09" in busy.context("When is my next dentist appointment?", now=day(3)).text


def test_the_standing_part_names_only_those_of_the_next_few_days(busy):
    standing = busy.context("hello", profile=True, now=day(3)).standing

    assert ("interview" in standing, "Lisbon" in standing) == (True, False)


def test_without_the_heads_there_are_none(memory):
    talk(memory, day(0), "I have a dentist appointment on the 9th")

    assert dates(memory) == []


@pytest.mark.parametrize(
    ("first", "second", "cancellation"),
    [
        ("My flight to Rome", "My flight to Oslo", "My flight to Rome is cancelled"),
        ("my flight to rome", "my flight to oslo", "i cancelled the rome flight"),
        ("My flight LX318", "My flight LX319", "LX318 is cancelled"),
        (
            "My dentist appointment",
            "Another dentist appointment",
            "The dentist appointment on June 20 is cancelled",
        ),
    ],
)
def test_two_plans_of_a_kind_are_two_and_cancelling_one_leaves_the_other(
    person, first, second, cancellation
):
    talk(person, day(0), f"{first} is on June 20.")
    talk(person, day(1), f"{second} is on June 27.")
    assert dates(person) == ["06-20", "06-27"]

    talk(person, day(2), cancellation)
    assert dates(person) == ["06-27"]


@pytest.mark.parametrize("other", ["My flight to Oslo", "Flight LX319", "My sister's flight"])
def test_cancelling_what_was_never_mentioned_cancels_nothing(person, other):
    talk(person, day(0), "My flight LX318 to Rome is on June 20.")
    talk(person, day(1), f"{other} is cancelled")

    assert [one.status for one in person.statements(kind="plan")] == ["current"]


@pytest.mark.parametrize("date", ["Feb 30", "the 31st of April"])
def test_a_move_to_no_date_only_casts_doubt(person, date):
    talk(person, day(0), "I have a dentist appointment on June 20")
    talk(person, day(1), f"dentist moved to {date}")

    assert dates(person) == ["06-20"]
    assert [one.status for one in person.statements(kind="plan")] == ["doubted"]
    text = person.context("What's coming up?", now=day(3)).text
    assert "on June 20 (may have changed)" in text and f"user: dentist moved to {date}" in text


@pytest.mark.parametrize("date", ["31 December 9999", "June 20, 3025", "30 February"])
def test_a_date_that_cannot_be_is_no_plan(person, date):
    talk(person, day(0), f"My flight is on {date}")

    assert dates(person) == []


def test_a_cancelled_booking_stays_cancelled_when_it_is_edited(person):
    booked = {"session": "chat", "key": "m1", "at": day(0)}
    person.add("I have a dentist apointment on 9 March", **booked)
    talk(person, day(1), "I cancelled the dentist appointment")
    person.add("I have a dentist appointment on 9 March", **booked)

    assert dates(person) == []
