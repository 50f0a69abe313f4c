"""Measure one large scope, and many small ones, each in processes of its own."""

import json
import shutil
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median
from typing import Any

from everwhen_evals.report import latency
from everwhen_evals.speed import probes
from everwhen_evals.speed.findings import Findings, Measure, latency_table
from everwhen_evals.speed.start_up import chromadb_seconds
from everwhen_evals.speed.workload import Workload
from everwhen_evals.terminal import Table, note

_ROUNDS = 3


@dataclass(frozen=True)
class Stores:
    """Builds stores under `home`, where they may outlive the run, and times copies of them.

    With a `checkout`, that release builds and reads them.
    """

    workload: Workload
    home: Path
    scratch: Path
    checkout: Path | None = None

    def prepare(self, **size: int) -> tuple[Path, dict[str, Any], dict[str, Any]]:
        """A store of this size to write to, what it holds, and what building it cost."""
        name = "-".join(f"{number}-{unit}" for unit, number in size.items())
        name += "-against" if self.checkout else ""
        kept = self.home / name
        store, record = kept / "store", kept / "built.json"
        data = self.workload.path
        origin = {"file": data.name, "bytes": data.stat().st_size}
        built = json.loads(record.read_text("utf-8")) if record.exists() else {}
        reused = built.get("origin") == origin
        if reused:
            note(f"Reusing {store}")
            probes.run(probes.settle, self.checkout, folder=str(store))
        else:
            note(f"Building {store}")
            record.unlink(missing_ok=True)
            shutil.rmtree(store, ignore_errors=True)
            built = probes.run(
                probes.build, self.checkout, folder=str(store), data=str(data), **size
            )
            record.write_text(json.dumps(built | {"origin": origin}), "utf-8")
        megabytes = {entry.name: round(_bytes(entry) / 1e6, 1) for entry in sorted(store.iterdir())}
        cost = built["cost"] | {
            "reused": reused,
            "disk_bytes_per_text_byte": round(_bytes(store) / built["holds"]["text_bytes"], 2),
            "disk_mb": megabytes,
        }
        if self.home != self.scratch:
            store = shutil.copytree(store, self.scratch / name)
        return store, built["holds"], cost

    def probe(self, probe: probes.Probe, store: Path, adds: int = 0) -> dict[str, Any]:
        """Run a probe on the workload's questions, with so many new turns to add."""
        return probes.run(
            probe,
            self.checkout,
            folder=str(store),
            questions=[(one.text, one.now.isoformat()) for one in self.workload.questions],
            turns=[(turn.text, turn.role) for turn in self.workload.new_turns(adds)],
        )


def scale(stores: Stores, turns: int, against: Path | None) -> Findings:
    """Reopen and recall at `turns` and at a tenth of it; at `turns`, also add and then recall."""
    tenth = turns // 10
    # Both are built before either is timed, so that the timings are close together.
    prepared = {size: stores.prepare(turns=size) for size in (tenth, turns)}
    beside = _beside(stores, against, prepared[turns][0], turns) if against else {}
    asked = {size: stores.probe(probes.ask, store) for size, (store, *_) in prepared.items()}
    written = stores.probe(probes.ask, prepared[turns][0], adds=len(stores.workload.questions))
    small, big, mixed = asked[tenth]["seconds"], asked[turns]["seconds"], written["seconds"]
    peaks = [run["peak_mb"] for run in (asked[turns], written) if run["peak_mb"]]
    yardstick = chromadb_seconds()

    timings = {
        str(size): {
            "recall": latency(asked[size]["seconds"]),
            "reopen_seconds": round(asked[size]["reopen_seconds"], 3),
            "peak_mb": asked[size]["peak_mb"],
            **cost,
        }
        for size, (_, _, cost) in prepared.items()
    }
    timings[str(turns)] |= {"add_then_recall": latency(mixed), "writer_peak_mb": written["peak_mb"]}
    series = {
        f"recall at {tenth:,} turns": latency(small),
        f"recall at {turns:,} turns": latency(big),
        f"add, then recall, at {turns:,} turns": latency(mixed),
    }
    at = f"at {turns:,} turns"
    reopen = asked[turns]["reopen_seconds"] / yardstick
    return Findings(
        {str(size): holds for size, (_, holds, _) in prepared.items()},
        {**timings, "import_chromadb_seconds": round(yardstick, 4), **beside},
        [
            Measure(
                "recall_growth", f"recall p50 {at} / at {tenth:,}", median(big) / median(small)
            ),
            Measure(
                "add_then_recall", f"add then recall / recall, {at}", median(mixed) / median(big)
            ),
            Measure("reopen", f"reopen to first answer {at} / import chromadb", reopen),
            Measure("peak_memory", f"peak memory {at}", max(peaks, default=None)),
            *(
                [Measure("reopen_against", f"reopen {at} / the other release", beside["ratio"])]
                if beside
                else []
            ),
        ],
        [latency_table("One growing scope", series), _cost_table(timings)],
    )


def _beside(stores: Stores, checkout: Path, ours: Path, turns: int) -> dict[str, float]:
    """Reopen our store and the other release's by turns."""
    other = replace(stores, checkout=checkout)
    theirs = other.prepare(turns=turns)[0]
    rounds = [
        [
            probes.run(probes.ask, one.checkout, folder=str(store), questions=[], turns=[])
            for one, store in ((stores, ours), (other, theirs))
        ]
        for _ in range(_ROUNDS)
    ]
    own, others = (median(pair[side]["reopen_seconds"] for pair in rounds) for side in (0, 1))
    found = {"own_reopen_seconds": own, "other_reopen_seconds": others, "ratio": own / others}
    return {name: round(value, 3) for name, value in found.items()}


def many_scopes(stores: Stores, scopes: int) -> Findings:
    """In each scope in turn, each holding one real session, add a turn and recall."""
    store, holds, cost = stores.prepare(scopes=scopes)
    run = stores.probe(probes.visit, store, adds=scopes)
    visits = latency(run.pop("seconds"))
    return Findings(
        holds,
        {"add_then_recall": visits, **run, **cost},
        [
            Measure("scopes_memory", f"peak memory, {scopes:,} scopes in turn", run["peak_mb"]),
            Measure("scopes_files", f"open files, {scopes:,} scopes in turn", run["open_files"]),
        ],
        [latency_table(f"{scopes:,} scopes used in turn", {"add, then recall": visits})],
    )


def _cost_table(timings: dict[str, dict[str, Any]]) -> Table:
    columns = {
        "reopen s": "reopen_seconds",
        "peak MB": "peak_mb",
        "disk bytes a text byte": "disk_bytes_per_text_byte",
        "build s, encoder cached": "build_seconds",
        "build peak MB": "build_peak_mb",
    }
    rows = [[size, *(one[key] for key in columns.values())] for size, one in timings.items()]
    return Table("What a scope costs", ["turns", *columns], rows, decimals=2)


def _bytes(path: Path) -> int:
    return sum(file.stat().st_size for file in (path, *path.rglob("*")) if file.is_file())
