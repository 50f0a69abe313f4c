"""`everwhen eval context`: what a context covers, what it costs, and when it stays silent."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import typer

from everwhen import InvalidArgumentError, LocalEmbedder, Memory
from everwhen_evals import options
from everwhen_evals.context import haystacks, one_memory, settled
from everwhen_evals.context.measures import MEASURES, Outcome, summarise
from everwhen_evals.contexts import tokens
from everwhen_evals.data import longmemeval
from everwhen_evals.data.cases import Case, select
from everwhen_evals.encoder import cached_embedder
from everwhen_evals.report import Report
from everwhen_evals.terminal import Table, note, progress
from everwhen_evals.workers import in_order

__all__ = ["command"]

_SIZED = ("coverage", "settled")


def command(
    data: options.Data = None,
    seeded_only: Annotated[
        bool, typer.Option("--seeded-only", help="Run only the parts that need no LongMemEval.")
    ] = False,
    split: options.SplitOption = options.Split.all,
    limit: options.Limit = None,
    seed: options.Seed = 2026,
    jobs: options.Jobs = 1,
    show_misses: Annotated[
        bool, typer.Option("--show-misses", help="Print each dev miss with its context.")
    ] = False,
    out: options.Out = None,
    as_json: options.AsJson = False,
) -> None:
    """Measure coverage, silence and the settled answer, beside replay, grep and no memory."""
    if seeded_only and (data or limit):
        raise InvalidArgumentError(
            "--data and --limit apply to LongMemEval, which --seeded-only leaves out. "
            "Drop one or the other."
        )
    settings = {"data": data, "seeded_only": seeded_only, "split": split, "limit": limit}
    report = Report("context", settings | {"seed": seed, "jobs": jobs}, out=out, as_json=as_json)
    path = None if seeded_only else data or longmemeval.PUBLISHED.fetch()
    # Without its model a Memory goes on with words alone, which would be another result.
    LocalEmbedder().fetch()

    outcomes: list[Outcome] = []
    if path:
        cases = _numbered(select(longmemeval.read(path), split, limit))
        for some in progress(in_order(_haystack, cases, jobs), "Histories"):
            outcomes += some
    splits = ["dev", "test"] if split == "all" else [split.value]
    with _memory() as memory:
        outcomes += settled.measure(memory, seed, splits)
        for half in splits:
            outcomes += one_memory.measure(memory, half)

    for outcome in outcomes:
        if show_misses and outcome.is_miss and outcome.split == "dev":
            note(f"{outcome.measure} {outcome.id}: {outcome.shown}\n")
    results = summarise(outcomes)
    asked = [o for o in outcomes if o.system == "everwhen"]
    report.finish(
        results,
        questions=sum(o.measure in ("speaks", "settled", "one_memory_speaks") for o in asked),
        data=path,
        model=LocalEmbedder.name,
        show=[_table(name, figures) for name, figures in results.items() if name != "misses"],
    )


@contextmanager
def _memory() -> Iterator[Memory]:
    with (
        TemporaryDirectory(prefix="everwhen-", ignore_cleanup_errors=True) as folder,
        Memory(folder, embedder=cached_embedder(), count_tokens=tokens) as memory,
    ):
        yield memory


def _numbered(cases: Iterable[Case]) -> Iterator[tuple[Case, int]]:
    """Counted within each split, so that a half gets the same prompts alone as in a whole run."""
    counters: dict[str, Iterator[int]] = defaultdict(itertools.count)
    return ((case, next(counters[case.questions[0].split])) for case in cases)


def _haystack(numbered: tuple[Case, int]) -> list[Outcome]:
    with _memory() as memory:
        return list(haystacks.measure(memory, *numbered))


def _table(split: str, figures: dict[str, Any]) -> Table:
    rows = []
    for measure, systems in figures.items():
        count = systems["everwhen"]["of"]
        shares = (systems.get(name, {}).get("percent") for name in figures["settled"])
        rows.append([MEASURES[measure], count, *shares])
        if measure in _SIZED:
            rows.append(["  mean tokens", count, *(s["mean_tokens"] for s in systems.values())])
    return Table(f"Context, {split}, percent", ["measure", "of", *figures["settled"]], rows)
