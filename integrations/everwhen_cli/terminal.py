"""Write results to stdout and notes to stderr, so that remembered text stays text."""

import io
import json
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime, time, tzinfo

from pydantic_core import to_jsonable_python
from rich.console import Console
from rich.table import Table
from rich.text import Text

# What a terminal would obey: controls other than tab and newline, and direction overrides.
_OBEYED = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_UNWRAPPED = 100_000

Part = str | tuple[str, str]


def tolerate_any_encoding() -> None:
    """Spell out a character that the console lacks, instead of failing on it."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def inert(text: str) -> str:
    """`text` with each character that a terminal would obey spelled out, such as `\\x1b`."""
    return _OBEYED.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    """`text` with its white space closed up, so that it can't pose as a further result."""
    return " ".join(text.split())


def console(*, stderr: bool = False) -> Console:
    """A console that reads no markup."""
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def result(*parts: Part) -> None:
    """Print one result, from strings and (string, style) pairs."""
    line = Text()
    for part in parts:
        text, style = (part, None) if isinstance(part, str) else part
        line.append(inert(text), style)
    console().print(line, soft_wrap=True)


def verbatim(text: str) -> None:
    """Print text that another program may read, with its tabs and line ends as they are."""
    print(inert(text))


def result_json(value: object) -> None:
    """Print a result as JSON, in ASCII so that it is exact on any console."""
    print(json.dumps(to_jsonable_python(value), indent=2))


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Print aligned columns. Nothing is cut, and in a pipe a row is one line."""
    grid = Table(box=None, pad_edge=False, show_header=any(header))
    for name in header:
        grid.add_column(name, overflow="fold")
    for row in rows:
        grid.add_row(*(Text(inert(one_line(cell))) for cell in row))
    out = console()
    if not out.is_terminal:
        out.width = _UNWRAPPED
    out.print(grid)


def note(text: str, style: str = "") -> None:
    """Tell the person at the terminal something that is not a result."""
    console(stderr=True).print(Text(inert(text), style), soft_wrap=True)


@contextmanager
def waiting(doing: str) -> Iterator[None]:
    """Show a spinner on stderr, if that is a terminal."""
    errors = console(stderr=True)
    spinner = "line" if errors.options.ascii_only else "dots"
    with errors.status(Text(doing), spinner=spinner):
        yield


def counted(number: int, noun: str) -> str:
    """Such as "1 file" or "2,000 files"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def moment(at: datetime, zone: tzinfo | None = None) -> str:
    """A time to the minute, in `zone` or as it is, or only its date at midnight."""
    with suppress(OverflowError):  # Within a day of the year 1 or 9999.
        at = at.astimezone(zone or at.tzinfo)
    naive = at.replace(tzinfo=None)
    return naive.date().isoformat() if naive.time() == time() else naive.isoformat(" ", "minutes")
