"""`everwhen eval locomo`."""

from typing import Annotated

import typer

from everwhen_evals import options
from everwhen_evals.benchmark import score_everwhen
from everwhen_evals.data import locomo
from everwhen_evals.data.cases import select
from everwhen_evals.report import Report


def command(
    data: options.Data = None,
    split: options.SplitOption = options.Split.all,
    limit: options.Limit = None,
    words_only: options.WordsOnly = False,
    observations: Annotated[
        bool,
        typer.Option(
            "--observations",
            help="Index the data set's distilled observations: alone, then with the raw turns.",
        ),
    ] = False,
    jobs: options.Jobs = 1,
    out: options.Out = None,
    as_json: options.AsJson = False,
) -> None:
    """Score recall on LoCoMo (Maharana et al., ACL 2024; CC BY-NC 4.0)."""
    settings = {"data": data, "split": split, "limit": limit, "words_only": words_only}
    settings |= {"observations": observations, "jobs": jobs}
    report = Report("locomo", settings, out=out, as_json=as_json)
    path = data or locomo.PUBLISHED.fetch()
    cases = list(select(locomo.read(path), split, limit))
    if observations:
        forms = {
            "as_evidence": [locomo.observations_as_evidence(case) for case in cases],
            "observations": [locomo.observed(case, keep_turns=False) for case in cases],
            "together": [locomo.observed(case, keep_turns=True) for case in cases],
        }
        runs = {
            name: score_everwhen(
                [case for case in form if case.questions], words_only=words_only, jobs=jobs
            )
            for name, form in forms.items()
        }
        scored = runs["together"]
        results = {name: run.results for name, run in runs.items()}
        timings = {name: run.timings for name, run in runs.items()}
        show = [
            *runs["as_evidence"].shown("LoCoMo, observations as the evidence"),
            "",
            *runs["observations"].shown("LoCoMo, observations alone"),
            "",
            *scored.shown("LoCoMo, observations and turns"),
        ]
    else:
        scored = score_everwhen(cases, words_only=words_only, jobs=jobs)
        results, timings, show = scored.results, scored.timings, list(scored.shown("LoCoMo"))
    report.finish(
        results, timings, questions=scored.questions, data=path, model=scored.model, show=show
    )
