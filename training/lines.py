"""Read the labelled lines, hold some out, and vary the rest."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

DATA = Path(__file__).with_name("data")
ANYBODY = "?"  # A subject that is not the speaker, and that the text does not name.

_BLOCK, _EVERY = 24, 16  # Neighbouring lines are alike, so whole blocks are held out.
_SWAPPED = ("name", "lives_in", "works_at", "works_as", "allergic_to", "relation", "health", "when")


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
    """Further lines of the kinds that the first epochs get wrong most. None is held out."""
    texts = (path.read_text("utf-8") for path in sorted(DATA.glob("rare/*.txt")))
    return [_line(line, True) for text in texts for line in text.splitlines() if line.strip()]


def requests() -> list[Line]:
    """The requests whose kind is labelled."""
    return [Line(text, request=kind) for kind, text in _rows("kinds")]


def needs() -> list[list[str]]:
    """Statements, each followed by requests that need it."""
    return list(_rows("needs"))


def varied(lines: list[Line], chance: random.Random) -> list[Line]:
    """The lines with other names and values, and joined to others."""
    pools = defaultdict(list)
    for label in (label for line in lines for label in line.labels):
        if label.predicate in _SWAPPED and label.value != "*":
            pools[label.predicate].append(label.value)
    idle = [line for line in lines if not line.labels and not line.request and len(line.text) < 90]
    idle = [line for line in idle if not re.search(r"[:\n\"]", line.text)]
    made = []
    for line in lines:
        if line.request:
            made.append(line._replace(text=line.text.rstrip("?.! ") + "?"))
            continue
        line = _swapped(line, pools, chance)
        if len(line.text) < 200 and chance.random() < 0.45:
            other = chance.choice(idle if chance.random() < 0.75 else lines)
            if not other.request and not re.search(r"[:\n]", other.text + line.text):
                first, second = chance.sample([line, other], 2)
                line = _joined(first, second, chance.choice([". ", ". ", ", "]))
        made.append(line)
    return made


def _line(written: str, is_complete: bool) -> Line:
    text, _, tail = written.replace("\\n", "\n").rpartition(" ||| ")
    *earlier, text = text.split(" >>> ")
    before = "".join(f"{turn}\n" for turn in earlier)
    text = before + text
    parts = [] if tail.strip() == "-" else [one.strip().split("|") for one in tail.split(" ; ")]
    labels = tuple(Label(who, what, value, (len(before), len(text))) for who, what, value in parts)
    return Line(text, labels, None, is_complete or not labels, len(before))


def _rows(name: str) -> Iterator[list[str]]:
    for path in sorted(DATA.glob(f"requests/{name}_*.txt")):
        for line in filter(None, path.read_text("utf-8").splitlines()):
            yield [part.strip() for part in line.split("|||")]


def _swapped(line: Line, pools: dict[str, list[str]], chance: random.Random) -> Line:
    for label in line.labels:
        pool = pools.get(label.predicate.lstrip("!"))
        if pool and label.value not in ("*", "I") and chance.random() < 0.6:
            old = re.compile(rf"(?<!\w){re.escape(label.value)}(?!\w)")
            new = chance.choice(pool).replace("\\", "")
            line = _replaced(line, old, new)
    return line


def _replaced(line: Line, old: re.Pattern[str], new: str) -> Line:
    def moved(offset: int) -> int:
        return len(old.sub(new, line.text[:offset]))

    labels = (
        one._replace(
            subject=old.sub(new, one.subject),
            value=old.sub(new, one.value),
            within=(moved(one.within[0]), moved(one.within[1])),
        )
        for one in line.labels
    )
    return line._replace(text=old.sub(new, line.text), labels=tuple(labels), own=moved(line.own))


def _joined(first: Line, second: Line, link: str) -> Line:
    head = first.text + (link if first.text[-1].isalnum() else " ")
    moved = (
        one._replace(within=(one.within[0] + len(head), one.within[1] + len(head)))
        for one in second.labels
    )
    is_complete = first.is_complete and second.is_complete
    return Line(head + second.text, (*first.labels, *moved), None, is_complete)
