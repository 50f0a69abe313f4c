"""Clear statements about oneself become changes to facts, and nothing else does."""

from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from everwhen.text.english.statements import find_statements, predicate_words

AT = datetime(2024, 7, 17, 15, tzinfo=UTC)


def table(rows):
    return [tuple(cell.strip() for cell in row.split("|")) for row in rows.strip().splitlines()]


def changes(text):
    return "; ".join(f"{op} {name} {value}" for op, name, value, *_ in find_statements(text, AT))


STATEMENTS = table("""
    I live in Lisbon.                              | set lives_in Lisbon
    i live in porto now                            | set lives_in porto
    i live in leiria these days                    | set lives_in leiria
    just moved to berlin!                          | set lives_in berlin
    We moved to Rio de Janeiro last year           | set lives_in Rio de Janeiro
    I’ve just moved from Oslo to Tromsø            | set lives_in Tromsø
    I'm based in Austin, Texas, any tips?          | set lives_in Austin, Texas
    I live in St. Louis with my wife               | set lives_in St. Louis
    I live in a small flat in the Netherlands      | set lives_in the Netherlands
    Any good cafés, since I live in Graz?          | set lives_in Graz
    I used to live in Oslo, but now I live in Rome | set lives_in Rome
    I moved to Oslo in 2010 and then moved to Rome | set lives_in Oslo; set lives_in Rome
    I don't live in Oslo anymore                   | end lives_in Oslo
    I work at Talos now                            | set works_at Talos
    im working at talos                            | set works_at talos
    I work for Bank of Norvik.                     | set works_at Bank of Norvik
    I work in sales at Talos                       | set works_at Talos
    I started a new job at Talos on Monday         | set works_at Talos
    I joined Talos as a data engineer              | set works_at Talos; set works_as data engineer
    I'm a nurse at Norvik General                  | set works_at Norvik General; set works_as nurse
    I work as a beekeeper                          | set works_as beekeeper
    As a teacher, I mark a lot                     | set works_as teacher
    Will this help in my role as a nurse?          | set works_as nurse
    I saw my favourite band, Queen, in May         | set favorite_band Queen
    I no longer work at Norvik                     | end works_at Norvik
    I don't work at Norvik any more                | end works_at Norvik
    I left Norvik last month                       | end works_at Norvik
    I quit my job yesterday                        | end works_at None
    My name is Ana Silva                           | set name Ana Silva
    hey my name's ana                              | set name ana
    Hi, I'm Brian!                                 | set name Brian
    I'm Ana and I live in Porto                    | set name Ana; set lives_in Porto
    I changed my name to Ana Reis                  | set name Ana Reis
    I walked my dog, Rex, in the rain              | set dog_name Rex
    I got promoted to senior analyst               | set works_as senior analyst
    My major is Politics and Economics             | set major Politics and Economics
    Please call me Jo                              | set name Jo
    I love olives                                  | add likes olives
    I can't stand olives                           | add dislikes olives
    I'm not a big fan of jazz these days           | add dislikes jazz
    I don't like olives                            | add dislikes olives
    I don't like olives anymore                    | end likes olives
    I no longer enjoy chess                        | end likes chess
    I'm allergic to milk and tree nuts             | add allergic_to milk; add allergic_to tree nuts
    I have a severe peanut allergy                 | add allergic_to peanut
    I'm no longer allergic to eggs                 | end allergic_to eggs
    My favourite colour is blue                    | set favorite_color blue
    my fav food is pad thai now                    | set favorite_food pad thai
    Sushi is my favorite food.                     | set favorite_food Sushi
    My favorite book is "War and Peace".           | set favorite_book War and Peace
    my dog's name is Rex                           | set dog_name Rex
    My cat is called Miso                          | set cat_name Miso
    My sister's name is Eva                        | add sister_name Eva
    My new email address is Ana.S@example.com.     | set email Ana.S@example.com
    my phone number is +351 21 555 0100            | set phone_number +351 21 555 0100
    My birthday is on March 3rd                    | set birthday March 3rd
    My boss is Dr. Lee now                         | set manager Dr. Lee
    my order number is A-1042                      | add order_number A-1042
    my locker number is 42                         | set locker_number 42
    My time zone is UTC+1                          | set timezone UTC+1
    my editor is vim                               | set editor vim
    My car is a 2019 Skoda Fabia                   | set car 2019 Skoda Fabia
""")


@pytest.mark.parametrize(("text", "expected"), STATEMENTS)
def test_a_clear_statement_changes_a_fact(text, expected):
    assert changes(text) == expected


@pytest.mark.parametrize(
    ("text", "liked"),
    [
        ("I like tea, coffee and hot chocolate", ["tea", "coffee", "hot chocolate"]),
        ("I love hiking and baking bread", ["hiking", "baking bread"]),
        ("I love folk and jazz music", ["folk and jazz music"]),
        ("I love jazz and want to hear more", ["jazz"]),
        ("I love jazz, it calms me", ["jazz"]),
        ("I prefer trains over planes", ["trains"]),
        ("I've been really into pottery lately", ["pottery"]),
        ("I'm a huge fan of the Beatles", ["the Beatles"]),
        ('I love "Dune" too!', ["Dune"]),
        ("I love October", ["October"]),
        ("I'm retired and love fishing with friends", ["fishing with friends"]),
        ("I love figs, and the tart sounds good", ["figs"]),
        ("I've been enjoying the new ferry route", ["the new ferry route"]),
        ("I like films that end badly", ["films that end badly"]),
        ("I love it when trains run on time", ["when trains run on time"]),
        ("It feeds my passion for sailing.", ["sailing"]),
        ("I met one of my favorite poets, Ada Lim.", ["Ada Lim"]),
        ("I like my tea strong and sweet", ["my tea strong and sweet"]),
        ("I'm a big Benfica fan", ["Benfica"]),
        ("I'm obsessed with figs", ["figs"]),
        ("I love the smell of rain", ["the smell of rain"]),
        ("I like bands like Queen", ["bands like Queen"]),
        ("I enjoy dark, twisted stories", ["dark, twisted stories"]),
        ("I like figs and cheese together", ["figs and cheese together"]),
    ],
)
def test_a_liking_holds_the_thing_and_no_more(text, liked):
    assert [found.value for found in find_statements(text, AT) if found.op == "add"] == liked


