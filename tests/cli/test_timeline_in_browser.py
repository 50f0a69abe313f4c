"""The timeline page as a person uses it, in a real Chromium."""

import importlib.util
import os
import re
import shutil
import subprocess
from itertools import combinations
from pathlib import Path

import pytest

from everwhen import MemoryTools

HOSTILE = "</script><script>document.title='run'</script><img src=x><!-- $style"
BROWSER = shutil.which("chromium") or shutil.which("google-chrome")
VIEWS = ("Now", "Changes", "Conversations", "Documents")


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

        def visit(*flags, anchor="", reader="rules"):
            assert run("timeline", "--words-only", f"--extract={reader}", *flags).status == 0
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


@pytest.fixture
def obey(run):
    """Open an entry, choose what to do, type if asked to, and run the command that is shown."""

    def obey(page, section, words, choice, typed=None):
        entry = page.locator(f"#{section} details", has_text=words).first
        entry.locator("summary").first.click()
        entry.get_by_role("button", name=choice, exact=True).first.click()
        if typed is not None:
            entry.locator("input").fill(typed)
        outcome = run(*in_shell(entry.locator("code").text_content()))
        assert outcome.status == 0, outcome.err

    return obey


def cities(memory, **when):
    return [fact.value for fact in memory.facts("user", "lives_in", **when)]


def test_each_thing_is_in_its_place_with_its_sentence(life, visit):
    page = visit()

    assert values(page, "profile") == ["Lisbon"]
    assert "“I moved to Lisbon”" in page.inner_text("#profile")
    assert page.locator("#people h3").all_inner_texts() == ["Priya"]
    assert values(page, "people") == ["Priya", "sesame"]
    assert values(page, "instructions") == ["Always answer in metric"]
    show(page, "Changes")
    assert values(page, "changed") == ["Porto", "Lisbon"]
    assert "2025-03-03 to 2025-09-15" in page.inner_text("#changed")
    show(page, "Conversations")
    assert values(page, "talks") == ["autumn", "spring"]


def test_a_person_who_speaks_under_a_name_keeps_a_profile_beside_nameless_messages(memory, visit):
    memory.add("I live in Porto.", speaker="Ana")
    memory.add("Hello")

    assert values(visit(), "profile") == ["Porto"]


def test_a_boss_and_a_brother_of_one_name_are_two_people(memory, visit):
    memory.add("My boss is Alex.", at="2025-03-01")
    memory.add("My brother is called Alex.", at="2025-03-02")
    memory.add_fact("Alex (brother)", "lives_in", "Leeds", valid_from="2025-03-03")
    for relation in ("girlfriend", "wife"):
        memory.set_fact("user", relation, "Priya", valid_from="2025-03-04")

    groups = visit().locator("#people .group").all()

    assert {
        one.locator("h3").inner_text(): one.locator(".label").all_inner_texts() for one in groups
    } == {
        "Alex": ["manager"],
        "Alex (brother)": ["brother", "lives in"],
        "Priya": ["girlfriend", "wife"],
    }


def test_a_scope_of_documents_opens_on_them(memory, visit, run):
    memory.add_document("Bleed the boiler in autumn.", source="house notes.md")
    page = visit()

    page.click("#files summary")

    assert values(page, "files") == ["house notes.md"]
    assert run(*in_shell(page.text_content("#files code"))).status == 0
    assert memory.events() == []


def test_a_fact_is_ended_on_the_day_that_is_chosen(life, memory, visit, obey):
    obey(visit("--timezone=Asia/Tokyo"), "profile", "Lisbon", "It ended", "2025-11-01")

    assert cities(memory, as_of="2025-10-31T23:00+09:00") == ["Lisbon"]
    assert cities(memory, as_of="2025-11-01T01:00+09:00") == []
    page = visit("--timezone=Asia/Tokyo", anchor="changes")
    assert values(page, "profile") == []
    assert "2025-09-15 to 2025-11-01" in page.inner_text("#changed")


@pytest.mark.parametrize("typed", ["Braga", '--all it\'s $(touch run) `touch run` "é" \\ !!'])
def test_the_right_value_is_stored_as_it_was_typed(life, memory, visit, obey, typed):
    obey(visit(), "profile", "Lisbon", "The right value is", typed)

    assert cities(memory) == [typed]
    assert not Path("run").exists()


