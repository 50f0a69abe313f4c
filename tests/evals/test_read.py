"""`everwhen eval read` imports four transcripts of the sizes that it names."""

import json

import pytest
from typer.testing import CliRunner

from everwhen_evals.cli import app


def test_both_transcripts_are_read_at_both_sizes(tmp_path):
    out = tmp_path / "read.json"

    run = CliRunner().invoke(app, ["read", "--megabytes=0.02", "--repeats=1", f"--out={out}"])

    report = json.loads(out.read_text(encoding="utf-8"))
    sizes = [row["bytes"] for row in report["results"].values()]
    assert sizes == pytest.approx([20_000, 200_000] * 2, rel=0.15)
    assert report["results"]["escape-heavy x10"]["written"] == 3
    assert all(name in run.stdout for name in report["timings"]["cost_per_byte"])
