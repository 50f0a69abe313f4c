"""Time imports, each in a new process."""

import functools
from statistics import median

from everwhen_evals.speed import probes
from everwhen_evals.speed.findings import Findings, Measure
from everwhen_evals.terminal import Table

_RUNS = 5
_OURS = "from everwhen import Memory"
_YARDSTICK = "import chromadb"


def measure() -> Findings:
    """Memory is named in the import, so that a lazy package would gain nothing."""
    ours, yardstick = _seconds(_OURS), chromadb_seconds()
    return Findings(
        timings={"everwhen_seconds": round(ours, 4), "chromadb_seconds": round(yardstick, 4)},
        measures=[Measure("import", f"import everwhen / {_YARDSTICK}", ours / yardstick)],
        tables=[Table("Imports", ["", "seconds"], [(_OURS, ours), (_YARDSTICK, yardstick)], 3)],
    )


def chromadb_seconds() -> float:
    """How long `import chromadb` takes: the yardstick for start-up on this machine."""
    return _seconds(_YARDSTICK)


@functools.cache
def _seconds(statement: str) -> float:
    code = f"import time; t = time.perf_counter(); {statement}; print(time.perf_counter() - t)"
    return median(float(probes.python("-c", code)) for _ in range(_RUNS))
