"""The timeline page as a person uses it, in a real Chromium."""

import importlib.util
import os
import shutil
import subprocess
from pathlib import Path

import pytest

HOSTILE = "</script><script>document.title='run'</script><img src=x><!-- $style"
BROWSER = shutil.which("chromium") or shutil.which("google-chrome")
VIEWS = ("Now", "Changes", "Conversations")


@pytest.fixture(scope="module")
def browser():
    if not (BROWSER and importlib.util.find_spec("playwright")):
        stop = pytest.fail if os.environ.get("EVERWHEN_REQUIRE_SERVERS") else pytest.skip
        stop("This needs Chromium and playwright, which .ci/run installs.")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as driver, driver.chromium.launch(executable_path=BROWSER) as chromium:
        yield chromium


@pytest.fixture
def visit(browser, run):
    """Write the page and open it. It may raise no error, and ask for nothing but itself."""
    faults = []
    with browser.new_context(permissions=["clipboard-read", "clipboard-write"]) as context:

        def visit(*flags, anchor="", reader="--words-only"):
            assert run("timeline", reader, *flags).status == 0
            page, url = context.new_page(), Path("timeline.html").absolute().as_uri()
            page.on("pageerror", lambda error: faults.append(error))
            page.on("console", lambda message: faults.append(message.text))
            page.on("request", lambda one: one.url.startswith(url) or faults.append(one.url))
            page.goto(f"{url}#{anchor}")
            return page

        yield visit
    assert faults == []


@pytest.fixture
def life(memory):
    memory.add("I live in Porto.", session="spring", at="2025-03-03")
    memory.add("What a week. I moved to Lisbon.", session="autumn", at="2025-09-15")
    memory.set_fact("user", "wife", "Priya", valid_from="2025-03-03")
    memory.add_fact("Priya", "allergic_to", "sesame", valid_from="2025-03-03")
    memory.add_instruction("Always answer in metric", at="2025-04-01")


def show(page, view):
    page.get_by_role("link", name=view).click()
    page.locator(f"#{view.lower()}-view").wait_for()


def values(page, section):
    return page.locator(f"#{section} .value").all_inner_texts()


def in_shell(command):
    """The arguments that a shell would give to everwhen."""
    script = f"everwhen() {{ printf '%s\\0' \"$@\"; }}\n{command}"
    return subprocess.check_output(["bash", "-c", script]).decode().split("\0")[:-1]


def test_each_thing_is_in_its_place_with_its_sentence(life, visit):
    page = visit()

    assert values(page, "profile") == ["Lisbon"]
    assert "“I moved to Lisbon.”" in page.inner_text("#profile")
    assert page.locator("#people h3").all_inner_texts() == ["Priya"]
    assert values(page, "people") == ["Priya", "sesame"]
    assert values(page, "instructions") == ["Always answer in metric"]
    show(page, "Changes")
    assert values(page, "changed") == ["Porto", "Lisbon"]
    assert "2025-03-03 to 2025-09-15" in page.inner_text("#changed")
    show(page, "Conversations")
    assert values(page, "talks") == ["autumn", "spring"]


def test_a_person_who_speaks_under_a_name_has_a_profile(memory, visit):
    memory.add("I live in Porto.", speaker="Ana")

    assert values(visit(), "profile") == ["Porto"]


def test_a_plan_is_shown_with_its_date_and_the_command_that_forgets_it(model, memory, visit):
    event = memory.add("I have a dentist appointment on 9 April.", at="2025-04-01")
    page = visit("--now=2025-04-07", reader="--extract=model")

    page.click("#plans summary")

    assert "Wed 2025-04-09" in page.inner_text("#plans summary")
    assert in_shell(page.inner_text("#plans code"))[:2] == ["forget", event.id]


def test_the_keyboard_alone_finds_a_fact_and_copies_what_retracts_it(life, memory, visit, run):
    page = visit()

    page.keyboard.type("/lisbon")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    page.wait_for_selector("#profile code")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    page.wait_for_selector("button:text('Copied')")

    assert run(*in_shell(page.evaluate("navigator.clipboard.readText()"))).status == 0
    assert [fact.value for fact in memory.facts("user", "lives_in")] == ["Porto"]


