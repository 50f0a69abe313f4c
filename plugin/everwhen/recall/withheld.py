"""List what a scope withholds, and say what else goes when a message is forgotten."""

from typing import NamedTuple

from everwhen.knowledge.knowledge import Knowledge
from everwhen.knowledge.repeats import holders, repeating
from everwhen.knowledge.withheld import Withholding, withholdings
from everwhen.model.events import cite
from everwhen.model.results import Withheld
from everwhen.model.times import to_datetime
from everwhen.reading.statement import Place
from everwhen.reading.telling import telling_terms
from everwhen.text.english.privacy import told_part

_THE_SAME, _ENOUGH = 0.7, 0.5  # A share of a message's weight, and the least that is worth it.


class Request(NamedTuple):
    """Where a request to withhold was made, and the ids of the events that it hides."""

    place: Place
    events: list[str]


def find_request(known: Knowledge, request_id: str) -> Request | None:
    """The request that has an id."""
    for one in withholdings(known):
        if one.id == request_id:
            return Request(one.place, [known.index.records[row].event_id for row in one.messages])
    return None


def read_withheld(known: Knowledge) -> list[Withheld]:
    """Each request, oldest first."""
    return [_withheld(known, one) for one in withholdings(known)]


def echoes_of(known: Knowledge, event_id: str) -> list[str]:
    """The ids of the replies that repeat a person's message."""
    index, row = known.index, known.index.first_row.get(event_id)
    if row is None or index.records[row].role != "user":
        return []
    return [index.records[one].event_id for one in repeating(index, row, known.texts)]


def saying_the_same(known: Knowledge, event_id: str) -> list[str]:
    """The ids of the other events that make one of its statements, or have its telling words."""
    index, account = known.index, known.account()
    sayings = (n for number in known.statements_of(event_id) for n in account.sayings(number))
    rows = {int(known.messages[number]) for number in sayings}
    if (row := index.first_row.get(event_id)) is not None:
        told = telling_terms(told_part(known.texts([row]).get(row, "")))
        scores: dict[int, float] = {}
        for term, weight in told.items():
            for one in holders(index, term).tolist():
                scores[one] = scores.get(one, 0) + weight
        least = max(_THE_SAME * sum(told.values()), _ENOUGH)
        rows |= {
            one for one in scores if scores[one] >= least and index.records[one].role == "user"
        }
    ids = (index.records[one].event_id for one in sorted(rows) if index.current.values[one])
    return [one for one in dict.fromkeys(ids) if one != event_id]


def _withheld(known: Knowledge, one: Withholding) -> Withheld:
    index, table = known.index, known.table
    rows = sorted(one.messages, key=lambda row: (index.at.values[row], row))
    return Withheld(
        id=one.id,
        at=to_datetime(one.at),
        origin=one.origin,
        unless_asked=one.unless_asked,
        sources=[cite(index.records[row].event_id) for row in rows],
        statements=[table[n].id for n in one.statements if known.account().leads[n]],
    )
