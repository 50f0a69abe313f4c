"""`everwhen eval read`: show that an import's cost is linear in its file, escapes or not."""

import json
import random
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from everwhen import Memory
from everwhen_evals.options import AsJson, Out, Seed
from everwhen_evals.report import Report
from everwhen_evals.terminal import Table, note, progress

_SCALE = 10
_WORDS = "the a we meeting order train garden review price window letter plan moved asked".split()


def _ordinary(size: int, chance: random.Random) -> Iterator[dict[str, Any]]:
    while size > 0:
        for role, words in (("user", 30), ("assistant", 300)):
            text = " ".join(chance.choices(_WORDS, k=words)) + "."
            size -= len(text)
            yield {"role": role, "content": text}


def _escape_heavy(size: int, chance: random.Random) -> Iterator[dict[str, Any]]:
    """A short chat around one tool result: JSON inside JSON, with quotes, paths and newlines."""
    rows = []
    while size > 0:
        word = chance.choice(_WORDS)
        inner = {"key": word, "path": f"C:\\{word}\\{chance.randrange(1000)}", "say": '"é"\n\t'}
        rows.append(json.dumps({"body": json.dumps(inner)}))
        size -= len(json.dumps(rows[-1]))
    yield {"role": "user", "content": "Fetch the log."}
    yield {"role": "tool", "content": "\n".join(rows)}
    yield {"role": "assistant", "content": "The log is long."}


def _time_import(file: Path) -> tuple[float, float, int]:
    """Seconds to import into a new store, seconds for the first recall after it, and records."""
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as store,
        Memory(store, embedder=None) as memory,
    ):
        start = time.perf_counter()
        written = memory.import_files(file).written
        imported = time.perf_counter()
        memory.recall("garden review")
        return imported - start, time.perf_counter() - imported, written


def measure(megabytes: float, repeats: int, seed: int) -> tuple[dict[str, Any], dict[str, Any]]:
    """The results and the timings of both transcripts at both sizes. A time is the best run's."""
    results: dict[str, Any] = {}
    timings: dict[str, Any] = {}
    kinds = {"ordinary": _ordinary, "escape-heavy": _escape_heavy}
    cases = [(kind, scale) for kind in kinds for scale in (1, _SCALE)]
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, "chat.jsonl")
        for kind, scale in progress(cases, "transcripts"):
            turns = kinds[kind](int(megabytes * scale * 1e6), random.Random(seed))
            with file.open("w", encoding="utf-8", newline="\n") as opened:
                opened.writelines(json.dumps(turn) + "\n" for turn in turns)
            imports, recalls, written = zip(
                *(_time_import(file) for _ in range(repeats)), strict=True
            )
            name, size = f"{kind} x{scale}", file.stat().st_size
            results[name] = {"bytes": size, "written": written[0]}
            timings[name] = {
                "import_seconds": round(min(imports), 4),
                "first_recall_seconds": round(min(recalls), 4),
                "seconds_per_mb": round((min(imports) + min(recalls)) / size * 1e6, 5),
            }

    def ratio(one: str, other: str) -> float:
        return round(float(timings[one]["seconds_per_mb"] / timings[other]["seconds_per_mb"]), 2)

    timings["cost_per_byte"] = {
        **{f"{kind}: x{_SCALE} / x1": ratio(f"{kind} x{_SCALE}", f"{kind} x1") for kind in kinds},
        "escape-heavy / ordinary": ratio("escape-heavy x1", "ordinary x1"),
    }
    return results, timings


def command(
    megabytes: Annotated[
        float, typer.Option("--megabytes", min=0.01, max=10, help="The smaller files' size.")
    ] = 6.0,
    repeats: Annotated[int, typer.Option("--repeats", min=1, help="Runs of each file.")] = 3,
    seed: Seed = 0,
    out: Out = None,
    as_json: AsJson = False,
) -> None:
    """Time an ordinary transcript and one with a huge escaped value, and both at ten times."""
    settings = {"megabytes": megabytes, "repeats": repeats, "seed": seed}
    report = Report("read", settings, out=out, as_json=as_json)
    note(
        f"Importing {2 * (1 + _SCALE) * megabytes * repeats:.0f} MB in all. This can take minutes."
    )
    results, timings = measure(megabytes, repeats, seed)
    times = Table(
        "Import and first recall, on words alone",
        ["transcript", "MB", "records", "import s", "first recall s", "s per MB"],
        [
            [name, row["bytes"] / 1e6, row["written"], *timings[name].values()]
            for name, row in results.items()
        ],
        decimals=2,
    )
    ratios = Table(
        "Cost per byte (1 is linear)",
        ["", "ratio"],
        [*timings["cost_per_byte"].items()],
        decimals=2,
    )
    report.finish(results, timings, questions=0, show=[times, ratios])
