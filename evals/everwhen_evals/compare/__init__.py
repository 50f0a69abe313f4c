"""`everwhen eval compare`: several systems on the same questions."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from everwhen import InvalidArgumentError
from everwhen_evals import options, runner, summary
from everwhen_evals.compare import charts, page, tables
from everwhen_evals.compare.comparison import Comparison
from everwhen_evals.data import formats
from everwhen_evals.data.cases import select
from everwhen_evals.qa.endpoint import KEY_VARIABLE
from everwhen_evals.qa.examiner import Examiner
from everwhen_evals.report import Report, check_writable, write_text
from everwhen_evals.systems.registry import BUILT_IN

_DEFAULT_SYSTEMS = ("everwhen", "bm25", "vector", "hybrid")
_SYSTEM_HELP = (
    f"Repeat for each system: {', '.join(BUILT_IN)}, or module:Class. Options follow commas, as in "
    f"everwhen,encode=all. The default is {', '.join(_DEFAULT_SYSTEMS)}."
)
_URL_HELP = f"An OpenAI-compatible base URL. Its key is read from {KEY_VARIABLE}."


def command(
    system: Annotated[list[str] | None, typer.Option(help=_SYSTEM_HELP)] = None,
    data: options.AnyData = None,
    benchmark: options.BenchmarkOption = None,
    sample: options.Sample = False,
    split: options.SplitOption = options.Split.all,
    limit: options.Limit = None,
    budget: Annotated[int, typer.Option(min=1, help="The tokens that a context may take.")] = 1000,
    seed: options.Seed = 0,
    jobs: options.Jobs = 1,
    out: options.Out = None,
    as_json: options.AsJson = False,
    html: Annotated[
        Path | None, typer.Option(help="Write a page of charts and misses. It quotes the data.")
    ] = None,
    svg: Annotated[Path | None, typer.Option(help="Write the chart of recall at k.")] = None,
    qa: Annotated[
        bool, typer.Option("--qa", help="Have a model answer from each context, and one judge it.")
    ] = False,
    qa_url: Annotated[str | None, typer.Option(help=_URL_HELP)] = None,
    qa_model: Annotated[str | None, typer.Option(help="The model that answers.")] = None,
    judge_model: Annotated[str | None, typer.Option(help="The model that judges.")] = None,
    qa_dir: Annotated[
        Path, typer.Option(help="Where replies and hypothesis files are kept.")
    ] = Path("qa"),
) -> None:
    """Run several systems on the same questions, and test their differences."""
    specs = system or list(_DEFAULT_SYSTEMS)
    if len(specs) < 2 and not qa:
        raise InvalidArgumentError("A comparison needs two systems. Give --system once for each.")
    if not qa and (qa_url or qa_model or judge_model):
        raise InvalidArgumentError("--qa-url, --qa-model and --judge-model need --qa.")
    settings: dict[str, object] = {"system": specs, "data": data, "benchmark": benchmark}
    settings |= {"sample": sample, "split": split, "limit": limit}
    settings |= {"budget": budget, "seed": seed, "jobs": jobs}
    if qa:
        settings |= {"qa": qa, "qa_url": qa_url, "qa_model": qa_model, "judge_model": judge_model}
    report = Report("compare", settings, out=out, as_json=as_json)
    check_writable(html)
    check_writable(svg)
    examiner = Examiner(qa_url, qa_model, judge_model, qa_dir) if qa else None
    path = formats.locate(data, sample=sample, benchmark=benchmark)

    cases = select(formats.read(path), split, limit, unscored=qa)
    done, labels = runner.run(specs, cases, jobs=jobs, budget=budget), _labels(specs)
    graded = examiner.examine(labels, done.asked, jobs) if examiner else {}
    comparison = Comparison(labels, done, graded)

    results, timings = comparison.results(seed), comparison.timings()
    warning = [summary.SAMPLE_WARNING] if sample else []
    finished = report.finish(
        results,
        timings,
        questions=len(done.asked),
        data=path,
        model=done.model,
        show=[*tables.slices(results), *tables.headlines(results, timings), *warning],
    )
    if html:
        write_text(html, page.render(finished, comparison, warning))
    if svg:
        write_text(svg, charts.standalone(charts.recall_at_k(results)))


def _labels(specs: Sequence[str]) -> list[str]:
    seen: Counter[str] = Counter()
    labels = []
    for spec in specs:
        seen[spec] += 1
        labels.append(spec if seen[spec] == 1 else f"{spec}#{seen[spec]}")
    return labels
