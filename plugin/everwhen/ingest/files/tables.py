"""Read a chat from CSV or TSV: find its separator and header, then check every row."""

import csv
import io
import itertools
from collections.abc import Iterator

from everwhen.ingest.files.fields import Fields, read_record
from everwhen.ingest.files.names import header_score, plain, text_names
from everwhen.ingest.files.turns import BadFileError, Turn, shown
from everwhen.model.limits import TEXT_CHARACTERS

_SEPARATORS = ",\t;|"
_LINES_ABOVE_HEADER = 50
_LONGEST_HEADER = 20_000

_Row = tuple[int, list[str]]


def read_table(text: str) -> Iterator[Turn]:
    """A turn for each row that says something."""
    # The limit is process-wide, and by default below the size of an ordinary tool result.
    csv.field_size_limit(max(csv.field_size_limit(), TEXT_CHARACTERS))
    lines = io.StringIO(text).readlines()
    above, separator, header = _find_header(lines)
    names = [plain(name) for name in header]
    for name in names:
        if name and names.count(name) > 1:
            cause = f"two columns are named {shown(name)}. Rename one."
            raise BadFileError(cause, f"line {above + 1}")
    needed = next((names.index(name) + 1 for name in text_names(names)), len(header))
    for line, cells in _rows(lines, above + 1, separator, len(header)):
        place = f"line {line}"
        if not any(cells) or _is_header_again(cells, names):
            continue
        if len(cells) < needed or any(cells[len(header) :]):
            raise BadFileError(
                f"the header has {len(header)} cells and this row {len(cells)}. Put text that "
                f"holds {shown(separator)} or a line break in double quotes.",
                place,
            )
        row = dict(itertools.zip_longest(header, cells[: len(header)], fillvalue=""))
        row.pop("", None)
        yield from read_record(Fields(row, place), 0)


def _find_header(lines: list[str]) -> tuple[int, str, list[str]]:
    """The first line that names a text column and another part of a message."""
    lone = None
    filled = (pair for pair in enumerate(lines) if pair[1].strip(_SEPARATORS + " \n"))
    for count, (index, line) in enumerate(itertools.islice(filled, _LINES_ABOVE_HEADER)):
        readings = [(mark, _header_cells(line[:_LONGEST_HEADER], mark)) for mark in _SEPARATORS]
        scores = [header_score({plain(cell) for cell in cells}) for _, cells in readings]
        separator, cells = readings[scores.index(max(scores))]
        if max(scores) > 1:
            return index, separator, cells
        if max(scores) == 1 and count == 0:
            lone = (index, separator, cells)
    if lone:
        return lone
    raise BadFileError(
        "no header names the columns of a chat. Add one such as role,content,timestamp.", "line 1"
    )


def _header_cells(line: str, separator: str) -> list[str]:
    reader = csv.reader([line.rstrip("\n")], delimiter=separator, skipinitialspace=True)
    cells = [cell.strip() for cell in next(reader, [])]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _is_header_again(cells: list[str], names: list[str]) -> bool:
    return len(cells) >= len(names) > 1 and all(
        len(cell) < 100 and plain(cell) == name for cell, name in zip(cells, names, strict=False)
    )


def _rows(lines: list[str], start: int, separator: str, width: int) -> list[_Row]:
    if separator != "\t":
        return _quoted_rows(lines, start, separator)
    # Many programs write TSV with no quoting, where a quotation mark is only a character.
    bare = [
        (number, [cell.strip() for cell in line.split("\t")])
        for number, line in enumerate(lines[start:], start + 1)
        if line.strip()
    ]
    is_regular = all(len(cells) == width for _, cells in bare)
    try:
        quoted = _quoted_rows(lines, start, separator)
    except BadFileError:
        if is_regular:
            return bare
        raise
    return bare if is_regular and len(bare) > sum(any(cells) for _, cells in quoted) else quoted


def _quoted_rows(lines: list[str], start: int, separator: str) -> list[_Row]:
    reader = csv.reader(lines[start:], delimiter=separator, skipinitialspace=True, strict=True)
    rows, line = [], start + 1
    try:
        for cells in reader:
            rows.append((line, [cell.strip() for cell in cells]))
            line = start + reader.line_num + 1
    except csv.Error as error:
        raise BadFileError(
            f"a quoted cell doesn't end as it should ({error}). Close its quotes, and write a "
            'quotation mark inside it as "".',
            f"line {line}",
        ) from None
    return rows
