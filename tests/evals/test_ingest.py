"""An import costs what changed: these counts are pinned."""

import json
from pathlib import Path

from typer.testing import CliRunner

from everwhen_evals.cli import app

# Records written, texts encoded, and the messages and documents that are then current.
COUNTS = {
    "first import": [205, 300, 200, 5],
    "nothing changed": [0, 0, 200, 5],
    "a turn was appended": [1, 1, 201, 5],
    "a turn was edited": [1, 1, 202, 5],
    "a chat appeared": [40, 40, 242, 5],
    "a chat was renamed": [0, 0, 242, 5],
    "a chat was rewritten": [40, 40, 282, 5],
    "a document appeared": [1, 20, 282, 6],
    "a document was renamed": [1, 0, 282, 6],
    "a paragraph was edited": [1, 1, 282, 6],
    "a document was rewritten": [1, 20, 282, 6],
}


def test_an_import_writes_and_encodes_only_what_changed():
    committed = Path(__file__).parents[2] / "evals" / "results" / "ingest.json"

    results = json.loads(CliRunner().invoke(app, ["ingest", "--json"]).stdout)["results"]

    assert {name: list(row.values()) for name, row in results.items()} == COUNTS
    assert results == json.loads(committed.read_text(encoding="utf-8"))["results"]
