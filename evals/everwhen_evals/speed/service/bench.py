"""What every service case is given, how it compares two things, and what it hands back."""

import shutil
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median
from typing import Any

CPU, WAIT = "CPU ms", "ms waited"


class Skipped(Exception):
    """Why a case can't run here."""


@dataclass(frozen=True)
class Figure:
    """`measured` as a multiple of `against`, or a plain count where there is no `against`."""

    label: str
    unit: str
    measured: float
    against: float | None = None
    details: Mapping[str, Any] = field(default_factory=dict)

    @property
    def value(self) -> float | None:
        """None where the clock was too coarse to see the smaller side."""
        if self.against is None:
            return self.measured
        return self.measured / self.against if self.against else None

    def as_json(self) -> dict[str, Any]:
        """The value, with the two sides that it came from."""
        numbers = {"value": self.value, "measured": self.measured, "against": self.against}
        rounded = {key: None if one is None else round(one, 3) for key, one in numbers.items()}
        return {"measure": self.label, **rounded, "unit": self.unit, **self.details}


Figures = dict[str, Figure]


@dataclass(frozen=True)
class Bench:
    """A run's scratch folder, its scale, and the data and servers that it was given."""

    scratch: Path
    scale: float
    data: Path | None
    postgres: str | None = field(repr=False)
    chroma: str | None = field(repr=False)

    def size(self, full: int) -> int:
        """A size at this run's scale."""
        return max(round(full * self.scale), 2)

    def rounds(self, full: int) -> int:
        """A smaller run also has fewer rounds."""
        return max(round(full * min(self.scale, 1)), 1)

    def folder(self, copy_of: Path | None = None) -> Path:
        """A place for a new store, or a copy of a closed one."""
        made = Path(tempfile.mkdtemp(dir=self.scratch))
        return shutil.copytree(copy_of, made, dirs_exist_ok=True) if copy_of else made


def cpu(call: Callable[..., object], *arguments: Any, **options: Any) -> float:
    """The CPU seconds that all of this process's threads spend during a call."""
    started = time.process_time()
    call(*arguments, **options)
    return time.process_time() - started


def medians(
    label: str, unit: str, measured: Sequence[float], against: Sequence[float], **details: Any
) -> Figure:
    """The ratio of two series of seconds, by their medians."""
    sides = (median(measured) * 1000, median(against) * 1000)
    return Figure(label, unit, *sides, {"samples": len(measured), **details})


def alternate(
    label: str, measured: Callable[[], float], against: Callable[[], float], rounds: int
) -> Figure:
    """Two things that return their CPU seconds take turns, after a round that is not counted."""
    pairs = [(measured(), against()) for _ in range(rounds + 1)][1:]
    return medians(label, CPU, [one for one, _ in pairs], [other for _, other in pairs])
