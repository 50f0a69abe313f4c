"""`everwhen eval facts`: how well facts, instructions and changes are read from chat."""

import tempfile
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from statistics import median
from typing import Annotated, Any, Literal

import typer

from everwhen import LocalEmbedder, Memory
from everwhen_evals import options
from everwhen_evals.data import locomo, longmemeval, prefeval
from everwhen_evals.data.cases import Case, remember, select
from everwhen_evals.encoder import scratch_memory
from everwhen_evals.facts import casual, lines, rules_sample
from everwhen_evals.report import Report, percent
from everwhen_evals.terminal import Table

__all__ = ["command"]

_TIMED_HAYSTACKS = 7


def command(
    data: Annotated[
        Path | None, typer.Option(help="LongMemEval-S, to score the rules and time the reader.")
    ] = None,
    out: options.Out = None,
    as_json: options.AsJson = False,
    chat: Annotated[Path | None, typer.Option("--locomo", help="LoCoMo, for casual chat.")] = None,
    preferences: Annotated[
        Path | None, typer.Option("--prefeval", help="PrefEval's preferences.")
    ] = None,
) -> None:
    """Score the reading of model-labelled test lines, and of each public data set that is given."""
    given = {"data": data, "locomo": chat, "prefeval": preferences}
    report = Report("facts", given, out=out, as_json=as_json)
    results, timings = rules_sample.measure(longmemeval.read(data)) if data else {}, {}
    with scratch_memory() as memory:
        results |= lines.score_lines(memory, lines.rows("lines"))
        results["answers"] = lines.score_answers(memory, lines.rows("answers"))
        results |= lines.score_pairs(memory, lines.rows("changes"), lines.rows("lookalikes"))
        if preferences:
            results["preferences"] = _lasting(memory, prefeval.read(preferences))
    if chat:
        results["casual_chat"] = casual.score(casual.draw(select(locomo.read(chat), "test")))
    if data:
        cases = select(longmemeval.read(data), "dev", _TIMED_HAYSTACKS)
        ratios = [_seconds(case, "model") / _seconds(case, "rules") for case in cases]
        timings["indexing_to_rules_alone"] = round(median(ratios), 2)
    report.finish(
        results,
        timings,
        questions=results["lines"],
        data={name: path for name, path in given.items() if path},
        model=LocalEmbedder.name,
        show=[Table("Facts (model-labelled)", ("", ""), list(_rows(results | timings)), 2)],
    )


def _lasting(memory: Memory, preferences: list[prefeval.Preference]) -> dict[str, Any]:
    """A preference is seen as lasting if, said alone, it enters the profile."""
    seen = []
    for number, one in enumerate(preferences):
        scope = memory.scoped(f"preference {number}")
        scope.add(one.text)
        seen.append(bool(scope.context()))
    return {"preferences": len(seen), "lasting": percent(sum(seen), len(seen))}


def _seconds(case: Case, extract: Literal["model", "rules"]) -> float:
    with tempfile.TemporaryDirectory() as folder, Memory(folder, extract=extract) as memory:
        start = time.perf_counter()
        remember(memory, case.sessions)
        memory.flush()
        memory.recall("What have I told you?")
        return time.perf_counter() - start


def _rows(figures: Mapping[str, Any], lead: str = "") -> Iterator[tuple[str, object]]:
    for name, value in figures.items():
        if not isinstance(value, Mapping):
            yield f"{lead}{name}".replace("_", " "), value
        elif not lead:
            yield from _rows(
                value, f"{'rules alone, ' * (name in ('precision', 'recall'))}{name}: "
            )
