import pytest
from hypothesis import given
from hypothesis import strategies as st

from everwhen.text.identifiers import find_identifiers, held_keys
from everwhen.text.words import count_terms


@pytest.mark.parametrize(
    "prose",
    [
        "We met on 2024-03-01, at 10:30, in May 2023.",
        "A 5-day trip cost $1,200 and/or 15% more, e.g. for a 32-year-old.",
        "I ran 10km in the mid-2010s, my 3rd race, and came in the top 10.",
        "1. First\n2. Second, well-known and up-to-date",
    ],
)
def test_dates_quantities_and_prose_hold_no_identifier(prose):
    assert find_identifiers(prose) == []


def test_a_compound_holds_its_parts():
    assert "inv|2024.0042" in held_keys("See https://pay.example.com/bills/INV-2024-0042?x=1.")
    assert "user|0015" in held_keys("user-0015:theme")
    assert "loginpy|" in held_keys("src/auth/login.py")


def test_an_identifier_is_found_in_text_without_spaces():
    assert held_keys("发票INV-2024-0042已付款") == ("inv|2024.0042",)


@given(st.text() | st.text(alphabet="aZ09-_./:@# v\\", max_size=60))
def test_any_text_gives_identifiers_in_order_and_inside_it(text):
    found = find_identifiers(text)

    assert all(0 <= one.start < one.end <= len(text) for one in found)
    assert [one.end for one in found] == sorted({one.end for one in found})
    assert {one.key for one in found} <= set(held_keys(text))
    assert "" not in count_terms(text)[0]


@pytest.mark.parametrize("unit", ["a", "1", "a-", "1 ", "A1/", "a.b", "0f", "#1 "])
def test_a_megabyte_of_near_misses_is_read_to_its_end(unit):
    text = unit * (300_000 // len(unit)) + " and then INV-2024-0042"

    assert find_identifiers(text)[-1].key == "inv|2024.0042"
