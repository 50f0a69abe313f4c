"""Dates as people type them become windows, and ordinary words and numbers do not."""

from datetime import UTC, datetime, timedelta, timezone

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from everwhen.text.english.dates import find_times
from everwhen.text.english.questions import asks_about_past, asks_when

WEDNESDAY = datetime(2024, 7, 17, 15, tzinfo=UTC)


def utc(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC)


def table(rows):
    return [tuple(cell.strip() for cell in row.split("|")) for row in rows.strip().splitlines()]


EXPRESSIONS = table("""
    today                          | 2024-07-17       | 2024-07-18
    yesterday                      | 2024-07-16       | 2024-07-17
    the day before yesterday       | 2024-07-15       | 2024-07-16
    the day after tomorrow         | 2024-07-19       | 2024-07-20
    yesterday afternoon            | 2024-07-16 12:00 | 2024-07-16 18:00
    last night                     | 2024-07-16 18:00 | 2024-07-17 06:00
    this morning                   | 2024-07-17       | 2024-07-17 12:00
    the other day                  | 2024-07-10       | 2024-07-17
    last week                      | 2024-07-08       | 2024-07-15
    the week before last           | 2024-07-01       | 2024-07-08
    in the last week               | 2024-07-10       | 2024-07-18
    last weekend                   | 2024-07-13       | 2024-07-15
    two weekends ago               | 2024-07-06       | 2024-07-08
    last tuesday                   | 2024-07-16       | 2024-07-17
    last wed                       | 2024-07-10       | 2024-07-11
    on friday                      | 2024-07-12       | 2024-07-13
    next Monday                    | 2024-07-22       | 2024-07-23
    on Monday of last week         | 2024-07-08       | 2024-07-09
    3 days ago                     | 2024-07-14       | 2024-07-15
    3d ago                         | 2024-07-14       | 2024-07-15
    2 hours ago                    | 2024-07-17 12:30 | 2024-07-17 13:30
    2 wks ago                      | 2024-06-30       | 2024-07-07
    twenty-one days ago            | 2024-06-26       | 2024-06-27
    two or three days ago          | 2024-07-14       | 2024-07-16
    a couple of days ago           | 2024-07-14       | 2024-07-16
    about a month ago              | 2024-06-01       | 2024-07-03
    a few months back              | 2024-02-01       | 2024-06-02
    a year and a half ago          | 2022-07-17       | 2023-07-18
    three days from now            | 2024-07-20       | 2024-07-21
    in the past three months       | 2024-04-17       | 2024-07-18
    over the next 2 weeks          | 2024-07-17       | 2024-08-01
    last summer                    | 2023-06-01       | 2023-09-01
    last winter                    | 2023-12-01       | 2024-03-01
    the summer of 2019             | 2019-06-01       | 2019-09-01
    earlier this year              | 2024-01-01       | 2024-07-18
    at the end of the month        | 2024-07-21       | 2024-08-01
    next month                     | 2024-08-01       | 2024-09-01
    last quarter                   | 2024-04-01       | 2024-07-01
    in March                       | 2024-03-01       | 2024-04-01
    in may                         | 2024-05-01       | 2024-06-01
    in   NOVEMBER                  | 2023-11-01       | 2023-12-01
    last July                      | 2023-07-01       | 2023-08-01
    in March last year             | 2023-03-01       | 2023-04-01
    March 2024                     | 2024-03-01       | 2024-04-01
    sept '21                       | 2021-09-01       | 2021-10-01
    3rd of May, 2023               | 2023-05-03       | 2023-05-04
    the fourth of July             | 2024-07-04       | 2024-07-05
    May 3                          | 2024-05-03       | 2024-05-04
    Dec. 1,2023                    | 2023-12-01       | 2023-12-02
    Friday, May 3                  | 2024-05-03       | 2024-05-04
    on the 10th                    | 2024-07-10       | 2024-07-11
    first week of June 2023        | 2023-06-01       | 2023-06-08
    the last week of June          | 2024-06-24       | 2024-07-01
    the second Sunday in May       | 2024-05-12       | 2024-05-13
    the first half of 2023         | 2023-01-01       | 2023-07-01
    end of April                   | 2024-04-21       | 2024-05-01
    mid-February                   | 2024-02-10       | 2024-02-20
    Q2 2024                        | 2024-04-01       | 2024-07-01
    the last quarter of 2022       | 2022-10-01       | 2023-01-01
    2024-03-01                     | 2024-03-01       | 2024-03-02
    as of 2024/3/1                 | 2024-03-01       | 2024-03-02
    2024-03                        | 2024-03-01       | 2024-04-01
    2024-03-01T10:00:05+02:00      | 2024-03-01 08:00:05 | 2024-03-01 08:00:06
    2024-03-01 10:30               | 2024-03-01 10:30 | 2024-03-01 10:31
    in 2019                        | 2019-01-01       | 2020-01-01
    in the 1990s                   | 1990-01-01       | 2000-01-01
    on 7/22                        | 2023-07-22       | 2023-07-23
    22/7/2023                      | 2023-07-22       | 2023-07-23
    03.04.2023                     | 2023-04-03       | 2023-04-04
    at Christmas                   | 2023-12-25       | 2023-12-26
    Valentine’s Day                | 2024-02-14       | 2024-02-15
    on new years eve               | 2023-12-31       | 2024-01-01
    New Year's Day                 | 2024-01-01       | 2024-01-02
    St. Patrick's Day              | 2024-03-17       | 2024-03-18
    Easter 2025                    | 2025-04-20       | 2025-04-21
    last Thanksgiving              | 2023-11-23       | 2023-11-24
    on Black Friday                | 2023-11-24       | 2023-11-25
    two days before Christmas      | 2023-12-23       | 2023-12-24
    the Sunday before May 3        | 2024-04-28       | 2024-04-29
    the week after May 3           | 2024-05-04       | 2024-05-11
    May 3-5                        | 2024-05-03       | 2024-05-06
    from march to may 2023         | 2023-03-01       | 2023-06-01
    from December until February   | 2023-12-01       | 2024-03-01
    between 2019 and 2021          | 2019-01-01       | 2022-01-01
    between May 3 and June 9       | 2024-05-03       | 2024-06-10
    from 2024-01-05 to 2024-01-09  | 2024-01-05       | 2024-01-10
    Jul 2013 – May 2017            | 2013-07-01       | 2017-06-01
""")


