"""Print tables on stdout, and notes and progress on stderr."""

import re
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

_T = TypeVar("_T")
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_SECONDS_BETWEEN_LOG_LINES = 15.0
_SECONDS_BETWEEN_REDRAWS = 0.2


@dataclass(frozen=True)
class Table:
    """A titled table. Floats print to `decimals` places, and None as a dash."""

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[object]]
    decimals: int = 1

    def __str__(self) -> str:
        lines = [[self.cell(value) for value in row] for row in (self.columns, *self.rows)]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        lines.insert(1, ["-" * width for width in widths])
        body = (
            "  ".join(
                cell.ljust(width) if left else cell.rjust(width)
                for cell, width, left in zip(line, widths, self.text_columns, strict=True)
            ).rstrip()
            for line in lines
        )
        return "\n".join([_plain(self.title), *body, ""])

    @property
    def text_columns(self) -> list[bool]:
        """Which columns hold only text, and so align left."""
        return [all(isinstance(row[i], str) for row in self.rows) for i in range(len(self.columns))]

    def cell(self, value: object) -> str:
        """A value as it is printed."""
        if isinstance(value, float):
            return f"{value:.{self.decimals}f}"
        return "-" if value is None else _plain(str(value)).replace("\n", " ")


def show(block: Table | str) -> None:
    """Print a table or a line of results."""
    encoding = sys.stdout.encoding or "utf-8"
    print(_plain(str(block)).encode(encoding, "backslashreplace").decode(encoding))


def note(message: str) -> None:
    """Tell the user something that is not a result."""
    print(_plain(message), file=sys.stderr, flush=True)


def progress(items: Iterable[_T], label: str, total: int | None = None) -> Iterator[_T]:
    """Yield the items and count them on stderr: in place on a terminal, else now and then."""
    if total is None and isinstance(items, Sequence):
        total = len(items)
    live = sys.stderr.isatty()
    pause = _SECONDS_BETWEEN_REDRAWS if live else _SECONDS_BETWEEN_LOG_LINES
    start = shown = time.monotonic()
    done = logged = 0

    def draw(end: str) -> None:
        count = f"{done}/{total}" if total else str(done)
        line = f"{_plain(label)}: {count} in {time.monotonic() - start:.0f} s"
        print(line, end=end, file=sys.stderr, flush=True)

    try:
        for item in items:
            yield item
            done += 1
            if time.monotonic() - shown >= pause:
                draw("\r" if live else "\n")
                shown, logged = time.monotonic(), 0 if live else done
    finally:
        if done > logged:
            draw("\n")


def _plain(text: str) -> str:
    """Text from a data file must not steer the terminal."""
    return _CONTROL.sub("?", text)
