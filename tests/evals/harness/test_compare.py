"""`compare`: the same questions for each system, honest differences, and a safe page."""

from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest

from tests.evals.harness import plugins
from tests.evals.harness.commands import error, own_record, report, run, systems, write

NEWEST = f"{plugins.MODULE}:Newest"


@pytest.mark.parametrize("name", ["bm25", "everwhen-words"])
def test_a_system_against_itself_differs_by_exactly_zero(name):
    pairs = report("compare", "--sample", "--limit", 4, *systems(name, name))["results"]["pairs"]

    gaps = [gap for split in pairs[f"{name}_vs_{name}#2"].values() for gap in split.values()]
    assert gaps
    assert all(gap == {"difference": 0, "low": 0, "high": 0, "p": 1} for gap in gaps)


def test_a_plugged_in_system_is_measured_beside_a_built_in_one(tmp_path):
    data = write(tmp_path / "mine.json", [own_record()])

    made = report("compare", "--data", data, "--budget", 12, *systems("bm25", NEWEST))

    results = made["results"]
    assert results["ranks"] == {"q1": "1|1 2|2"}
    assert results["misses"] == {"bm25": [], NEWEST: ["q1"]}
    (gaps,) = results["pairs"][f"bm25_vs_{NEWEST}"].values()
    assert gaps["session.hit@1"]["difference"] == gaps["context.coverage"]["difference"] == 100
    (block,) = results["systems"]["bm25"].values()
    assert block["context"] == {"tokens": 11, "coverage": 100}
    assert list(made["timings"]["systems"]["bm25"]["search"]) == ["p50_ms", "p95_ms", "p99_ms"]


def test_a_turn_that_comes_many_times_counts_once_and_the_search_goes_deeper():
    ranks = report("compare", "--sample", *systems(NEWEST, f"{NEWEST},repeat=4"))["results"][
        "ranks"
    ]

    assert all(len(set(pair.split())) == 1 and "-" not in pair for pair in ranks.values())


def test_the_first_ten_hits_are_those_that_a_search_for_ten_gives():
    deep = f"{plugins.MODULE}:BetterWhenDeep"

    ranks = report("compare", "--sample", "--limit", 1, *systems("bm25", deep))["results"]["ranks"]

    assert ranks["sample1"].endswith("|11")


def test_no_label_reaches_a_system():
    plugins.Spy.seen.clear()

    report("compare", "--sample", *systems("bm25", f"{plugins.MODULE}:Spy"))

    seen = repr(plugins.Spy.seen)
    assert "Brompton" in seen
    assert "datetime(2025, 6, 1, 12, 0" in seen
    for label in ("answer_", "chat_", "sample1", "has_answer", "single-session"):
        assert label not in seen


def test_evidence_given_as_sessions_is_scored_and_drawn_at_that_level_only(tmp_path):
    record = own_record()
    record["questions"][0]["evidence"] = ["one"]
    data, page = write(tmp_path / "mine.json", [record]), tmp_path / "r.html"

    results = report("compare", "--data", data, "--html", page, *systems("bm25", NEWEST))["results"]

    (block,) = results["systems"]["bm25"].values()
    assert (block["session"]["hit@1"], "turn" in block) == (100, False)
    assert page.read_text("utf-8").count("<svg") == 2


@pytest.mark.parametrize(
    ("names", "says"),
    [
        (["bm25"], "needs two systems"),
        (["bm25", "bm52"], "Choose from everwhen"),
        (["bm25", "no_such_module:Class"], "can't be imported"),
        (["bm25", "json:JSONDecoder"], "add(sessions)"),
        (["bm25", "bm25,k9=1"], "k9"),
        (["bm25", "bm25,b=high"], "must be numbers"),
        (["bm25", "bm25,b"], "name=value"),
        (["bm25", "everwhen-words,no_such_signal=0"], "no_such_signal"),
        (["bm25", f"{plugins.MODULE}:Inventive"], "'made-up'"),
    ],
)
def test_a_bad_system_gets_a_clear_error(names, says):
    assert says in error("compare", "--sample", *systems(*names))


def test_the_data_must_be_named():
    assert "--benchmark locomo" in error("compare")


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.attributes, self.text = [], set(), ""
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.attributes |= {name for name, _ in attrs}

    def handle_data(self, data):
        self.text += data


def test_the_page_shows_each_miss_as_text_and_loads_nothing(tmp_path):
    markup = "<script>alert(1)</script><img src=x> {name} locker"
    record = own_record(markup, f"{markup}?")
    record["questions"][0] |= {"type": "<i>\x1b[2J", "answer": "<u>", "id": "<s>"}
    data, html, svg = write(tmp_path / "d.json", [record]), tmp_path / "r.html", tmp_path / "r.svg"

    result = run("compare", "--data", data, "--html", html, "--svg", svg, *systems("bm25", NEWEST))

    page = Page(html.read_text("utf-8"))
    assert page.text.count(markup) == 3  # The question, the evidence, and a ranked turn.
    assert page.tags.count("svg") == 4
    assert not {"script", "img", "link", "i", "u", "s"} & set(page.tags)
    assert not {"src", "href"} & page.attributes
    assert "\x1b" not in result.stdout
    assert "bm25" in "".join(ElementTree.parse(svg).getroot().itertext())
