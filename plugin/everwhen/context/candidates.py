"""What a source offers, and how that is read from the log."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from everwhen.context.packing import Piece
from everwhen.context.pieces import Shelf
from everwhen.recall.rank.ranking import Scored

SENTENCES = 220  # The most characters of a message in which no statement was read.

_SHORT = 90  # Characters. A shorter message is always shown whole.


class Candidate(NamedTuple):
    """A row, and then those without which it would be misunderstood.

    `parts` has the only text to show of some of them, and `size` the most characters of the first.
    """

    rows: Sequence[Scored]
    parts: Mapping[int, str] = {}
    size: int | None = None


def rows_of(candidates: Sequence[Candidate]) -> list[Scored]:
    """A row may lead one candidate and support another. It comes first with its leading score."""
    leading = (candidate.rows[0] for candidate in candidates)
    return [*leading, *(one for candidate in candidates for one in candidate.rows[1:])]


def as_pieces(shelf: Shelf, candidates: Sequence[Candidate]) -> list[list[Piece]]:
    """Each candidate's pieces. One whose first row was erased a moment ago is left out."""
    pieces = shelf.pieces(rows_of(candidates))

    def cut(piece: Piece, candidate: Candidate) -> Piece:
        if len(piece.hit.text) <= _SHORT:
            return piece
        size = candidate.size if piece.hit.role == "user" else None
        return piece._replace(part=candidate.parts.get(piece.place), size=size)

    return [
        [cut(pieces[one.row], candidate) for one in candidate.rows if one.row in pieces]
        for candidate in candidates
        if candidate.rows[0].row in pieces
    ]
