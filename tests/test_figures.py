"""Every figure in the README and the docs is the one in its report."""

import json
import re

import pytest

from evals import update_figures
from evals.update_figures import ROOT, STRICT, pages, refresh, unmarked


@pytest.mark.parametrize("page", pages(ROOT), ids=lambda page: page.name)
def test_a_page_quotes_its_reports(page):
    text = page.read_text("utf-8")
    _, changed, broken = refresh(text, ROOT / "evals" / "results")

    assert changed + broken == [], "Run: python evals/update_figures.py"
    if page.relative_to(ROOT).as_posix() in STRICT:
        assert list(unmarked(text)) == [], "See the top of evals/update_figures.py"


def test_the_makefile_has_a_command_for_each_report():
    commands = re.findall(r"^eval\.(\S+) =", (ROOT / "Makefile").read_text("utf-8"), re.M)

    assert {path.stem for path in (ROOT / "evals" / "results").glob("*.json")} <= set(commands)


@pytest.fixture
def results(tmp_path):
    folder = tmp_path / "evals" / "results"
    folder.mkdir(parents=True)
    figures = {"hit@1": 93.305, "session.mrr": {"gap": -1.26}, "turns": 246189, "rows": [0.5, 4]}
    (folder / "run.json").write_text(json.dumps({"results": figures}), "utf-8")
    return folder


@pytest.mark.parametrize(
    ("written", "source", "current"),
    [
        ("90.0", "hit@1", "93.3"),
        ("**90**%", "hit@1", "**93**%"),
        ("+0.0", "session.mrr.gap", "-1.3"),
        ("1,000", "turns", "246,189"),
        ("0 ms", "rows.0 * 100", "50 ms"),
        ("1.0x", "rows.1 / results.rows.0", "8.0x"),
    ],
)
def test_a_stale_figure_is_found_and_rewritten_in_its_own_style(results, written, source, current):
    page = "We got {}<!--run:results." + source + "--> here."

    text, changed, broken = refresh(page.format(written), results)

    assert (text, len(changed), broken) == (page.format(current), 1, [])
    assert refresh(text, results) == (text, [], [])


@pytest.mark.parametrize(
    "text", ["1<!--gone:results.a-->", "1<!--run:results.a-->", "high <!--run:results.hit@1-->"]
)
def test_a_comment_that_leads_nowhere_is_a_fault(results, text):
    assert len(refresh(text, results)[2]) == 1


def test_a_comment_shown_as_code_is_left_alone(results):
    text = "`1<!--gone:results.a-->`\n```\n1<!--gone:results.a-->\n```"

    assert refresh(text, results) == (text, [], [])


@pytest.mark.parametrize("cell", ["91.2", "**91**", "about 12 ms", "3x faster", "95%", "-0.5 to 2"])
def test_a_measured_figure_in_a_table_must_name_its_report(cell):
    assert len(list(unmarked(f"| a | b |\n|---|---|\n| hit@1 | {cell} |"))) == 1


def test_names_settings_and_the_figures_of_others_need_no_report():
    table = """
| metric | published<!--theirs--> | ours, 1.5 |
|---|---|---|
| hit@10, BM25, p95, Python 3.11 | 90.6 | 93.3<!--run:results.hit@1--> |
| `--budget 1.5`, [v0.1.0](a/1.2) | 1 | 92<!--given--> |
| another system<!--theirs--> | 2.5 | 3.5 |
"""
    assert list(unmarked(table)) == []


def test_the_script_rewrites_the_pages(results, tmp_path):
    readme = tmp_path / "README.md"
    readme.write_text("0.0<!--run:results.hit@1-->", "utf-8")

    assert update_figures.main(tmp_path) == 0
    assert readme.read_text("utf-8") == "93.3<!--run:results.hit@1-->"


def test_the_script_lists_every_fault_and_still_rewrites_the_rest(results, tmp_path, capsys):
    (results / "cut.json").write_text('{"results": {', "utf-8")
    faulty = "1<!--gone:results.a-->\n1<!--cut:results.a-->\n1<!--run:results.a-->\n"
    readme = tmp_path / "README.md"
    readme.write_text(faulty + "0.0<!--run:results.hit@1-->", "utf-8")

    assert update_figures.main(tmp_path) == 1
    gone, cut, wrong = capsys.readouterr().err.splitlines()
    assert "make report-gone" in gone
    assert cut.startswith("README.md, line 2, cut:")
    assert "only hit@1, session.mrr" in wrong
    assert readme.read_text("utf-8") == faulty + "93.3<!--run:results.hit@1-->"