def test_a_past_value_and_an_instruction_can_be_put_right_too(life, memory, visit, obey):
    page = visit()

    obey(page, "instructions", "metric", "It ended")
    show(page, "Changes")
    obey(page, "changed", "Porto", "The right value is", "Braga")

    assert memory.facts("user", "instruction") == []
    assert (cities(memory, as_of="2025-04-01"), cities(memory)) == (["Braga"], ["Lisbon"])


@pytest.mark.parametrize(
    ("choice", "typed"),
    [("It ended", None), ("Never true", None), ("The right value is", "This repo uses pnpm.")],
)
def test_a_remark_is_put_right_without_the_rest_of_its_message(memory, visit, obey, choice, typed):
    MemoryTools(memory, now="2025-03-03").remember("This repo uses yarn. Releases are on Fridays.")

    obey(visit(), "notes", "yarn", choice, typed)

    standing = memory.context(profile=True).standing
    assert "Fridays" in standing
    assert "yarn" not in standing
    assert (typed or "This repo uses yarn.") in memory.events(kind="message")[-1].text


def test_a_plan_is_shown_as_of_then_and_can_be_taken_back(visit, obey, run):
    text = "I have a dentist appointment on 9 April."
    run("add", text, "--at=2025-04-01", "--words-only")

    assert values(visit("--now=2025-03-25", reader="model"), "plans") == []
    later = visit("--now=2025-04-12", reader="model", anchor="changes")
    assert (values(later, "plans"), len(values(later, "past"))) == ([], 1)
    page = visit("--now=2025-04-07", reader="model")
    assert "Wed 2025-04-09" in page.inner_text("#plans summary")
    assert "in every prompt" in page.inner_text("#plans .standing")

    obey(page, "plans", "dentist", "Never true")

    assert run("upcoming", "--now=2025-04-07", "--json").json == []
    assert text in run("messages").out


def test_a_fact_shows_every_source_and_is_erased_with_them_all(memory, visit, obey):
    sources = [memory.add("I live in Porto.", at=day) for day in ("2025-03-03", "2025-04-01")]
    page = visit()

    obey(page, "profile", "Porto", "Erase it")

    assert all(one.citation in page.inner_text("#profile") for one in sources)
    assert memory.events() == []


@pytest.mark.parametrize("choice", ["Withhold it", "Don't bring it up"])
def test_what_is_withheld_is_shown_apart_until_it_is_released(life, memory, visit, obey, choice):
    obey(visit(), "people", "sesame", choice)
    page = visit()

    assert "sesame" not in memory.context(profile=True).text
    assert [one.unless_asked for one in memory.withheld()] == [choice != "Withhold it"]
    assert values(page, "people") == ["Priya"]
    assert "sesame" not in page.text_content("#changes-view")

    obey(page, "withheld", "sesame", "Release it")

    assert "sesame" in memory.context(profile=True).text


def test_a_withheld_message_is_marked_and_can_be_erased(memory, visit, obey):
    memory.add("Hello", session="s", at="2025-03-03")
    memory.add("The boiler code is 4471", session="s", at="2025-03-04")
    page = visit()
    page.click("#talks summary")
    obey(page, "talks .body", "boiler", "Withhold it")

    page = visit(anchor="conversations")
    page.click("#talks summary")
    assert "withheld" in page.inner_text("#talks .body details:has-text('boiler')")
    show(page, "Now")
    obey(page, "withheld", "boiler", "Erase it")

    assert [event.text for event in memory.events()] == ["Hello"]


def test_the_page_leads_to_why_an_assistant_was_told_something(life, visit, run):
    page = visit("--now=2025-06-01")

    page.click("summary:text('Why was it told this?')")
    page.fill("#why input", "What's my city?")
    outcome = run(*in_shell(page.text_content("#why code")))

    assert page.text_content("#standing") in outcome.out
    assert "Porto" in outcome.err.partition("Shown (it is in the profile):")[2]


def test_the_keyboard_alone_finds_a_fact_and_copies_what_retracts_it(life, memory, visit, run):
    page = visit()

    page.keyboard.type("/lisbon")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    page.wait_for_selector("#profile .choices")
    for key in ("Tab", "Tab", "Tab", "Enter", "Enter"):
        page.keyboard.press(key)
    page.wait_for_selector("button:text('Copied')")

    assert run(*in_shell(page.evaluate("navigator.clipboard.readText()"))).status == 0
    assert cities(memory) == ["Porto"]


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
    assert page.locator("nav small:visible").all_inner_texts() == ["0", "1", "1"]


