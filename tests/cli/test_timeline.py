"""The timeline page as it is written."""

import json
import re
from pathlib import Path

import pytest

from everwhen import MemoryTools

HOSTILE = "</script><script>document.title='run'</script><img src=x><!-- $style"


@pytest.fixture
def page(words):
    def write(*flags):
        assert words("timeline", *flags).status == 0
        return Path("timeline.html").read_text(encoding="utf-8")

    return write


def contents(page):
    return json.loads(re.search(r'application/json">(.*?)</script>', page)[1])


def test_the_page_holds_each_window_and_quotes_its_source(memory, page):
    memory.add("I live in Porto.", at="2025-03-03")
    memory.add("What a week. I moved to Lisbon. Any tips?", at="2025-09-15")
    memory.scoped("ben").set_fact("ben", "city", "Oslo")

    written = page()
    porto, lisbon = contents(written)["statements"]

    assert (porto["value"], porto["to"], lisbon["to"]) == ("Porto", lisbon["from"], None)
    assert lisbon["text"] == "I moved to Lisbon"
    assert contents(written)["entities"][lisbon["object"]]["mentions"] == 1
    assert "Oslo" not in written


def test_the_page_needs_no_network(memory, page):
    written = page()

    assert not re.search(r"https?:|src=|href=(?!.#)|@import|url\(", written)
    assert "default-src 'none'" in written


def test_markup_in_a_memory_stays_data(memory, page):
    memory.set_fact(HOSTILE, "says", HOSTILE)

    written = page()

    assert written.count("<script") == 2
    assert contents(written)["statements"][0]["value"] == HOSTILE


def test_a_day_is_the_speakers_own_unless_a_zone_is_named(memory, page):
    memory.add("I live in Porto.", at="2025-03-01T21:00-07:00")

    own, named = contents(page()), contents(page("--timezone=Asia/Tokyo"))

    assert (own["statements"][0]["since"], own["records"][0]["at"]) == (
        "2025-03-01",
        "2025-03-01 21:00",
    )
    assert (named["statements"][0]["since"], named["records"][0]["at"]) == (
        "2025-03-02",
        "2025-03-02 13:00",
    )


def test_a_stated_time_is_local_and_a_stated_date_is_kept(memory, page):
    memory.add("Hello", at="2025-02-01T12:00-07:00")
    memory.set_fact("user", "car", "Fiat", valid_from="2025-03-01")
    memory.set_fact("user", "car", "Saab", valid_from="2025-04-01T20:00-07:00")

    windows = [(one["since"], one["until"]) for one in contents(page())["statements"]]

    assert windows == [("2025-03-01", "2025-04-01"), ("2025-04-01", None)]


def test_messages_without_a_session_are_parted_at_each_pause_withheld_or_not(memory, page):
    first, second, third = (
        memory.add("Hello", at=f"2025-03-01T{at}").id for at in ("09:00", "09:05", "18:00")
    )
    named = memory.add("Hello", session="s", at="2025-03-01T09:02").id
    memory.withhold(first)

    talks = contents(page())["conversations"]

    assert [one["messages"] for one in talks] == [[first, second], [named], [third]]


def test_nothing_later_than_now_is_in_the_page(memory, page):
    memory.add("I live in Porto.", at="2025-03-03")
    memory.add_document("First draft", source="notes.md", at="2025-03-03")
    memory.add("I moved to Lisbon.", at="2025-09-15")
    memory.set_fact("user", "car", "Saab", valid_from="2025-09-15")
    memory.add_document("Second draft", source="notes.md", at="2025-09-15")

    written = page("--now=2025-06-01")
    (porto,) = contents(written)["statements"]

    assert (porto["section"], porto["until"], porto["standing"]) == ("profile", None, True)
    assert "First draft" in written
    assert not re.search("Lisbon|Saab|Second draft|2025-09-15", written)


def test_an_entry_is_marked_as_standing_just_when_the_prompt_has_it(memory, page):
    for n in range(60):
        memory.add_fact("user", "likes", f"thing{n}x")
    notes = " ".join(f"Shelf{n}x holds the spare parts for the old boiler." for n in range(3))
    MemoryTools(memory).remember(notes)
    standing = memory.context(profile=True).standing

    marks = {one["text"]: one["standing"] for one in contents(page())["statements"]}

    assert set(marks.values()) == {True, False}
    assert marks == {text: re.search(r"\w+\dx", text)[0] in standing for text in marks}


def test_an_items_value_stays_out_of_the_page(memory, page):
    memory.add_item("login", {"password": "hunter2"}, text="The router's login")

    written = page()

    assert "The router's login" in written
    assert "hunter2" not in written


def test_a_forgotten_scope_flag_is_refused_with_the_scopes_that_there_are(memory, words):
    memory.scoped("ana").add("Hello")

    outcome = words("timeline")

    assert (outcome.status, Path("timeline.html").exists()) == (1, False)
    assert 'Pass --scope: the store has "ana".' in outcome.err


def test_a_named_scope_that_is_empty_gets_its_page_and_a_note(memory, words):
    memory.scoped("ana").add("Hello")

    outcome = words("timeline", "--scope=anna")

    assert (outcome.status, Path("timeline.html").exists()) == (0, True)
    assert 'Scope "anna" holds nothing' in outcome.err


def test_a_database_password_stays_out_of_the_page(memory, page, monkeypatch):
    monkeypatch.setattr("everwhen_cli.store.Memory", lambda *_, **__: memory)

    written = page("--store=postgresql://ana:hunter2@127.0.0.1/memory")

    assert "hunter2" not in written
    assert '--store="$EVERWHEN_STORE"' in contents(written)["flags"]
