"""`everwhen eval longmemeval`."""

from typing import Annotated

import typer

from everwhen_evals import options
from everwhen_evals.benchmark import score_everwhen
from everwhen_evals.data import formats, longmemeval
from everwhen_evals.data.cases import select
from everwhen_evals.report import Report
from everwhen_evals.summary import SAMPLE_WARNING


def command(
    data: options.Data = None,
    sample: options.Sample = False,
    split: options.SplitOption = options.Split.all,
    limit: options.Limit = None,
    words_only: options.WordsOnly = False,
    pooled: Annotated[
        bool, typer.Option("--pooled", help="Put the sessions of every history in one scope.")
    ] = False,
    jobs: options.Jobs = 1,
    out: options.Out = None,
    as_json: options.AsJson = False,
) -> None:
    """Score recall on LongMemEval (Wu et al., ICLR 2025)."""
    settings = {"data": data, "sample": sample, "split": split, "limit": limit}
    settings |= {"words_only": words_only, "pooled": pooled, "jobs": jobs}
    report = Report("longmemeval", settings, out=out, as_json=as_json)
    path = formats.locate(data, sample=sample, benchmark=None if data or sample else "longmemeval")
    cases = longmemeval.read(path)
    if pooled:
        cases = iter([longmemeval.pooled(cases)])
    scored = score_everwhen(select(cases, split, limit), words_only=words_only, jobs=jobs)
    report.finish(
        scored.results,
        scored.timings,
        questions=scored.questions,
        data=path,
        model=scored.model,
        show=[*scored.shown("Sample"), SAMPLE_WARNING] if sample else scored.shown("LongMemEval"),
    )