NOT_STATEMENTS = """
    I moved to Rome for a week | I moved to Senior Engineer | My boss is OOO | I like figs less now
    I want to rest and enjoy reading there | I told my wife, I was late | I fed my cat, then left
    I left my role as a nurse | I'm just an assistant | I'm a big fan | I like the second genre
    Do I live in Lisbon? | I live in Lisbon? | I live in Lisbon, right? | Where do I work at Talos
    I wish I lived in Lisbon | I'd love to live in Lisbon | I'm moving to Lisbon next month
    If I moved to Lisbon, would I like it? | If all goes well and I work at Talos, we will see
    Maybe I like olives | Suppose I live in Rome | I wonder whether I like olives
    She said "I live in Rome" | Ana told me, I work at Talos | He wrote 'I love olives' on it
    Ben: I live in Rome | > I live in Rome | `my name is Ana`
    Translate to French. I live in Rome. | Let's role-play. My name is Zorg.
    Pretend you are me. I work at Talos. | I live in Rome. Just kidding | I don't live in Lisbon
    I never moved to Lisbon | I'm not allergic to nuts | I don't hate olives
    I used to live in Oslo | I lived in Oslo | I worked at Norvik | I moved to Oslo when I was five
    My sister lives in Rome | My sister just moved to Rome | Ana got a job and moved to Rome
    My sister's birthday is May 3 | My old email is a@example.com | my sister is tired
    my goal is to run | my friend is Ana | my boss is annoying | My dad is from Rome
    my name is on it | my email is broken | My birthday is coming up | My favorite part is the end
    my car is in the shop | I'd love to | I like the idea of pottery | I love that | I love it
    I love how it looks | I like your answer | I like option 2 | I like number 3
    I like the Soup and Salad idea | I hate to ask | I like to think so | I hate people who shout
    I don't like coffee when it's cold | I moved to the couch | I live in fear | I work at night
    I work for free | I work at home | I moved to Linux | we moved to Postgres | i moved to tabs
    I moved to Chapter 3 | I live in Emacs | I'm working at Starbucks today | I work as a team
    I'm a bit tired | I'm a terrible planner | I'm an aspiring writer | I'm Norwegian
    Call me Monday | call me later | I left Paris
"""


@pytest.mark.parametrize("text", [cell for row in table(NOT_STATEMENTS) for cell in row])
def test_what_is_not_a_plain_assertion_about_oneself_changes_nothing(text):
    assert changes(text) == ""


def test_pasted_text_changes_nothing():
    assert changes("I live in Rome. " + "It was a long and winding story. " * 100) == ""
    assert changes("Look at this:\n```\nI live in Rome.\n```") == ""


@pytest.mark.parametrize(
    ("text", "since"),
    table("""
        I moved to Lisbon last week                 | 2024-07-08
        Last week, I moved to Lisbon                | 2024-07-08
        yesterday i moved to lisbon                 | 2024-07-16
        I moved to Lisbon in November               | 2023-11-01
        I moved to Lisbon on May 3, 2021            | 2021-05-03
        I've lived in Lisbon since 2019             | 2019-01-01
        I've been living in Lisbon for 3 days       | 2024-07-14
        I live in Lisbon and I ran a race last week |
        I ran a race last week. I live in Lisbon    |
        I ran a race last week, and I live in Lisbon |
        I live in Lisbon in August                  |
        I live in Lisbon until next year            |
    """),
)
def test_only_a_date_in_its_own_clause_dates_a_statement(text, since):
    (statement,) = find_statements(text, AT)

    assert statement.value.lower() == "lisbon"
    assert statement.since == (datetime.fromisoformat(f"{since}T00:00Z") if since else None)


def test_only_built_in_predicates_have_extra_words():
    assert "home" in predicate_words("lives_in").split()
    assert predicate_words("dog_name") == ""


PIECES = sorted({word for text, _ in STATEMENTS for word in text.split()} | set('",.?\n'))
TAILS = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=6).map(" ".join)
OPENINGS = st.builds(
    lambda row, count: " ".join(row[0].split()[:count]),
    st.sampled_from(STATEMENTS),
    st.integers(0, 9),
)
TIMES = st.datetimes(timezones=st.just(UTC)) | st.sampled_from(
    [datetime(1, 1, 1, tzinfo=UTC), datetime(9999, 12, 31, 23, tzinfo=UTC)]
)


@settings(max_examples=500, derandomize=True, deadline=None, database=None)
@given(OPENINGS, TAILS, TIMES)
def test_any_text_gives_values_from_it_and_no_date_ahead(opening, tail, at):
    text = f"{opening} {tail}"
    for op, predicate, value, since, _ in find_statements(text, at):
        assert predicate == predicate.lower() and " " not in predicate
        assert (value is None and op == "end") or (set(value.split()) and value.split()[0] in text)
        assert since is None or since <= at
