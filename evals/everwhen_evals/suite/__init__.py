"""`everwhen eval suite`: facts that change, relations, documents and chats, all seeded."""

from collections.abc import Iterator
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import typer

from everwhen import Memory
from everwhen_evals.encoder import cached_embedder
from everwhen_evals.options import AsJson, Out, Seed
from everwhen_evals.report import Report
from everwhen_evals.suite.generate import generate
from everwhen_evals.suite.run import contexts, is_right, score, score_baselines
from everwhen_evals.suite.workload import LANES, Query
from everwhen_evals.terminal import Table, note

__all__ = ["command"]

_LAST_DEVELOPMENT_SEED = 9


def command(
    seed: Seed = 2026,
    noisy: Annotated[
        bool,
        typer.Option("--noisy", help="Reword and mistype questions; repeat and delay events."),
    ] = False,
    show_misses: Annotated[
        bool, typer.Option("--show-misses", help="Print each missed query with its context.")
    ] = False,
    out: Out = None,
    as_json: AsJson = False,
) -> None:
    """Score contexts on a seeded workload, beside three baselines. Develop on seeds 1 to 9."""
    report = Report("suite", {"seed": seed, "noisy": noisy}, out=out, as_json=as_json)
    workload = generate(seed, noisy=noisy, unseen=seed > _LAST_DEVELOPMENT_SEED)
    embedder = cached_embedder()
    # Without its model a Memory goes on with words alone, which would be another result.
    embedder.fetch()
    with (
        TemporaryDirectory(prefix="everwhen-", ignore_cleanup_errors=True) as folder,
        Memory(folder, embedder=embedder) as memory,
    ):
        texts = contexts(memory, workload)
    misses = [pair for pair in zip(workload.queries, texts, strict=True) if not is_right(*pair)]
    results = {
        "events": len(workload.records),
        "everwhen": {
            "lanes": score(workload.queries, texts),
            "misses": [query.id for query, _ in misses],
        },
        "baselines": score_baselines(workload, embedder),
    }
    if show_misses:
        for query, text in misses:
            note(_describe(query, text))
    report.finish(results, questions=len(texts), model=embedder.name, show=_tables(results))


def _describe(query: Query, context: str) -> str:
    as_of = f" (as_of {query.as_of.date()})" if query.as_of else ""
    return (
        f"{query.id}: {query.text}{as_of}\n"
        f"missing {query.missing(context)}, forbidden {query.leaked(context)}\n"
        f"{context or '(empty context)'}\n"
    )


def _tables(results: dict[str, Any]) -> Iterator[Table | str]:
    systems = {"everwhen": results["everwhen"]} | {
        f"{name} (top {baseline['k']})": baseline for name, baseline in results["baselines"].items()
    }
    lanes = (*LANES, "all")
    for title, figure, decimals in (("Score", "score", 3), ("Mean tokens", "mean_tokens", 0)):
        rows = [
            [name, *(system["lanes"][lane][figure] for lane in lanes)]
            for name, system in systems.items()
        ]
        yield Table(title, ["system", *lanes], rows, decimals)
    yield f"Misses: {', '.join(results['everwhen']['misses']) or 'none'}"
