"""Name statements by their places in events, as retractions, endings and withholdings do.

A place outlasts the reader that found the statement there, and repeats none of its text.
"""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from everwhen.log.chain import Payload
from everwhen.model.events import Event
from everwhen.model.times import to_micros
from everwhen.reading.statement import Span, Statement, overlap

AMENDING = ("retraction", "ending", "withholding")
WHOLE = (0, 2**31)  # The span that names all of an event.


class Amendment(NamedTuple):
    """What stands at a place was never true, is over from `at` on, or is not to be shown."""

    id: str
    seq: int
    kind: str
    at: int
    recorded_at: int
    event: str
    span: Span
    unless_asked: bool


def amendments(event: Event) -> Iterator[Amendment]:
    """Those of an event of one of the `AMENDING` kinds."""
    made = (event.id, event.seq, event.kind, to_micros(event.at), to_micros(event.recorded_at))
    for event_id, start, stop in event.data["of"]:
        yield Amendment(*made, event_id, (start, stop), bool(event.data.get("unless_asked")))


def withholding(places: Iterable[Iterable[object]], unless_asked: bool) -> Payload:
    """The payload of the event that withholds some places."""
    return {"of": [list(place) for place in places], "unless_asked": unless_asked}


def at_place(statements: Mapping[int, Statement], span: Span) -> list[int]:
    """Which of one event's statements a place names, with any quotation that repeats them."""
    touching = [number for number, one in statements.items() if overlap(one.span, span)]
    exact = [number for number in touching if statements[number].span == span]
    # Format 2 placed a value where its letters first occur: "nuts" within "peanuts".
    spelt = [number for number, one in statements.items() if _has_value_at(one, span)]
    named = touching if span == WHOLE else exact or spelt or touching
    quoting = (number for number in touching if statements[number].kind == "quotation")
    return sorted({*named, *quoting})


def _has_value_at(statement: Statement, span: Span) -> bool:
    start, end = (place - statement.text_start for place in span)
    return start >= 0 and bool(statement.value) and statement.text[start:end] == statement.value