def test_the_keyboard_goes_from_a_drawing_to_its_detail_and_back(life, visit):
    page = visit(anchor="changes")

    for chosen in (".window:text('Porto')", ".node:has-text('Porto')"):
        page.press(chosen, "Enter")
        assert "I live in Porto." in page.inner_text(":focus")
        page.keyboard.press("Escape")
        assert page.locator(f"{chosen}:focus").count() == 1


@pytest.mark.parametrize(
    "name", ['-x it\'s $(touch run) `touch run`; "é" \\', "a\n\x1b[201~'\\ \u202e1"]
)
def test_a_command_gives_any_name_to_the_shell_as_it_is(memory, visit, run, name):
    memory.scoped(name).add("one", session=name)
    memory.scoped(name).add("two", session="other", at="2020-01-01")
    page = visit(f"--scope={name}", anchor="conversations")

    page.click("#talks summary")
    command = page.text_content("#talks code")

    assert command.isprintable()
    assert run(*in_shell(command)).status == 0
    assert [event.text for event in memory.scoped(name).events()] == ["two"]
    assert not Path("run").exists()


def test_search_narrows_every_view_and_counts_what_each_has(life, visit):
    page = visit(anchor="conversations")

    page.fill("#filter", "PORTO")

    assert values(page, "talks") == ["spring"]
    assert page.locator("nav small").all_inner_texts() == ["0", "1", "1"]


def test_a_date_lights_what_held_then(life, visit):
    page = visit(anchor="2025-03-20")

    assert sorted(page.locator(".window.holds").all_inner_texts()) == ["Porto", "Priya", "sesame"]
    assert page.inner_text("#summary") == "3 of 5 facts true on 2025-03-20"


@pytest.mark.parametrize("view", VIEWS)
def test_remembered_text_stays_text_and_fits_a_narrow_screen(memory, visit, view):
    text, scope = HOSTILE + "w" * 100, memory.scoped(HOSTILE)
    scope.add(text, session=text, speaker=text)
    for subject in ("user", text):
        scope.set_fact(subject, text, "before", valid_from="2024-01-01")
        scope.set_fact(subject, text, text, valid_from="2025-01-01")
    scope.add_instruction(text)
    page = visit(f"--scope={HOSTILE}")
    page.set_viewport_size({"width": 320, "height": 640})

    show(page, view)
    for summary in reversed(page.locator("summary:visible").all()):
        summary.click()

    assert text in page.inner_text("main")
    assert (page.title(), page.locator("img").count()) == ("everwhen timeline", 0)
    assert page.evaluate("document.documentElement.scrollWidth") == 320


def test_an_empty_scope_is_explained(memory, visit):
    assert "no messages and no facts" in visit().inner_text("body")


def test_years_of_chat_are_shown_a_page_at_a_time_and_searched_whole(memory, visit):
    for month in range(24):
        at = f"{2023 + month // 12}-{month % 12 + 1:02}-01"
        turns = [{"role": "user", "content": f"note {month}x{n}y"} for n in range(120)]
        memory.add_messages(turns, session=f"chat {month}", at=at)
    page = visit(anchor="conversations")

    assert len(values(page, "talks")) == 12
    page.click("#talks button:visible")
    assert "chat 11" in page.inner_text(":focus")
    assert len(values(page, "talks")) == 24
    page.fill("#filter", "note 0x119y")
    assert "1 of 120 messages" in page.inner_text("#talks")


def test_a_thousand_facts_are_all_drawn(memory, visit):
    for n in range(1000):
        since = f"{2020 + n // 250}-01-01"
        memory.set_fact(f"task {n % 250}", "owner", f"p{n % 7}", valid_from=since)

    page = visit(anchor="changes")

    assert (page.locator(".window").count(), page.locator(".window.holds").count()) == (1000, 250)
    assert "of 257; filter to see others" in page.inner_text("#graph-note")
