"""Rewrite the figures in README.md and docs/ from the reports in evals/results/.

Run it as `python evals/update_figures.py`. tests/test_figures.py fails until the two agree.

A figure names its source in a comment right after it, or after its unit. Markdown hides that:

    93.3<!--longmemeval:results.test.session.hit@1-->
    **+4.2**<!--compare:results.pairs.everwhen_vs_bm25.test.session.hit@1.difference-->
    95%<!--suite:results.share * 100-->
    3.1x<!--speed:timings.chroma.p50_ms / timings.everwhen.p50_ms-->

That is the report's name, a colon, and its keys joined by dots; then, if need be, ` * ` or ` / `
and a number or another path. The figure keeps its decimals, thousands commas and plus sign, so
write 0.0 for a new one and run this script.

In the tables of README.md, docs/results.md and docs/speed.md, whatever looks measured needs such a
comment, or else <!--theirs--> or <!--given--> (a setting or an estimate). Either covers its cell;
in a header, its column; in a first cell, its row.

Every comment that leads nowhere is listed, and the other figures are rewritten all the same.
"""

import json
import re
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
STRICT = ("README.md", "docs/results.md", "docs/speed.md")

_NUMBER = r"(?<![\w.,@])[-+−]?\d+(?:,\d{3})*(?:\.\d+)?"
_UNIT = r"(?: ?(?:%|x|×|ms|s|min|[KMG]i?B)(?!\w))"
_SOURCE = r"<!-- ?(?P<report>[\w.-]+):(?P<path>(?:results|timings|provenance)\..*?) ?-->"
_CODE = r"```.*?```|`[^`\n]*`"
_FIGURE = rf"(?P<figure>{_NUMBER})(?P<gap>\**{_UNIT}?\**)"
_MARKED = re.compile(rf"{_CODE}|(?:{_FIGURE})?(?P<source>{_SOURCE})", re.DOTALL)
_EXEMPT = re.compile(r"<!-- ?(?:theirs|given) ?-->")
_MEASURED = re.compile(
    rf"{_NUMBER}{_UNIT}|(?<![\w.@-])(?<!Python )-?\d+\.\d+(?!\.?\w)|^[\s*]*{_NUMBER}[\s*]*$"
)


def pages(root: Path) -> list[Path]:
    """The pages that may quote figures."""
    return [root / "README.md", *sorted((root / "docs").rglob("*.md"))]


def refresh(text: str, results: Path) -> tuple[str, list[str], list[str]]:
    """The text with current figures, the figures that changed, and the comments that are wrong."""
    changed, broken = [], []

    def rewrite(match: re.Match[str]) -> str:
        if not match["source"]:
            return match[0]
        line = text.count("\n", 0, match.start()) + 1
        where = f"line {line}, {match['report']}:{match['path']}"
        try:
            if not match["figure"]:
                raise LookupError("no figure stands right before the comment")
            value = _evaluate(_report(results / f"{match['report']}.json"), match["path"])
        except (LookupError, OSError, ValueError, ZeroDivisionError) as error:
            broken.append(f"{where}: {error}")
            return match[0]
        figure = _like(match["figure"], value)
        if figure != match["figure"]:
            changed.append(f"{where}: the page has {match['figure']}, the report {figure}")
        return f"{figure}{match['gap']}{match['source']}"

    return _MARKED.sub(rewrite, text), changed, broken


def unmarked(text: str) -> Iterator[str]:
    """What looks measured in a table's body, and has no comment."""
    bare = _MARKED.sub(lambda match: "_" + "\n" * match[0].count("\n"), text)
    header: list[str] = []
    for number, line in enumerate(bare.splitlines(), 1):
        cells = re.split(r"(?<!\\)\|", line.strip())[1:] if line.lstrip().startswith("|") else []
        if not (header and cells):
            header = cells
            continue
        for head, cell in zip(header, cells, strict=False):
            found = _MEASURED.search(re.sub(r"\]\([^)]*\)", "", cell))
            if found and not _EXEMPT.search(head + cells[0] + cell):
                yield f"line {number}: {found[0].strip()} names no report"


@cache
def _report(path: Path) -> Any:
    if not path.exists():
        raise LookupError(f"there is no {path.name}; run `make report-{path.stem}`")
    return json.loads(path.read_text("utf-8"))


def _evaluate(report: Any, expression: str) -> float:
    first, *rest = re.split(r" ([*/]) ", expression)
    value = _look_up(report, first)
    for operator, operand in zip(rest[::2], rest[1::2], strict=True):
        other = float(operand) if re.fullmatch(r"[\d.]+", operand) else _look_up(report, operand)
        value = value * other if operator == "*" else value / other
    return value


def _look_up(block: Any, path: str) -> float:
    while path:
        items = dict(enumerate(block)) if isinstance(block, list) else block
        keys = items if isinstance(items, dict) else ()
        # A key may itself hold dots, so take the longest that fits.
        fitting = [key for key in keys if f"{path}.".startswith(f"{key}.")]
        if not fitting:
            found = ", ".join(map(str, keys)) or "a value"
            raise LookupError(f"the report has no {path!r} there, only {found:.200}")
        key = max(fitting, key=lambda key: len(str(key)))
        block, path = items[key], path[len(str(key)) + 1 :]
    if not isinstance(block, int | float):
        raise LookupError("that is not a number in the report")
    return block


def _like(written: str, value: float) -> str:
    sign = "+" if written[0] in "+-−" else ""
    commas = "," if "," in written else ""
    figure = f"{value:{sign}z{commas}.{len(written.partition('.')[2])}f}"
    return figure.replace("-", "−") if "−" in written else figure


def main(root: Path = ROOT) -> int:
    """Rewrite the pages, and list what only a person can mend."""
    faults = []
    for page in pages(root):
        name = page.relative_to(root).as_posix()
        text, changed, broken = refresh(page.read_text("utf-8"), root / "evals" / "results")
        if changed:
            page.write_text(text, encoding="utf-8", newline="\n")
            print(f"{name}: updated {len(changed)}")
        faults += [f"{name}, {fault}" for fault in broken]
        faults += [f"{name}, {fault}" for fault in unmarked(text) if name in STRICT]
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
