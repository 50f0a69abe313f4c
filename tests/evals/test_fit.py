import json
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

import everwhen
from everwhen_evals.assistant.year import Year, years
from everwhen_evals.cli import app
from everwhen_evals.data.longmemeval import SAMPLE
from everwhen_evals.fit import gate
from everwhen_evals.fit.listwise import Example, fit

SHIPPED = Path(everwhen.__file__).parent / "recall" / "rank" / "weights.json"


def test_the_fit_recovers_the_weights_that_chose_the_evidence():
    rng, true = np.random.default_rng(0), np.array([2.0, -1.0, 0.0])
    examples = []
    for _ in range(600):
        signals = rng.normal(size=(12, 3))
        labels = np.full(12, -1)
        labels[np.argmax(signals @ true + rng.gumbel(size=12))] = 0
        examples.append(Example(signals, labels, labels))

    assert fit([examples]) == pytest.approx(true, abs=0.2)


@pytest.mark.usefixtures("model")
def test_the_command_writes_weights_that_a_memory_accepts(tmp_path, monkeypatch):
    year = years("dev")[0]
    short = Year(year.name, year.turns[-10:], year.prompts[:3])
    monkeypatch.setattr(gate, "years", lambda split: [short])
    path = tmp_path / "weights.json"
    data = ["--longmemeval", str(SAMPLE), "--locomo", str(SAMPLE), "--limit", "2"]

    result = CliRunner().invoke(app, ["fit", *data, "--weights", str(path)])

    assert result.exit_code == 0, result.output
    weights = json.loads(path.read_text("utf-8"))
    assert weights["words"]["words"] > 0
    assert "tokens" in weights["tokens"]
    assert "tokens" not in weights["vectors"]
    assert weights.keys() == json.loads(SHIPPED.read_text("utf-8")).keys()
    for name, part in weights.items():
        if name.startswith("gate "):
            assert "bias" in part
        else:
            everwhen.Memory(tmp_path / "store", embedder=None, weights=part).close()


def test_the_shipped_weights_are_those_of_the_committed_fit():
    report = Path(__file__).parents[2] / "evals" / "results" / "fit.json"

    fitted = json.loads(report.read_text("utf-8"))["results"]["weights"]

    assert json.loads(SHIPPED.read_text("utf-8")) == fitted
