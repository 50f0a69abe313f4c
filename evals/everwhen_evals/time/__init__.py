"""`everwhen eval time`: recaps of a span, and plans that are booked, moved and cancelled."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from everwhen import LocalEmbedder
from everwhen_evals import options
from everwhen_evals.data import locomo
from everwhen_evals.data.cases import select
from everwhen_evals.encoder import scratch_memory
from everwhen_evals.report import Report, shares
from everwhen_evals.terminal import Table, note, progress
from everwhen_evals.time import recaps

__all__ = ["command"]


def command(
    chats: Annotated[
        Path | None, typer.Option("--locomo", help="LoCoMo. Without it, only plans are scored.")
    ] = None,
    split: options.SplitOption = options.Split.all,
    seed: options.Seed = 2026,
    show_misses: options.ShowMisses = False,
    out: options.Out = None,
    as_json: options.AsJson = False,
) -> None:
    """Score recaps over LoCoMo's conversations, and `upcoming()` on model-written plans."""
    report = Report(
        "time", {"locomo": chats, "split": split, "seed": seed}, out=out, as_json=as_json
    )
    results: dict[str, dict[str, Any]] = {}
    asked = 0
    for half in options.halves(split):
        parts = {"plans": list(_plans(half))}
        if chats:
            cases = progress(select(locomo.read(chats), half), f"Conversations, {half}")
            parts["recaps"] = [one for case in cases for one in recaps.measure(case, half, seed)]
        results[half] = {name: shares(one[:2] for one in found) for name, found in parts.items()}
        for _, holds, shown in (one for found in parts.values() for one in found):
            asked += 1
            if show_misses and half == "dev" and not holds:
                note(shown)
    first = next(iter(results.values()))
    rows = [
        [f"{part}: {kind}", *(one[part][kind] for one in results.values())]
        for part in first
        for kind in first[part]
    ]
    report.finish(
        results,
        questions=asked,
        data={"locomo": chats} if chats else None,
        model=LocalEmbedder.name,
        show=[Table("Right, percent", ["", *results], rows)],
    )


def _plans(split: str) -> Iterator[tuple[str, bool, str]]:
    written = (Path(__file__).with_name("data") / f"plans_{split}.jsonl").read_text("utf-8")
    with scratch_memory() as memory:
        for number, chain in enumerate(map(json.loads, written.splitlines())):
            scope = memory.scoped(f"chain {number}")
            for message in chain["messages"]:
                scope.add(message["text"], at=message["at"])
            found = [str(plan.when.date()) for plan in scope.upcoming(now=chain["now"])]
            kind = "some to come" if chain["upcoming"] else "none to come"
            yield kind, found == chain["upcoming"], f"{chain}: {found}"