@pytest.mark.parametrize(("expression", "start", "end"), EXPRESSIONS)
def test_an_expression_gives_its_window_and_its_place(expression, start, end):
    text = f"İ 🙂 What happened {expression}?"

    (window,) = find_times(text, WEDNESDAY)

    assert (window.start, window.end, window.relation) == (utc(start), utc(end), "in")
    assert text[slice(*window.span)] == expression


@pytest.mark.parametrize(
    ("word", "relation"),
    table("""
        before | before
        prior to | before
        until | before
        since | after
        after | after
        as of | in
        during | in
    """),
)
def test_a_preposition_sets_the_relation_and_keeps_the_period(word, relation):
    assert find_times(f"{word} March 2024", WEDNESDAY) == [
        (utc("2024-03-01"), utc("2024-04-01"), relation, (0, len(word) + 11))
    ]


@pytest.mark.parametrize(
    ("text", "start"),
    table("""
        I went there in September              | 2023-09-01
        I'll go there in September             | 2024-09-01
        I'm flying to Rome on Friday           | 2024-07-19
        my exam is on March 3                  | 2025-03-03
        On Friday we will sign                 | 2024-07-19
        I will say that I left on Friday       | 2024-07-12
        What did I plan on Friday?             | 2024-07-12
        What is the total in March?            | 2024-03-01
        I saw her on Wednesday                 | 2024-07-10
        I hiked this weekend                   | 2024-07-13
        Any ideas for this weekend?            | 2024-07-20
        I'll be done in 2 days                 | 2024-07-19
        I'll be 12 on February 29              | 2028-02-29
    """),
)
def test_the_wording_says_whether_a_date_lies_behind_or_ahead(text, start):
    assert [window.start for window in find_times(text, WEDNESDAY)] == [utc(start)]


