"""Split a document into chunks along its headings, paragraphs and code."""

import re
import zlib
from collections.abc import Iterator
from typing import NamedTuple

SHORTEST = 200
LONGEST = 900
_HEADING_CHARACTERS = 200

_LINE = re.compile(r"[^\n]++\n?|\n")
_HEADING = re.compile(r" {0,3}(#{1,6})[ \t]++(?=\S)")
_UNDERLINE = re.compile(r" {0,3}(?:={3,}+|-{3,}+)\s*+")
_FENCE = re.compile(r"[ \t]*+(`{3,}+(?![^`]*+`)|~{3,}+)")
_FRONT_MATTER = re.compile(r"---\r?\n(?=[\w-]++:)(?:[^\n]*+\n){1,100}?---\r?(?:\n|\Z)")
_TABLE_HEADER = re.compile(r"^ *+(\|[^\n]{1,400}?)\r?\n *+\| *+:?-++:? *+\|", re.M)
# Where an over-long block may break, best first: blank lines, lines, sentences, spaces.
_BREAKS = tuple(
    re.compile(pattern)
    for pattern in (r"\n[ \t\r]*+\n", r"\n", r"[.!?][\"')\]”’]?\s++|[。！？]", r"\s++")
)

_Span = tuple[int, int]


class Chunk(NamedTuple):
    """`text[start:end]`, its lines counted from one, and the headings above it.

    `header` is the first row of the table that it starts in the middle of.
    """

    start: int
    end: int
    first_line: int
    last_line: int
    heading: str
    header: str = ""


class _Block(NamedTuple):
    start: int
    end: int
    level: int = 0
    title: str = ""


def split_document(text: str) -> list[Chunk]:
    """Chunks in order, which hold all of the text but the white space between them."""
    chunks = []
    line, counted = 1, 0
    for heading, pieces in _sections(text):
        tables: list[str] = []
        for start, end in _pack(text, pieces):
            first = line + text.count("\n", counted, start)
            line, counted = first + text.count("\n", start, end), end
            header = tables[-1] if tables and text.startswith("|", start) else ""
            if found := _TABLE_HEADER.findall(text, start, end):
                header = "" if _TABLE_HEADER.match(text, start) else header
                tables = found
            chunks.append(Chunk(start, end, first, line, heading, header))
    return chunks


def _sections(text: str) -> Iterator[tuple[str, list[_Span]]]:
    """Each section's heading path and pieces. Headings are joined to the piece after them."""
    above: list[_Block] = []
    path = ""
    pieces: list[_Span] = []
    waiting: _Span | None = None
    for block in _blocks(text):
        spans = _fit(text, block.start, block.end)
        if not spans:
            continue
        if waiting:
            start, end = waiting
            reach = spans[0][1] if block.level else spans[0][0]
            if reach - start <= LONGEST:
                spans[0] = (start, spans[0][1])
            else:
                pieces.append((start, end))
            waiting = None
        if block.level:
            yield path, pieces
            above = [*(outer for outer in above if outer.level < block.level), block]
            path = " > ".join(outer.title for outer in above)[-_HEADING_CHARACTERS:]
            pieces, waiting = [], spans.pop()
        pieces += spans
    yield path, [*pieces, waiting] if waiting else pieces


def _blocks(text: str) -> Iterator[_Block]:
    """Headings, fences and paragraphs."""
    front = _FRONT_MATTER.match(text)
    start = front.end() if front else 0
    yield _Block(0, start)
    fence, lines = "", 0
    for match in _LINE.finditer(text, start):
        line, (here, end) = match[0], match.span()
        if fence:
            if line.lstrip().startswith(fence) and not line.strip().strip(fence[0]):
                yield _Block(start, end)
                fence, start = "", end
        elif opening := _FENCE.match(line):
            yield _Block(start, here)
            fence, start, lines = opening[1], here, 0
        elif marks := _HEADING.match(line):
            yield _Block(start, here)
            yield _Block(here, end, len(marks[1]), _title(line[marks.end() :]))
            start, lines = end, 0
        elif lines == 1 and here - start <= _HEADING_CHARACTERS and _UNDERLINE.fullmatch(line):
            yield _Block(start, end, 1 if "=" in line else 2, _title(text[start:here]))
            start, lines = end, 0
        elif line.isspace():
            yield _Block(start, here)
            start, lines = end, 0
        else:
            lines += 1
    yield _Block(start, len(text))


def _title(line: str) -> str:
    title = line.strip()
    unclosed = title.rstrip("#")
    return (unclosed.rstrip() if unclosed.endswith(" ") else title)[:_HEADING_CHARACTERS]


def _fit(text: str, start: int, end: int, depth: int = 0) -> list[_Span]:
    """The span without white space around it, in pieces if it is too long."""
    piece = text[start:end]
    start, end = end - len(piece.lstrip()), start + len(piece.rstrip())
    if end - start <= LONGEST:
        return [(start, end)] if start < end else []
    if depth == len(_BREAKS):
        return [(cut, min(cut + LONGEST, end)) for cut in range(start, end, LONGEST)]
    pieces = []
    for gap in _BREAKS[depth].finditer(text, start, end):
        pieces += _fit(text, start, gap.end(), depth + 1)
        start = gap.end()
    return _pack(text, pieces + _fit(text, start, end, depth + 1))


def _pack(text: str, pieces: list[_Span]) -> list[_Span]:
    """Join short pieces.

    Filling each chunk in turn would let one edit move every later boundary. So the place before
    each piece gets a rank from that piece's text, and the best rank in its neighbourhood is a cut.
    """
    if len(pieces) < 2:
        return pieces
    ranks = [zlib.crc32(text[start:end].encode("utf-8", "replace")) for start, end in pieces]
    low, high = pieces[0][0] + SHORTEST, pieces[-1][1] - SHORTEST
    places = [at for at in range(1, len(pieces)) if low <= pieces[at][0] <= high]
    offsets, ranked = [pieces[at][0] for at in places], [ranks[at] for at in places]
    cuts = [at for index, at in enumerate(places) if _is_best_nearby(index, offsets, ranked)]
    packed, first = [], 0
    for cut in [*cuts, len(pieces)]:
        while cut - first > 1 and pieces[cut - 1][1] - pieces[first][0] > LONGEST:
            forced = _forced_cut(pieces, ranks, first, cut)
            packed.append((pieces[first][0], pieces[forced - 1][1]))
            first = forced
        packed.append((pieces[first][0], pieces[cut - 1][1]))
        first = cut
    return packed


def _is_best_nearby(index: int, offsets: list[int], ranks: list[int]) -> bool:
    for step in (-1, 1):
        other = index + step
        while 0 <= other < len(offsets) and abs(offsets[other] - offsets[index]) < SHORTEST:
            if ranks[other] <= ranks[index]:
                return False
            other += step
    return True


def _forced_cut(pieces: list[_Span], ranks: list[int], first: int, stop: int) -> int:
    """The best place to end a chunk that starts at `first` and can't reach `stop`."""
    start, end = pieces[first][0], pieces[stop - 1][1]
    last = first + 1
    while pieces[last][1] - start <= LONGEST:
        last += 1

    def cost(at: int) -> tuple[bool, int, int]:
        return min(pieces[at][0] - start, end - pieces[at][0]) < SHORTEST, ranks[at], -at

    return min(range(first + 1, last + 1), key=cost)
