"""Read the labelled lines, and hold some out."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

DATA = Path(__file__).with_name("data")
ANYBODY = "?"  # A subject that is not the speaker, and that the text does not name.

_BLOCK, _EVERY = 24, 16  # Neighbouring lines are alike, so whole blocks are held out.


class Label(NamedTuple):
    """One `subject|predicate|value`. `within` is the part of the text that it was written for."""

    subject: str
    predicate: str
    value: str
    within: tuple[int, int]
    replaces: bool | None = None  # Known in a chain: the second line does, and the first does not.
    topic: str | None = None  # This and the traits are known in a life.
    traits: Mapping[str, bool] = {}


class Line(NamedTuple):
    """A message with its labels, or a request with its kind, whose other labels are unknown.

    The text before the offset `own` is of earlier turns.
    """

    text: str
    labels: tuple[Label, ...] = ()
    request: str | None = None
    is_complete: bool = True  # The oldest files have no `detail` or `when`.
    own: int = 0
    is_news: bool = False  # It ends something, and nothing more is known of it.
    is_unlabelled: bool = False
    about: frozenset[str] | None = None  # The topics of what a request needs, if they are known.

    def find(self, words: str, within: tuple[int, int]) -> list[tuple[int, int]]:
        """Where some words stand: as whole words, if they do."""
        whole = re.compile(rf"(?<!\w){re.escape(words)}(?!\w)").finditer(self.text, *within)
        found = list(whole) or re.compile(re.escape(words)).finditer(self.text, *within)
        return [match.span() for match in found]


def is_held_out(number: int) -> bool:
    """Whether the line, chain or pair with this number is kept from training."""
    return number // _BLOCK % _EVERY == _EVERY // 2


def chains() -> list[list[Line]]:
    """Every message: in its chain, of which each replaces the one before, or else alone."""
    found: list[list[Line]] = []
    for path in sorted(DATA.glob("statements/*.txt")):
        is_complete = not path.name.startswith("written")
        for block in path.read_text("utf-8").split("\n\n"):
            lines = [_line(line, is_complete) for line in block.splitlines() if line.strip()]
            for place, line in enumerate(lines[:2] if path.name.startswith("chains") else ()):
                known = tuple(label._replace(replaces=place == 1) for label in line.labels)
                lines[place] = line._replace(labels=known)
            found += [lines] if path.name.startswith("chains") else [[line] for line in lines]
    return [chain for chain in found if chain]


def rare() -> list[Line]:
    """Further lines of the kinds that are hardest to read. None is held out."""
    texts = (path.read_text("utf-8") for path in sorted(DATA.glob("rare/*.txt")))
    return [_line(line, True) for text in texts for line in text.splitlines() if line.strip()]


def requests() -> list[Line]:
    """The requests whose kind is labelled."""
    return [Line(text, request=kind) for kind, text in rows("kinds")]


def needs() -> list[list[str]]:
    """Statements, each followed by requests that need it."""
    return list(rows("needs"))


def _line(written: str, is_complete: bool) -> Line:
    text, _, tail = written.replace("\\n", "\n").rpartition(" ||| ")
    *earlier, text = text.split(" >>> ")
    before = "".join(f"{turn}\n" for turn in earlier)
    text = before + text
    parts = [] if tail.strip() == "-" else [one.strip().split("|") for one in tail.split(" ; ")]
    labels = tuple(Label(who, what, value, (len(before), len(text))) for who, what, value in parts)
    return Line(text, labels, None, is_complete or not labels, len(before))


def rows(name: str) -> Iterator[list[str]]:
    """The parts of each line of some files in data/requests."""
    for path in sorted(DATA.glob(f"requests/{name}_*.txt")):
        for line in filter(None, path.read_text("utf-8").splitlines()):
            yield [part.strip() for part in line.split("|||")]
