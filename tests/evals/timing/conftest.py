"""Run an eval on the bundled sample, with a cache of its own."""

import json

import pytest
from typer.testing import CliRunner

from everwhen_evals.cli import app


@pytest.fixture
def evaluate(model, tmp_path, monkeypatch):
    monkeypatch.setenv("EVERWHEN_MODEL_DIR", str(model.fetch()))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))

    def run(*arguments):
        out = tmp_path / "report.json"
        ended = CliRunner().invoke(
            app, [*map(str, arguments), "--sample", "--out", str(out)], catch_exceptions=False
        )
        return ended, json.loads(out.read_text("utf-8")) if ended.exit_code == 0 else None

    return run
