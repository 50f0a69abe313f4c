"""Find the file that a command's options name, and read it whatever its format."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from everwhen import InvalidArgumentError
from everwhen_evals.data import locomo, longmemeval, own
from everwhen_evals.data.cases import Case
from everwhen_evals.data.files import read_records

PUBLISHED = {"longmemeval": longmemeval.PUBLISHED, "locomo": locomo.PUBLISHED}


def locate(data: Path | None, *, sample: bool, benchmark: str | None) -> Path:
    """The user's file, the bundled sample, or a benchmark, which is downloaded if need be."""
    given = {"--data": data, "--sample": sample, "--benchmark": benchmark}
    if len(chosen := [flag for flag, value in given.items() if value]) > 1:
        raise InvalidArgumentError(f"{' and '.join(chosen)} each name the data. Pass only one.")
    if benchmark:
        return PUBLISHED[benchmark].fetch()
    if not chosen:
        raise InvalidArgumentError(
            "Name the data: --data FILE, --benchmark longmemeval, --benchmark locomo or --sample."
        )
    return data or longmemeval.SAMPLE


def read(path: Path) -> Iterator[Case]:
    """Stream the cases of a LongMemEval file, a LoCoMo file, or a user's own."""
    return read_records(path, "eval data (see docs/evals.md)", _parse)


def _parse(record: Any) -> Case:
    if "haystack_sessions" in record:
        return longmemeval.parse(record)
    return locomo.parse(record) if "qa" in record else own.parse(record)