NOT_DATES = """
    What listens on port 2019? | may I come in | they march on | INV-2024-0042 | v2023.1 | $2020
    1/2 cup | on 1/2 cup of rice | Goal 2015 | April said so | after April said so | every Monday
    sat down | a gift from June | this may help | chapter 3 may be long | we march 5 miles
    every Monday, Wednesday and Friday | on Mondays | every October | open 24/7 | in 2000 words
    from 2000 to 3000 | ORD-2024-03-01 | /logs/2024-03-01/app.log | date.today() | 10.0.12.2019
    version 1.2.10 | invoice 2024-03 | my 2018 hatchback | in Spring Boot | I read it in two days
    my last year at school | the next day he left | in today's world | a Christmas tree
    on sun cream | 2024-13-01 | February 30 | the 3rd floor | on the 3rd floor | how many days ago
    Q3 | this day | friday@example.com | I swim in the summer | the last question
    2 days back to back
"""


@pytest.mark.parametrize("text", [cell for row in table(NOT_DATES) for cell in row])
def test_ordinary_words_and_numbers_are_not_dates(text):
    assert find_times(text, WEDNESDAY) == []


def test_every_date_of_a_long_text_is_found_in_order():
    text = ("It rained yesterday. " + "Nothing more to add. " * 20 + "We met in March. ") * 50

    spans = [text[slice(*window.span)] for window in find_times(text, WEDNESDAY)]

    assert spans == ["yesterday", "in March"] * 50


def test_days_count_from_the_anchors_own_midnight():
    in_tokyo = datetime(2024, 7, 18, 0, tzinfo=timezone(timedelta(hours=9)))

    assert find_times("today", in_tokyo)[0][:2] == (in_tokyo, in_tokyo + timedelta(days=1))


PIECES = sorted(
    {word for row in EXPRESSIONS for word in row[0].split()} | {"0", "999", "will", "-"}
)
TEXTS = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=9).map(" ".join)
ANCHORS = st.datetimes(timezones=st.just(UTC)) | st.sampled_from(
    [utc("0001-01-01"), utc("9999-12-31 23:59:59")]
)


@settings(max_examples=500, derandomize=True, deadline=None, database=None)
@given(TEXTS | st.text() | st.sampled_from([row[0] for row in EXPRESSIONS]), ANCHORS)
def test_any_text_at_any_time_gives_ordered_windows_inside_it(text, anchor):
    reached = 0
    for window in find_times(text, anchor):
        assert window.start < window.end
        assert window.start.tzinfo == window.end.tzinfo == UTC
        assert reached <= window.span[0] < window.span[1] <= len(text)
        reached = window.span[1]


@pytest.mark.parametrize(
    ("question", "when", "past"),
    [
        ("When did I move?", True, False),
        ("when's my flight", True, False),
        ("When Ana left the firm?", True, False),
        ("What date was the launch?", True, False),
        ("how long ago did we meet", True, False),
        ("How many days have passed since the race?", True, False),
        ("What did I eat when I was ill?", False, False),
        ("When I travel, what do I pack?", False, False),
        ("How many days a week do I swim?", False, False),
        ("How long is the bridge?", False, False),
        ("where did I live before", False, True),
        ("Where did I work before Talos?", False, True),
        ("What was my previous address?", False, True),
        ("What did I use to drive?", False, True),
        ("Which team was I originally on?", False, True),
        ("Who is my former manager?", False, True),
        ("Where do I live?", False, False),
        ("What did I buy in the past month?", False, False),
        ("What did you suggest in our previous chat?", False, False),
        ("Which tool is used to deploy?", False, False),
        ("What should I eat before a run?", False, False),
    ],
)
def test_a_question_shows_whether_it_asks_for_a_time_or_an_earlier_state(question, when, past):
    assert (asks_when(question), asks_about_past(question)) == (when, past)
