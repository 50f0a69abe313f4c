"""`everwhen eval score`: score a ranking that was made elsewhere."""

import json
from pathlib import Path
from typing import Annotated

import typer

from everwhen import InvalidArgumentError
from everwhen_evals import options, summary
from everwhen_evals.data import formats
from everwhen_evals.data.cases import select, session_of
from everwhen_evals.data.files import open_json
from everwhen_evals.metrics import Ranks, rank_evidence
from everwhen_evals.report import Report
from everwhen_evals.terminal import Table


def command(
    rankings: Annotated[
        Path,
        typer.Argument(help="JSON: each question id with its turn or session ids, best first."),
    ],
    data: options.AnyData = None,
    benchmark: options.BenchmarkOption = None,
    sample: options.Sample = False,
    split: options.SplitOption = options.Split.all,
    limit: options.Limit = None,
    out: options.Out = None,
    as_json: options.AsJson = False,
) -> None:
    """Score a ranking made elsewhere. A question that it leaves out counts as a miss."""
    settings: dict[str, object] = {"data": data, "benchmark": benchmark, "sample": sample}
    settings |= {"split": split, "limit": limit}
    report = Report("score", settings, arguments=[rankings], out=out, as_json=as_json)
    given = _read(rankings)
    path = formats.locate(data, sample=sample, benchmark=benchmark)
    ranked, known, unknown = [], set(), 0
    for case in select(formats.read(path), split, limit):
        # Reversed, so that a repeated session is known by its first copy, as its evidence is.
        ids = {source: opaque for opaque, source in reversed(list(case.names.items()))}
        for question in case.questions:
            sources = list(dict.fromkeys(given.get(question.id, [])))
            known |= {ids[source] for source in sources if source in ids}
            unknown += sum(source not in ids for source in sources)
            hits = [[ids.get(source, f"unknown{i}")] for i, source in enumerate(sources)]
            ranked.append((question, rank_evidence(question, hits)))
    summary.require_questions(len(ranked))
    if not known:
        raise InvalidArgumentError(
            f"{rankings} ranks nothing that is in {path.name}. Use the data's own ids: its first "
            f"question is {ranked[0][0].id!r}."
        )
    if all(item == session_of(item) for item in known):
        ranked = [(question, Ranks(ranks.session, ())) for question, ranks in ranked]
    missing = sum(question.id not in given for question, _ in ranked)
    results = summary.summarise(ranked) | {"unranked_questions": missing, "unknown_ids": unknown}
    show: list[Table | str] = [
        *summary.tables(rankings.name, results),
        f"Counted as wrong: {missing} questions with no ranking, {unknown} ids not in the data.",
        *([summary.SAMPLE_WARNING] if sample else []),
    ]
    files = {"data": path, "rankings": rankings}
    report.finish(results, questions=len(ranked), data=files, show=show)


def _read(path: Path) -> dict[str, list[str]]:
    with open_json(path) as stream:
        given = json.load(stream)
    if not isinstance(given, dict) or not all(
        isinstance(ids, list) and all(isinstance(item, str) for item in ids)
        for ids in given.values()
    ):
        raise InvalidArgumentError(
            f'{path} must map question ids to lists of ids, such as {{"q1": ["D1:3", "D2:7"]}}.'
        )
    return given
