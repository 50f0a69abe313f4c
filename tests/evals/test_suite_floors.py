"""The suite's floors hold on a development seed, with the default encoder."""

import json
from dataclasses import replace

from typer.testing import CliRunner

from everwhen_evals import suite
from everwhen_evals.cli import app
from everwhen_evals.suite.generate import generate
from everwhen_evals.suite.run import contexts, score, score_baselines


def test_every_lane_is_perfect_in_200_tokens(model, embedder, monkeypatch, tmp_path):
    workload = generate(1)
    # Every event, and a third of the queries: that meets each topic, in a third of the time.
    shortened = replace(workload, queries=workload.queries[::3])
    monkeypatch.setattr(suite, "generate", lambda *_, **__: shortened)
    monkeypatch.setattr(suite, "cached_embedder", lambda: model)
    monkeypatch.setattr(suite, "score_baselines", lambda asked, _: score_baselines(asked, embedder))
    out = tmp_path / "suite.json"

    run = CliRunner().invoke(app, ["suite", "--seed", "1", "--show-misses", "--out", str(out)])

    assert run.exit_code == 0, run.output
    results = json.loads(out.read_text(encoding="utf-8"))["results"]
    overall = results["everwhen"]["lanes"]["all"]
    assert results["everwhen"]["misses"] == [], run.stderr[:3000]
    assert overall["score"] == 1
    assert overall["mean_tokens"] <= 200
    assert len(results["baselines"]) == 3


def test_noise_costs_at_most_five_queries_in_a_hundred(real_memory):
    workload = generate(2, noisy=True)

    lanes = score(workload.queries, contexts(real_memory, workload))

    assert lanes["all"]["score"] >= 0.95, lanes
