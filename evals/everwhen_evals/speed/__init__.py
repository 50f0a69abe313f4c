"""`everwhen eval speed`: time everwhen beside other stores, and beside itself as it grows."""

import tempfile
from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from everwhen import LocalEmbedder
from everwhen_evals.data import formats
from everwhen_evals.options import AsJson, Data, Out, Sample
from everwhen_evals.report import Report
from everwhen_evals.speed import backlog, large, peers, start_up
from everwhen_evals.speed.findings import Findings, goal_table
from everwhen_evals.speed.workload import Workload
from everwhen_evals.summary import SAMPLE_WARNING
from everwhen_evals.terminal import note

__all__ = ["command"]


class Part(StrEnum):
    """What can be measured on its own."""

    peers = "peers"
    quality = "quality"
    backlog = "backlog"
    imports = "imports"
    scale = "scale"
    scopes = "scopes"


def command(
    data: Data = None,
    only: Annotated[list[Part] | None, typer.Option(help="Run this part. Repeatable.")] = None,
    peer: Annotated[
        list[str] | None,
        typer.Option(help="A system to time, in place of every installed peer. Repeatable."),
    ] = None,
    haystacks: Annotated[int, typer.Option(min=1, help="Haystacks for each system.")] = 3,
    limit: Annotated[int, typer.Option(min=1, help="Questions in each timed series.")] = 100,
    turns: Annotated[
        int, typer.Option(min=10, help="Turns in the large scope. The small one has a tenth.")
    ] = 200_000,
    scopes: Annotated[int, typer.Option(min=1, help="Scopes to use in turn.")] = 2_000,
    work_dir: Annotated[
        Path | None,
        typer.Option(file_okay=False, help="Keep the large stores here, and reuse them."),
    ] = None,
    sample: Sample = False,
    out: Out = None,
    as_json: AsJson = False,
) -> None:
    """Time everwhen beside other stores, as ratios within one run. Use a quiet machine."""
    sizes = {"haystacks": haystacks, "limit": limit, "turns": turns, "scopes": scopes}
    settings = {"data": data, "only": only, "peer": peer, **sizes, "sample": sample}
    report = Report("speed", settings, out=out, as_json=as_json)
    chosen = [part for part in Part if not only or part in only]
    systems = peers.choose(peer) if {Part.peers, Part.quality} & {*chosen} else []
    path = formats.locate(data, sample=sample, benchmark=None if data or sample else "longmemeval")
    workload = Workload.read(path, haystacks, limit)
    LocalEmbedder().fetch()
    if work_dir:
        work_dir.mkdir(parents=True, exist_ok=True)

    found: dict[str, Findings] = {}
    with tempfile.TemporaryDirectory(
        prefix="everwhen-speed-", dir=work_dir, ignore_cleanup_errors=True
    ) as temporary:
        scratch = Path(temporary)
        stores = large.Stores(workload, work_dir or scratch, scratch)
        parts: dict[Part, Callable[[], Findings]] = {
            Part.peers: lambda: peers.speed(workload, systems, scratch),
            Part.quality: lambda: peers.quality(workload, systems, scratch),
            Part.backlog: lambda: backlog.measure(workload, scratch),
            Part.imports: start_up.measure,
            Part.scale: lambda: large.scale(stores, turns),
            Part.scopes: lambda: large.many_scopes(stores, scopes),
        }
        for part in chosen:
            note(f"Measuring: {part}")
            found[part.value] = parts[part]()

    measures = [measure for one in found.values() for measure in one.measures]
    tables = [table for one in found.values() for table in one.tables]
    report.finish(
        {part: one.results for part, one in found.items() if one.results},
        {
            "goals": {measure.key: measure.as_json() for measure in measures},
            **{part: one.timings for part, one in found.items() if one.timings},
        },
        questions=len(workload.questions),
        data=None if sample else path,
        model=LocalEmbedder.name,
        show=[*tables, goal_table(measures)] if measures else tables,
    )
    if sample:
        note(SAMPLE_WARNING)
