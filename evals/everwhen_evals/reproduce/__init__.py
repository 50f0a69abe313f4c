"""`everwhen eval reproduce`: run committed reports again, and show what differs."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

import typer

from everwhen import InvalidArgumentError
from everwhen_evals.data.files import open_json
from everwhen_evals.reproduce.recorded import CannotRun, Recorded
from everwhen_evals.terminal import Table, note, show

_SHOWN_DIFFERENCES = 20


def command(
    results: Annotated[Path, typer.Option(help="The folder of reports.")] = Path("evals/results"),
    longmemeval: Annotated[
        Path | None, typer.Option(help="LongMemEval-S. Without it, its reports are skipped.")
    ] = None,
    locomo: Annotated[
        Path | None, typer.Option(help="LoCoMo. Without it, its reports are skipped.")
    ] = None,
    only: Annotated[
        list[str] | None, typer.Option(help="Just the report of this name. Repeat for more.")
    ] = None,
    prefeval: Annotated[
        Path | None, typer.Option(help="PrefEval. Without it, its reports are skipped.")
    ] = None,
) -> None:
    """Run each report's recorded command, and fail if its `results` block differs."""
    given = {"longmemeval": longmemeval, "locomo": locomo, "prefeval": prefeval}
    files = {name: path for name, path in given.items() if path}
    for path in files.values():
        with open_json(path):
            pass
    if not (committed := sorted(results.glob("*.json"))):
        raise InvalidArgumentError(
            f"There is no report in {results}. Run this in a checkout, or pass --results."
        )
    paths = [results / f"{name.removesuffix('.json')}.json" for name in only or []]
    reports = [Recorded.read(path) for path in paths or committed]
    rows = [[report.name, *_reproduce(report, files)] for report in reports]
    show(Table("Reproduced", ["report", "result", ""], rows))
    if any(verdict in ("differs", "failed") for _, verdict, _ in rows):
        raise typer.Exit(1)


def _reproduce(report: Recorded, files: Mapping[str, Path]) -> tuple[str, str]:
    try:
        arguments = report.arguments(files)
        note(f"{report.name}: {report.provenance['command']}")
        with tempfile.TemporaryDirectory(prefix="everwhen-") as folder:
            out = Path(folder) / "report.json"
            program = [sys.executable, "-m", "everwhen_evals", *arguments, "--out", str(out)]
            status = subprocess.run(program, stdout=subprocess.DEVNULL, check=False).returncode
            if not out.exists():
                return "failed", f"its command ended with status {status}"
            differences, compared = report.compare(json.loads(out.read_text("utf-8")))
    except CannotRun as reason:
        return "skipped", str(reason)
    for difference in differences[:_SHOWN_DIFFERENCES]:
        show(f"{report.name}: {difference}")
    return ("differs", f"{len(differences)} of {compared}") if differences else ("same", compared)
