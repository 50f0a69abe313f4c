"""The timeline page as it is written."""

import json
import re
from pathlib import Path

import pytest

HOSTILE = "</script><script>document.title='run'</script><img src=x><!-- $style"


@pytest.fixture
def page(run):
    def write(*flags):
        assert run("timeline", "--words-only", *flags).status == 0
        return Path("timeline.html").read_text(encoding="utf-8")

    return write


def contents(page):
    return json.loads(re.search(r'application/json">(.*?)</script>', page)[1])


def test_the_page_holds_each_window_and_quotes_its_source(memory, page):
    memory.add("I live in Porto.", at="2025-03-03")
    memory.add("What a week. I moved to Lisbon. Any tips?", at="2025-09-15")
    memory.scoped("ben").set_fact("ben", "city", "Oslo")

    written = page()
    porto, lisbon = contents(written)["facts"]

    assert (porto["value"], porto["to"], lisbon["to"]) == ("Porto", lisbon["from"], None)
    assert lisbon["sentence"] == "I moved to Lisbon."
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
    assert contents(written)["facts"][0]["value"] == HOSTILE


def test_a_day_is_the_speakers_own_unless_a_zone_is_named(memory, page):
    memory.add("I live in Porto.", at="2025-03-01T21:00-07:00")

    own, named = contents(page()), contents(page("--timezone=Asia/Tokyo"))

    assert (own["facts"][0]["since"], own["messages"][0]["at"]) == (
        "2025-03-01",
        "2025-03-01 21:00",
    )
    assert (named["facts"][0]["since"], named["messages"][0]["at"]) == (
        "2025-03-02",
        "2025-03-02 13:00",
    )


def test_messages_without_a_session_are_parted_at_each_pause(memory, page):
    for at in ("2025-03-01T09:00", "2025-03-01T09:05", "2025-03-01T18:00"):
        memory.add("Hello", at=at)
    memory.add("Hello", session="s", at="2025-03-01T09:02")

    talks = contents(page())["conversations"]

    assert [one["messages"] for one in talks] == [[0, 2], [1], [3]]


def test_a_database_password_stays_out_of_the_page(memory, page, monkeypatch):
    monkeypatch.setattr("everwhen_cli.store.Memory", lambda *_, **__: memory)

    written = page("--store=postgresql://ana:hunter2@127.0.0.1/memory")

    assert "hunter2" not in written
    assert '--store="$EVERWHEN_STORE"' in contents(written)["flags"]
