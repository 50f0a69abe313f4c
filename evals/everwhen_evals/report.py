"""A report: `results` (the same on every run), `timings` and `provenance`.

def command(seed: Seed = 0, out: Out = None, as_json: AsJson = False) -> None:
    report = Report("example", {"seed": seed}, out=out, as_json=as_json)
    ...
    report.finish(results, timings, questions=100, show=[Table(title, columns, rows)])
"""

import json
import os
import time
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from everwhen import InvalidArgumentError
from everwhen_evals import provenance, terminal
from everwhen_evals.data.files import json_sha256

_LINE = 100


class Report:
    """Made before the work, so that it records the code that ran and a bad `out` fails at once.

    Args:
        name: The eval's name on the command line.
        settings: The options that were given, by flag name (`words_only` is `--words-only`).
            The recorded command is made from them, and `everwhen eval reproduce` runs it.
        arguments: The command's positional arguments.
    """

    def __init__(
        self,
        name: str,
        settings: Mapping[str, Any],
        *,
        arguments: Sequence[object] = (),
        out: Path | None = None,
        as_json: bool = False,
    ) -> None:
        check_writable(out)
        self._out, self._as_json = out, as_json
        self._started = time.perf_counter()
        kept = {key: provenance.portable(value) for key, value in settings.items()}
        words = [str(provenance.portable(argument)) for argument in arguments]
        self._provenance = {
            "eval": name,
            "command": provenance.command_line(name, words, kept),
            "settings": kept,
            "date": datetime.now(UTC).date().isoformat(),
            **provenance.code(),
        }

    def finish(
        self,
        results: Mapping[str, Any],
        timings: Mapping[str, Any] | None = None,
        *,
        questions: int,
        data: Path | Mapping[str, Path] | None = None,
        model: str | None = None,
        show: Iterable[terminal.Table | str] = (),
    ) -> dict[str, Any]:
        """Write the report if asked, print it or `show`, and return it.

        Args:
            data: The file given as `--data`, or files by the names of their options.
            model: The embedder's `name`, which holds its revision.
        """
        seconds = round(time.perf_counter() - self._started, 1)
        files = {"data": data} if isinstance(data, Path) else data or {}
        report = {
            "results": dict(results),
            "timings": {"total_seconds": seconds, **(timings or {})},
            "provenance": {
                **self._provenance,
                "data": {
                    option: {"file": path.name, "sha256": json_sha256(path)}
                    for option, path in files.items()
                },
                "questions": questions,
                "model": model,
                **provenance.machine(),
            },
        }
        for block in [to_json(report)] if self._as_json else show:
            terminal.show(block)
        if self._out:
            write_text(self._out, to_json(report) + "\n")
        return report


def percent(part: float, whole: float = 1) -> float | None:
    """A share as reports hold it: in percent, to two places. None when there is no whole."""
    return round(100 * part / whole, 2) if whole else None


def latency(seconds: Sequence[float]) -> dict[str, float]:
    """The median, 95th and 99th percentiles in milliseconds. Empty when nothing was timed."""
    import numpy as np

    return {
        f"p{p}_ms": round(float(np.percentile(seconds, p)) * 1000, 3)
        for p in (50, 95, 99)
        if len(seconds)
    }


def to_json(value: Any, indent: str = "") -> str:
    """JSON with each small object on one line, so that a report is compact and diffs well."""
    flat = json.dumps(value, allow_nan=False)
    if not isinstance(value, dict | list) or len(indent) + len(flat) <= _LINE:
        return flat
    inner = indent + " "
    if isinstance(value, dict):
        lines = [f"{inner}{json.dumps(str(k))}: {to_json(v, inner)}" for k, v in value.items()]
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
    if not any(isinstance(item, dict | list) for item in value):
        return flat
    return "[\n" + ",\n".join(inner + to_json(item, inner) for item in value) + f"\n{indent}]"


def check_writable(path: Path | None) -> None:
    """Fail now rather than after an hour's work."""
    if path is None:
        return
    if path.is_dir():
        raise InvalidArgumentError(f"{path} is a folder. Name a file to write.")
    nearest = next(place for place in (path, *path.absolute().parents) if place.exists())
    if (nearest != path and not nearest.is_dir()) or not os.access(nearest, os.W_OK):
        raise InvalidArgumentError(f"{path} can't be written. Name a file in a writable folder.")


def write_text(path: Path, text: str) -> None:
    """Write a file that the user asked for, and say so."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8", errors="replace", newline="\n")
    except OSError as error:
        raise InvalidArgumentError(f"{path} can't be written: {error.strerror}.") from error
    terminal.note(f"Wrote {path}")


def shares(outcomes: Iterable[tuple[str, bool]]) -> dict[str, float | None]:
    """The percentage that holds of all outcomes, and of each kind."""
    kinds: dict[str, list[bool]] = {"all": []}
    for kind, holds in outcomes:
        kinds["all"].append(holds)
        kinds.setdefault(kind, []).append(holds)
    return {kind: percent(sum(held), len(held)) for kind, held in kinds.items()}
