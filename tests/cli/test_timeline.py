"""The timeline page, as written and as a browser shows it."""

import html
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

HOSTILE = "</script><script>document.title='run'</script><img src=x><!-- $style"
BROWSER = shutil.which("chromium") or shutil.which("google-chrome")
BROWSER_FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --dump-dom"
).split()
needs_browser = pytest.mark.skipif(not BROWSER, reason="Chromium is not installed.")


@pytest.fixture
def page(run):
    def write():
        assert run("timeline").status == 0
        return Path("timeline.html").read_text(encoding="utf-8")

    return write


def contents(page):
    return json.loads(re.search(r'application/json">(.*?)</script>', page)[1])


def in_browser(date=""):
    """The page's elements once its script has run, without its scripts."""
    root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    url = f"{Path('timeline.html').absolute().as_uri()}#{date}"
    command = [BROWSER, *BROWSER_FLAGS, *root, f"--user-data-dir={Path('profile').absolute()}", url]
    shown = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, check=True)
    return shown.stdout.partition('<script id="contents"')[0]


def bars(shown, state):
    found = re.findall(r'<button class="([^"]*)" title="[^"]*" style="[^"]*">([^<]*)<', shown)
    return [html.unescape(text) for classes, text in found if state in classes.split()]


def test_the_page_holds_each_window_and_quotes_its_source(memory, page):
    memory.add("I live in Porto.", at="2025-03-03")
    memory.add("I moved to Lisbon.", at="2025-09-15")
    memory.scoped("ben").set_fact("ben", "city", "Oslo")

    written = page()
    porto, lisbon = contents(written)["facts"]

    assert (porto["value"], porto["to"], lisbon["to"]) == ("Porto", lisbon["from"], None)
    assert lisbon["quote"]["text"] == "I moved to Lisbon."
    assert contents(written)["entities"][lisbon["object"]]["mentions"] == 1
    assert "Oslo" not in written


def test_the_page_needs_no_network(memory, page):
    written = page()

    assert not re.search(r"https?:|src=|href=|@import|url\(", written)
    assert "default-src 'none'" in written


def test_markup_in_a_memory_stays_data(memory, page):
    memory.set_fact(HOSTILE, "says", HOSTILE)

    written = page()

    assert written.count("<script") == 2
    assert contents(written)["facts"][0]["value"] == HOSTILE


@needs_browser
def test_a_browser_lights_what_held_on_the_chosen_date_and_runs_no_memory(memory, page):
    memory.set_fact("ana", "city", "Oslo", valid_from="2024-01-01")
    memory.set_fact("ana", "city", "Porto", valid_from="2025-06-01")
    memory.set_fact(HOSTILE, "says", HOSTILE, valid_from="2024-01-01")
    page()

    shown = in_browser("2024-07-01")

    assert sorted(bars(shown, "holds")) == [HOSTILE, "Oslo"]
    assert "2 of 3 facts true on 2024-07-01" in shown
    assert "<title>everwhen timeline</title>" in shown


@needs_browser
def test_a_browser_explains_an_empty_scope(memory, page):
    page()

    assert '<p id="empty">' in in_browser()


@needs_browser
def test_a_browser_shows_a_thousand_facts(memory, page):
    for n in range(1000):
        memory.set_fact(
            f"task {n % 250}", "owner", f"p{n % 7}", valid_from=f"{2020 + n // 250}-01-01"
        )
    page()

    shown = in_browser()

    assert (len(bars(shown, "window")), len(bars(shown, "holds"))) == (1000, 250)
    assert "of 257; filter to see others" in shown
