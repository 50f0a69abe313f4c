"""A time is read right, or refused; it is never guessed."""

from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from everwhen.ingest.files.timestamps import in_utc, read_time
from everwhen.ingest.files.turns import BadFileError


def chat(*times):
    return [{"role": "user", "content": "Hi", "timestamp": time} for time in times]


@pytest.mark.parametrize(
    "written",
    [
        "2025-03-14T15:30:00Z",
        "2025-03-14t17:30:00.000+02:00",
        "2025-03-14 15:30:00 UTC",
        "2025-03-14 10:30:00 -0500",
        "2025/3/14 15:30",
        "20250314153000",
        "14.03.2025, 15:30",
        "3/14/2025 3:30\u202fPM",
        "March 14th, 2025 at 3:30 p.m.",
        "14-MAR-25 15:30",
        "Fri, 14 Mar 2025 08:30:00 PDT",
        "Fri Mar 14 15:30:00 2025",
        "Fri Mar 14 2025 16:30:00 GMT+0100 (Central European Standard Time)",
        "2025-03-14 17:30 UTC+2",
        "15:30 14/03/2025",
        "2025年3月14日 15:30",
        1741966200,
        1741966200000,
        "1741966200.0",
    ],
)
def test_each_spelling_is_the_same_moment(written):
    assert in_utc(read_time(written, None)) == datetime(2025, 3, 14, 15, 30, tzinfo=UTC)


@pytest.mark.parametrize(
    ("written", "kept"),
    [
        ("2025-03-14T21:00:00-07:00", "2025-03-14T21:00:00-07:00"),
        ("14 Mar 2025 21:00 PDT", "2025-03-14T21:00:00-07:00"),
        ("14 Mar 2025 21:00", "2025-03-14T21:00:00"),
    ],
)
def test_an_offset_is_kept_and_none_is_made_up(written, kept):
    assert read_time(written, None).isoformat() == kept


def test_a_turns_key_is_the_same_in_every_release(load):
    turns = load("chat.json", chat("2025-03-14T21:00:00-07:00", "15 Mar 2025 09:00"))

    assert [turn.key for turn in turns] == ["7268be4e0c193c530580", "9888ad8a3869a820dc2e"]


def test_an_ambiguous_date_is_asked_about(refusal):
    error = refusal("chat.csv", "role,text,date\nuser,Hi,03/04/2025\n")

    assert error.endswith(
        'chat.csv, line 2: "03/04/2025" could be 3 April or March 4. '
        "Pass --day-first or --month-first."
    )


@pytest.mark.parametrize(("day_first", "month"), [(True, 4), (False, 3)])
def test_the_flag_settles_it(load, day_first, month):
    assert load("chat.json", chat("03/04/2025"), day_first=day_first)[0].at.month == month


def test_one_clear_date_settles_its_file(load):
    assert [turn.at.day for turn in load("chat.json", chat("03/04/2025", "25/04/2025"))] == [3, 25]


@pytest.mark.parametrize(
    ("times", "day_first", "cause"),
    [
        (["25/03/2025", "03/26/2025"], None, "different orders"),
        (["25/03/2025"], False, "with the month first"),
        (["25/03/14"], None, "two-digit year"),
        (["2025-02-30"], None, "can't be read"),
        (["2025-03-14 14.30"], None, "can't be read"),
        (["2025-13-03"], None, "can't be read"),
        (["March 2025"], None, "can't be read"),
        (["14 March"], None, "can't be read"),
        (["10:30"], None, "can't be read"),
        (["2025-03-14 10:30 IST"], None, "several zones"),
        ([45730.5], None, "spreadsheet"),
    ],
)
def test_a_doubtful_time_is_refused(refusal, times, day_first, cause):
    assert cause in refusal("chat.json", chat(*times), day_first=day_first)


def test_an_undated_turn_takes_the_time_of_the_one_before(load):
    turns = load("chat.json", chat("2020-01-02", None, "NULL"))

    assert [turn.at.year for turn in turns] == [2020] * 3


FORMATS = ["%d/%m/%Y %H:%M:%S", "%b %d, %Y %I:%M:%S %p", "%A %d %B %Y %H:%M:%S", "%Y%m%dT%H%M%S"]


@settings(max_examples=200)
@given(st.integers(0, 4_000_000_000), st.sampled_from(FORMATS))
def test_any_moment_comes_back_as_written(seconds, form):
    moment = datetime.fromtimestamp(seconds, UTC)

    assert in_utc(read_time(moment.strftime(form), True)) == moment


PIECES = [*"0 3 12 31 2025 0001 9999 mar pm T Z utc + - / . : , ²".split(), " "]


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join), st.none() | st.booleans())
def test_any_text_gives_a_time_in_utc_or_a_refusal(text, day_first):
    try:
        assert in_utc(read_time(text, day_first)).tzinfo is UTC
    except BadFileError as error:
        assert error.cause.endswith(".")