def test_a_citation_in_a_prompt_finds_its_statement_and_its_message(life, memory, visit):
    hits = memory.context(profile=True).hits
    page = visit()

    page.fill("#filter", next(hit.citation for hit in hits if "Lisbon" in hit.text))

    assert (values(page, "profile"), values(page, "people")) == (["Lisbon"], [])
    assert values(page, "talks") == ["autumn"]


def test_matches_are_lit_in_the_whole_conversation_however_they_are_spelt(memory, visit):
    texts = ["Good morning", "and so on " * 300 + "at Zoë’s CAFÉ", "On the Hauptstraße?"]
    memory.add_messages([{"role": "user", "content": text} for text in texts], session="s")
    page = visit(anchor="conversations")

    page.fill("#filter", "hauptstrasse cafe zoe's")
    assert page.locator(".opening mark").all_inner_texts() == ["Zoë’s", "CAFÉ"]
    page.click("#talks summary")
    page.wait_for_selector("#talks .body")

    assert page.locator("#talks .body .text").all_inner_texts() == texts
    assert page.locator(".body mark").all_inner_texts() == ["Zoë’s", "CAFÉ", "Hauptstraße"]


@pytest.mark.parametrize("at", ["2025-03-01T20:00-07:00", "2025-03-01T01:00+09:00"])
def test_the_date_box_counts_the_speakers_days(memory, visit, at):
    memory.add("I live in Oslo.", at="2025-01-01")
    memory.add("I moved to Porto.", at=at)
    page = visit(anchor="changes")

    for day, city in (("2025-02-28", "Oslo"), ("2025-03-01", "Porto")):
        page.fill("#date", day)
        assert page.locator(".window.holds").all_inner_texts() == [city]


def test_right_to_left_text_keeps_its_direction(memory, visit):
    text = "שלום, קניתי iPhone 15 אתמול!"
    memory.add(text)
    memory.add_document(text, source="notes.md")
    memory.add_fact("user", "likes", text)

    shown = visit().locator(".opening, .value, .window, .text").filter(has_text=re.compile("^שלום"))
    directions = shown.evaluate_all("all => all.map(one => getComputedStyle(one).direction)")

    assert len(directions) >= 4
    assert set(directions) == {"rtl"}


@pytest.mark.parametrize("count", [22, 35])
def test_no_label_of_the_graph_covers_another(memory, visit, count):
    for n in range(count):
        memory.add_fact("user", f"is fond of {n % 5}", f"Something wide {n}")
    page = visit(anchor="changes")

    boxes = page.locator("#graph text").evaluate_all(
        "all => all.map(one => one.getBoundingClientRect().toJSON())"
    )

    assert page.locator(".node").count() == count + 1
    for a, b in combinations(boxes, 2):
        is_beside = a["right"] <= b["left"] or b["right"] <= a["left"]
        assert is_beside or a["bottom"] <= b["top"] or b["bottom"] <= a["top"]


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
    scope.add_document(text, source=text)
    scope.withhold(scope.add_fact("user", "hides", text).id)
    page = visit(f"--scope={HOSTILE}")
    page.set_viewport_size({"width": 320, "height": 640})

    show(page, view)
    for summary in reversed(page.locator("summary:visible").all()):
        summary.click()
    for choice in page.get_by_role("button", name="The right value is").all():
        choice.click()

    assert text in page.inner_text("main")
    assert (page.title(), page.locator("img").count()) == ("everwhen timeline", 0)
    assert page.evaluate("document.documentElement.scrollWidth") == 320


def test_an_empty_scope_is_explained(memory, visit):
    assert "holds nothing" in visit().inner_text("body")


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
    page.fill("#filter", "note 23x119y")
    assert "1 of 120 messages" in page.inner_text("#talks")
    page.click("#talks summary")
    assert "note 23x119y" in page.inner_text("#talks .found")


def test_a_thousand_facts_are_all_drawn(memory, visit):
    for n in range(1000):
        since = f"{2020 + n // 250}-01-01"
        memory.set_fact(f"task {n % 250}", "owner", f"p{n % 7}", valid_from=since)

    page = visit(anchor="changes")

    assert (page.locator(".window").count(), page.locator(".window.holds").count()) == (1000, 250)
    assert "of 257; filter to see others" in page.inner_text("#graph-note")
