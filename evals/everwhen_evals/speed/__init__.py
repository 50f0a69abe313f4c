"""`everwhen eval speed`: time everwhen beside other stores, and beside itself as it grows."""

import tempfile
from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from everwhen import InvalidArgumentError, LocalEmbedder
from everwhen_evals.data import formats
from everwhen_evals.options import AsJson, Data, Out, Sample
from everwhen_evals.report import Report
from everwhen_evals.speed import backlog, large, peers, start_up, statements
from everwhen_evals.speed.findings import Findings, goal_table
from everwhen_evals.speed.service import CASES, choose, run_cases
from everwhen_evals.speed.service.bench import Bench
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
    statements = "statements"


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
    service: Annotated[
        bool, typer.Option("--service", help="Run only the cases of a service with many users.")
    ] = False,
    case: Annotated[
        list[str] | None,
        typer.Option(help=f"Run this service case. Repeatable. One of: {', '.join(CASES)}."),
    ] = None,
    scale: Annotated[
        float, typer.Option(min=0.001, max=10, help="Multiplies the service cases' sizes.")
    ] = 1.0,
    postgres: Annotated[
        str | None,
        typer.Option(
            envvar="EVERWHEN_TEST_POSTGRES",
            help="The URL of a PostgreSQL server, on which service cases make and drop databases.",
        ),
    ] = None,
    chroma: Annotated[
        str | None,
        typer.Option(
            envvar="EVERWHEN_TEST_CHROMA", help="The URL of a Chroma server, for service cases."
        ),
    ] = None,
    messages: Annotated[
        int, typer.Option(min=50, help="Statement-rich messages. The small scope has a tenth.")
    ] = 5_000,
    against: Annotated[
        Path | None,
        typer.Option(
            exists=True, file_okay=False, help="A checkout of another release, to reopen beside."
        ),
    ] = None,
) -> None:
    """Time everwhen beside other stores, as ratios within one run. Use a quiet machine."""
    if service or case:
        if only or peer or work_dir:
            raise InvalidArgumentError(
                "--only, --peer and --work-dir don't apply to --service. Choose with --case."
            )
        given = {"service": True, "case": case, "scale": scale, "data": data, "sample": sample}
        report = Report("speed", given, out=out, as_json=as_json)
        _as_a_service(report, choose(case), scale, data, sample, postgres, chroma)
        return
    if scale != 1:
        raise InvalidArgumentError("--scale sizes the cases of --service. Pass that too.")
    sizes = {"haystacks": haystacks, "limit": limit, "turns": turns, "scopes": scopes}
    sizes["messages"] = messages
    settings = {"data": data, "only": only, "peer": peer, **sizes, "sample": sample}
    settings["against"] = against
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
            Part.scale: lambda: large.scale(stores, turns, against),
            Part.statements: lambda: statements.measure(scratch, messages),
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


def _as_a_service(
    report: Report,
    cases: list[str],
    scale: float,
    data: Path | None,
    sample: bool,
    postgres: str | None,
    chroma: str | None,
) -> None:
    path = formats.locate(data, sample=sample, benchmark=None) if data or sample else None
    if data and not data.is_file():
        raise InvalidArgumentError(f"{data} is not a file. Name a LongMemEval file.")
    LocalEmbedder().fetch()
    with tempfile.TemporaryDirectory(prefix="everwhen-speed-", ignore_cleanup_errors=True) as home:
        timings, table = run_cases(Bench(Path(home), scale, path, postgres, chroma), cases)
    asked = timings["service"].get("haystack", {}).get("samples", 0)
    report.finish(
        {"cases": cases},
        timings,
        questions=asked,
        data=data if asked else None,
        model=LocalEmbedder.name,
        show=[table],
    )
    if sample and asked:
        note(SAMPLE_WARNING)
