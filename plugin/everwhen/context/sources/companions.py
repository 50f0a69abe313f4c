"""Say which rows must be shown with another, and which must not be shown at all."""

from collections.abc import Sequence

from everwhen.context.candidates import Candidate
from everwhen.index.scope.scope_index import NO_ROW
from everwhen.knowledge.links import LinkKind
from everwhen.knowledge.status import CURRENT
from everwhen.recall.query.names import namesakes, plain_names
from everwhen.recall.query.search import Search
from everwhen.recall.query.view import View
from everwhen.recall.rank.ranking import Scored
from everwhen.text.english.remarks import ASKS, HEDGES

_SHORT = 12  # Terms. "Yes, the blue one" means nothing without the turn before it.
_BARE = 4  # Terms. So few need their question, however long the turn that ends with it.


def without_mix_ups(search: Search, scored: Sequence[Scored]) -> list[Scored]:
    """Leave out what is about a namesake, or about a neighbour of an asked identifier."""
    rows = [one.row for one in scored]
    # A name that was taken for an entity's is asked about under that entity's spelling.
    others = plain_names(search.question, search.terms)
    others = [name for name in others if not search.entities.words.issuperset(name.split())]
    names = [*search.entities.nodes, *search.speakers, *others]
    mistaken = namesakes(names, rows, search.view)
    return [
        one
        for one, is_namesake in zip(scored, mistaken, strict=True)
        if one.row in search.reached or not (is_namesake or _is_rival(search, one.row))
    ]


def _is_rival(search: Search, row: int) -> bool:
    """Whether it, or the turn that it answers, is about a neighbour of an asked identifier."""
    if not (search.anchors.firm or search.anchors.unknown) or row in search.reached:
        return False
    index = search.view.index
    held, before = index.records[row].identifiers, int(index.before.values[row])
    if not held and before != NO_ROW:
        held = index.records[before].identifiers
    return search.anchors.is_rival(held)


def companions(search: Search, row: int) -> list[int]:
    """The rows without which a row would be misunderstood."""
    view, index = search.view, search.view.index
    record = index.records[row]
    needed = list(search.reached[row].path) if row in search.reached else []
    if record.kind == "fact" and record.role:  # Read from a message, which may say more.
        needed.append(index.first_row[record.event_id])
    needed += [one for one in view.successors(row) if index.records[one].kind == "message"]
    later = (one for number in view.statements_at(row) for one in sequels(view, number))
    needed += [int(view.messages[one]) for one in later if view.messages[one] != row]
    needed += _correction_after(view, row) if record.role == "user" else []
    needed += _question_before(view, row)
    after, is_short = int(index.after.values[row]), record.length <= _SHORT
    names_it = search.anchors.firm and not search.anchors.keys.isdisjoint(record.identifiers)
    asks = record.flags & ASKS and is_short and not search.question.asks_decision
    if after != NO_ROW and (asks or (names_it and record.flags & (ASKS | HEDGES))):
        needed.append(after)
    return [one for one in needed if search.view.visible[one] and not _is_rival(search, one)]


def told(view: View, number: int) -> Candidate:
    """A statement's own words, with what came of it and any question that it answers."""
    parts: dict[int, str] = {}
    for one in (number, *sequels(view, number)):
        if view.visible[row := int(view.messages[one])]:
            parts.setdefault(row, view.account[one].text)
    row = int(view.messages[number])
    asked = _question_before(view, row) if view.index.records[row].length <= _BARE else []
    rows = [*parts, *(one for one in asked if view.visible[one])]
    return Candidate([Scored(one, 0) for one in rows], parts)


def sequels(view: View, number: int) -> list[int]:
    """The last word on a statement, and the last two sentences that only bear on it."""
    later = view.last_words(number) if view.status[number] != CURRENT else []
    return [*later, *view.later(number, LinkKind.BEARS_ON)[-2:]]


def _question_before(view: View, row: int) -> list[int]:
    records, before = view.index.records, int(view.index.before.values[row])
    if before == NO_ROW or records[row].length > _SHORT or not records[before].flags & ASKS:
        return []
    return [before] if records[before].length <= 2 * _SHORT or records[row].length <= _BARE else []


def _correction_after(view: View, row: int) -> list[int]:
    """The person's next turn, if it corrects something and does not say what."""
    index, turn = view.index, int(view.index.after.values[row])
    if turn != NO_ROW and index.records[turn].role != "user":
        turn = int(index.after.values[turn])
    return [turn] if turn != NO_ROW and view.corrections(turn) else []
