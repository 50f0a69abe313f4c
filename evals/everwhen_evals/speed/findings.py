"""What a part of the speed eval found, and the floor and target that each figure is held to."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from everwhen_evals.terminal import Table


class Goal(NamedTuple):
    """A figure must reach `floor` and should reach `target`: from below if `more_is_better`."""

    floor: float
    target: float
    unit: str = "x"
    more_is_better: bool = False


GOALS = {
    "add": Goal(3, 10, "x faster", more_is_better=True),
    "recall": Goal(2, 1),
    "index": Goal(2.5, 8, "x faster", more_is_better=True),
    "index_overhead": Goal(1.9, 1.1),
    "import": Goal(0.3, 0.15),
    "recall_growth": Goal(3, 1.5),
    "add_then_recall": Goal(2, 1.2),
    "reopen": Goal(8, 3),
    "reopen_against": Goal(1.3, 0.5),
    "opening_growth": Goal(10, 5),
    "opening": Goal(15, 5),
    "forgetting": Goal(8, 2),
    "peak_memory": Goal(2000, 1000, " MB"),
    "scopes_memory": Goal(1000, 500, " MB"),
    "scopes_files": Goal(256, 256, " files"),
}


@dataclass(frozen=True)
class Measure:
    """One figure, for the goal named `key`. It is None where the system can't tell it."""

    key: str
    label: str
    value: float | None

    @property
    def meets(self) -> str:
        """The most that it meets: "target", "floor" or "neither"."""
        if self.value is None:
            return "not measured"
        goal = GOALS[self.key]
        sign = 1 if goal.more_is_better else -1
        if sign * self.value >= sign * goal.target:
            return "target"
        return "floor" if sign * self.value >= sign * goal.floor else "neither"

    def as_json(self) -> dict[str, Any]:
        """The figure beside its goal."""
        goal = GOALS[self.key]
        return {
            "measure": self.label,
            "value": None if self.value is None else round(self.value, 3),
            "unit": goal.unit.strip(),
            "floor": goal.floor,
            "target": goal.target,
            "meets": self.meets,
        }


@dataclass(frozen=True)
class Findings:
    """`results` are the same on every run; `timings` are not."""

    results: dict[str, Any] = field(default_factory=dict)
    timings: dict[str, Any] = field(default_factory=dict)
    measures: Sequence[Measure] = ()
    tables: Sequence[Table] = ()


def goal_table(measures: Sequence[Measure]) -> Table:
    """Each figure beside its floor and target."""
    rows = []
    for measure in measures:
        goal = GOALS[measure.key]
        bound = "" if goal.more_is_better else "at most "
        places = 2 if goal.unit.startswith("x") else 0
        value = "-" if measure.value is None else f"{measure.value:.{places}f}{goal.unit}"
        floor, target = (f"{bound}{limit:g}{goal.unit}" for limit in goal[:2])
        rows.append([measure.label, value, floor, target, measure.meets])
    return Table(
        "Goals, which are set for the default sizes",
        ["measure", "measured", "floor", "target", "meets"],
        rows,
    )


def latency_table(title: str, series: dict[str, dict[str, float]]) -> Table:
    """A row of percentiles for each named series."""
    rows = [[name, *(one.get(f"p{p}_ms") for p in (50, 95, 99))] for name, one in series.items()]
    return Table(title, ["", "p50 ms", "p95 ms", "p99 ms"], rows, decimals=2)
