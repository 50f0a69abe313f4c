"""The command-line options that evals share. Use one as a type: `limit: Limit = None`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer


class Split(StrEnum):
    """Which questions to ask."""

    dev = "dev"
    test = "test"
    all = "all"


class Benchmark(StrEnum):
    """A public data set that can be downloaded."""

    longmemeval = "longmemeval"
    locomo = "locomo"


AnyData = Annotated[
    Path | None,
    typer.Option("--data", help="A LongMemEval file, a LoCoMo file or your own: JSON, .gz or .xz."),
]
BenchmarkOption = Annotated[
    Benchmark | None, typer.Option("--benchmark", help="Download a public data set, and use it.")
]
Data = Annotated[
    Path | None,
    typer.Option("--data", help="The data set: JSON, .gz or .xz. Downloaded when not given."),
]
SplitOption = Annotated[Split, typer.Option("--split", help="Which questions to ask.")]
Limit = Annotated[
    int | None, typer.Option("--limit", min=1, help="Ask only the first so many questions.")
]
Out = Annotated[Path | None, typer.Option("--out", help="Write the report to this JSON file.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print the report as JSON, not as tables.")]
Jobs = Annotated[
    int, typer.Option("--jobs", min=1, help="Worker processes. Results don't depend on it.")
]
Seed = Annotated[int, typer.Option("--seed", min=0, help="Seeds all that is random.")]
WordsOnly = Annotated[
    bool, typer.Option("--words-only", help="Run everwhen with no encoder (embedder=None).")
]
Sample = Annotated[
    bool, typer.Option("--sample", help="Run a small, model-written set. It is no benchmark.")
]
ShowMisses = Annotated[
    bool, typer.Option("--show-misses", help="Print each dev miss with its context.")
]


def halves(split: Split) -> list[str]:
    """The splits that are to be asked."""
    return ["dev", "test"] if split == "all" else [split.value]
