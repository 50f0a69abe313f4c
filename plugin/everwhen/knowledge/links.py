"""What a later statement does to an earlier one, and the guard on every such guess."""

from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

from everwhen.model.times import FOREVER, PAUSE
from everwhen.reading.statement import Statement


class LinkKind(IntEnum):
    """The numbers are stored."""

    RESTATES = 0
    REPLACES = 1  # Or ends, or calls off: the earlier one was true, and is no longer.
    CORRECTS = 2  # The earlier one was never true.
    DOUBTS = 3
    BEARS_ON = 4  # No verdict: the two are only shown together.
    NAMES = 5  # It gives the name of the other's subject.
    NAMES_A_NAMESAKE = 6  # The same, where somebody else had that name first.
    WITHHOLDS = 7  # It asks that the other not be brought up.
    LEAVES = 8  # The judge has read the two, and need not again.


class Link(NamedTuple):
    """Its ends are numbers of statements."""

    source: int
    kind: LinkKind
    target: int


class Window(NamedTuple):
    """A statement holds from `start` until `end`. A plan is `due` from then until `due_end`."""

    start: int
    end: int = FOREVER
    pinned: bool = False
    due: int = 0
    due_end: int = 0


NEVER = Window(FOREVER)


@dataclass
class Outcome:
    """Links and windows, by places in a list of statements. One with no window keeps its own."""

    links: list[Link] = field(default_factory=list)
    windows: dict[int, Window] = field(default_factory=dict)

    def link(self, source: int, kind: LinkKind, target: int) -> None:
        """Add a link."""
        self.links.append(Link(source, kind, target))


def may_act_on(later: Statement, earlier: Statement) -> bool:
    """Nobody changes another's word, and what is said of one identifier leaves the others alone."""
    if None not in (later.speaker, earlier.speaker) and later.speaker != earlier.speaker:
        return False
    ours, theirs = later.identifiers, earlier.identifiers
    return not (ours and theirs and set(ours).isdisjoint(theirs))


def may_end(later: Statement, earlier: Statement) -> bool:
    """The assistant's note is a model's word, and ends only another note."""
    return later.origin != "assistant" or earlier.origin == "assistant"


def follows(later: Statement, earlier: Statement) -> bool:
    """Whether it is a later message of the same sitting."""
    is_soon_after = 0 <= later.said - earlier.said < PAUSE
    return is_soon_after and later.session == earlier.session and later.event != earlier.event
