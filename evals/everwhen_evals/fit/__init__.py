"""`everwhen eval fit`: fit the ranking and ablate each signal, or fit what a context weighs."""

import json
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

from everwhen import LocalEmbedder
from everwhen_evals import metrics, options
from everwhen_evals.assistant.life import Life
from everwhen_evals.assistant.lives import read_lives
from everwhen_evals.data import formats
from everwhen_evals.data.cases import Case, select, session_of
from everwhen_evals.fit import context as of_contexts
from everwhen_evals.fit.examples import PROFILES, Asked, collect
from everwhen_evals.fit.listwise import Example, Floats, fit
from everwhen_evals.report import Report, check_writable, percent, write_text
from everwhen_evals.terminal import Table, progress
from everwhen_evals.workers import in_order

# Their weights keep a promise, such as that an identifier outranks similarity.
_RULES = frozenset("identifier related graph restates decision asked_before supersedes".split())
_EVERY = 3  # Of the haystacks, so that they don't outweigh the lives. The file is sorted by kind.
_METRICS = (("session", "hit@1"), ("session", "all@5"), ("turn", "recall@10"))

DataSets = Mapping[str, Sequence[Asked]]


def command(
    longmemeval: Annotated[Path | None, typer.Option(help="Downloaded when not given.")] = None,
    locomo: Annotated[Path | None, typer.Option(help="Downloaded when not given.")] = None,
    context: Annotated[
        bool,
        typer.Option("--context", help="Fit the gate and the needs, in place of the ranking."),
    ] = False,
    limit: options.Limit = None,
    jobs: options.Jobs = 1,
    weights: Annotated[
        Path | None,
        typer.Option(help="Write the weights here, as weights.json has them."),
    ] = None,
    out: options.Out = None,
    as_json: options.AsJson = False,
) -> None:
    """Fit the ranking on the dev splits or, given that, what a context weighs."""
    given = {"longmemeval": longmemeval} | ({} if context else {"locomo": locomo})
    settings = {**given, "context": context, "limit": limit, "jobs": jobs}
    report = Report("fit", settings, out=out, as_json=as_json)
    check_writable(weights)
    paths = {
        name: formats.locate(path, sample=False, benchmark=None if path else name)
        for name, path in given.items()
    }
    LocalEmbedder().embed(["Fail now if the model can't be had."])
    results, count = _context(paths, limit, jobs) if context else _ranking(paths, limit, jobs)
    if weights:
        write_text(weights, json.dumps(results["weights"], indent=1) + "\n")
    titles = {"dev": "Fitted, on dev", "without": "Refitted without"}
    tables = [_table(title, results[name]) for name, title in titles.items() if name in results]
    report.finish(results, questions=count, data=paths, model=LocalEmbedder.name, show=tables)


def _context(paths: Mapping[str, Path], limit: int | None, jobs: int) -> tuple[dict[str, Any], int]:
    lives = [*read_lives("dev"), *read_lives("fit")][:limit]
    cases = islice(select(formats.read(paths["longmemeval"]), "dev", limit), 0, None, _EVERY)
    found = list(of_contexts.of_new_users(limit))
    histories: Iterator[Case | Life] = chain(lives, cases)
    told = in_order(of_contexts.examples, enumerate(histories), jobs)
    for some in progress(told, "Histories"):
        found += some
    return {"weights": of_contexts.fit(found)}, len(found)


def _ranking(paths: Mapping[str, Path], limit: int | None, jobs: int) -> tuple[dict[str, Any], int]:
    asked: dict[str, dict[str, list[Asked]]] = {profile: {} for profile in PROFILES}
    for name, path in paths.items():
        cases = select(formats.read(path), "dev", limit)
        for by_profile in progress(in_order(collect, cases, jobs), name):
            for profile, questions in by_profile.items():
                asked[profile].setdefault(name, []).extend(q for q in questions if q.turns)
    fitted = {profile: _fit(sets, _signals(sets)) for profile, sets in asked.items()}
    signals = _signals(asked["tokens"])
    without = {
        name: _fit(asked["tokens"], [other for other in signals if other != name])[1]
        for name in progress(signals, "Ablation")
    }
    results = {
        "weights": {profile: found for profile, (found, _) in fitted.items()},
        "dev": {profile: scores for profile, (_, scores) in fitted.items()},
        "without": without,
    }
    return results, sum(map(len, asked["tokens"].values()))


def _signals(sets: DataSets) -> list[str]:
    seen = {name for asked in sets.values() for one in asked for hit in one.signals for name in hit}
    return sorted(seen - _RULES)


def _fit(sets: DataSets, signals: Sequence[str]) -> tuple[dict[str, float], dict[str, Any]]:
    examples = {name: [_example(one, signals) for one in asked] for name, asked in sets.items()}
    weights = fit(list(examples.values())).round(2)
    scores = {name: _score(sets[name], examples[name], weights) for name in sets}
    return dict(zip(signals, weights.tolist(), strict=True)), scores


def _example(asked: Asked, signals: Sequence[str]) -> Example:
    turns, sessions = (
        {item: number for number, item in enumerate(sorted(evidence))}
        for evidence in (asked.question.evidence_turns, asked.question.evidence_sessions)
    )
    return Example(
        np.array([[hit.get(name, 0) for name in signals] for hit in asked.signals]),
        np.array([turns.get(turn, -1) for turn in asked.turns]),
        np.array([sessions.get(session_of(turn), -1) for turn in asked.turns]),
    )


def _score(asked: Sequence[Asked], examples: Sequence[Example], weights: Floats) -> dict[str, Any]:
    values: dict[str, list[float]] = {metric: [] for _, metric in _METRICS}
    for one, example in zip(asked, examples, strict=True):
        order = np.argsort(-example.signals @ weights, kind="stable")
        ranks = metrics.rank_evidence(one.question, [[one.turns[place]] for place in order])
        for level, metric in _METRICS:
            if places := getattr(ranks, level):
                values[metric].append(metrics.scores(places)[metric])
    return {metric: percent(sum(found), len(found)) for metric, found in values.items()}


def _table(title: str, scores: Mapping[str, Any]) -> Table:
    first = next(iter(scores.values()))
    columns = [(name, metric) for name in first for metric in first[name]]
    rows = [[row, *(by_set[n][metric] for n, metric in columns)] for row, by_set in scores.items()]
    return Table(title, ["", *map(" ".join, columns)], rows)
