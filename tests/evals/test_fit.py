import json
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

import everwhen
import everwhen_evals.fit
from everwhen_evals.assistant.life import Life
from everwhen_evals.assistant.lives import read_lives
from everwhen_evals.cli import app
from everwhen_evals.data.longmemeval import SAMPLE
from everwhen_evals.fit.listwise import Example, fit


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
def test_the_command_writes_weights_that_a_memory_accepts(tmp_path):
    weights = fitted(tmp_path, "--locomo", str(SAMPLE))

    assert weights["words"]["words"] > 0
    assert "tokens" in weights["tokens"]
    assert "tokens" not in weights["vectors"]
    assert weights.keys() == shipped("recall/rank").keys()
    for part in weights.values():
        everwhen.Memory(tmp_path / "store", embedder=None, weights=part).close()


@pytest.mark.usefixtures("model")
def test_it_writes_each_part_of_a_contexts_weights(tmp_path, monkeypatch):
    life = read_lives("dev")[0]
    short = Life(life.name, life.turns[-10:], prompts=life.prompts[:3])
    monkeypatch.setattr(everwhen_evals.fit, "read_lives", lambda split: [short])

    weights = fitted(tmp_path, "--context")

    assert weights.keys() == shipped("context").keys()
    assert all("bias" in part for part in weights.values())


@pytest.mark.parametrize(("folder", "name"), [("recall/rank", "fit"), ("context", "fit-context")])
def test_the_shipped_weights_are_those_of_the_committed_fit(folder, name):
    report = Path(__file__).parents[2] / "evals" / "results" / f"{name}.json"

    weights = json.loads(report.read_text("utf-8"))["results"]["weights"]

    assert shipped(folder).items() <= weights.items()


def fitted(tmp_path, *options):
    path = tmp_path / "weights.json"
    data = ["--longmemeval", str(SAMPLE), "--limit", "2", "--weights", str(path)]
    result = CliRunner().invoke(app, ["fit", *data, *options])
    assert result.exit_code == 0, result.output
    return json.loads(path.read_text("utf-8"))


def shipped(folder):
    return json.loads((Path(everwhen.__file__).parent / folder / "weights.json").read_text("utf-8"))
