"""What a scope withholds: all that its requests point to, with the replies that repeat it."""

from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from everwhen.knowledge.account import Account
from everwhen.knowledge.knowledge import Knowledge
from everwhen.knowledge.links import LinkKind
from everwhen.knowledge.places import Amendment
from everwhen.knowledge.pointing import Pointed, pointed_at
from everwhen.knowledge.repeats import holders, repeating, replies_in_turn
from everwhen.knowledge.table import REQUEST
from everwhen.model.results import Origin
from everwhen.model.times import FOREVER, PAUSE
from everwhen.reading.model.network import bars
from everwhen.reading.statement import Place, Statement
from everwhen.reading.telling import telling_terms
from everwhen.text.english.privacy import AGREES_TO_IT, ASKING, only_bars_mention
from everwhen.text.english.statements import predicate_words
from everwhen.text.words import terms_of

_MOST_FOLLOWED = 20  # The messages of one request whose echoes are looked for.
_TELLING = 0.5
_OPENING = 300  # Characters of a reply.
_CHANGES = (LinkKind.REPLACES, LinkKind.CORRECTS, LinkKind.DOUBTS)


class Withholding(NamedTuple):
    """One request, the `place` by which it is undone, and the rows and statements that it hides.

    What is withheld `unless_asked` may be seen by a request with one of its `names`, and by a
    question about the person's life with one of its `terms`.
    """

    id: str
    place: Place
    at: int
    origin: Origin
    unless_asked: bool
    messages: Collection[int]
    statements: Collection[int]
    names: frozenset[str]
    terms: frozenset[str]


def withholdings(known: Knowledge) -> list[Withholding]:
    """Oldest first. They hold whatever time is asked about."""
    account = known.account()
    asked = np.flatnonzero(account.live & (account.keys.kind == REQUEST)).tolist()
    if not (asked or known.withholding):
        return []
    (account_then, made_from, rows), kept = known.withheld[0] or (None, None, 0), known.withheld[1]
    if account is account_then and rows == len(known.index):
        return list(kept)
    premises = (known.index.scope.epoch, known.amendments, int((~account.live).sum()))
    still = (one for one in kept or () if premises == made_from)
    by_id = {one.id: one for one in still if not _is_touched(known, one, rows)}
    asked = [n for n in asked if account[n].id in by_id or _is_meant_so(known, n)]
    found = [by_id.get(account[n].id) or _in_chat(known, account, n) for n in asked]
    found += (by_id.get(one.id) or _spread(known, account, one) for one in _stated(known, account))
    found.sort(key=lambda one: one.at)
    known.withheld = ((account, premises, len(known.index)), found)
    return list(found)


def _is_touched(known: Knowledge, made: Withholding, first_new: int) -> bool:
    """Whether the rows from one on may add to it: they are of its time, its words or its matter."""
    index, links = known.index, known.account().links
    is_new = known.rows[links.source] >= first_new
    return bool(
        (index.at.values[first_new:] <= made.at + PAUSE).any()
        or np.isin(index.before.values[first_new:], list(made.messages)).any()
        or np.isin(links.target[is_new], list(made.statements)).any()
        or any((holders(index, term) >= first_new).any() for term in made.terms)
    )


def _is_meant_so(known: Knowledge, number: int) -> bool:
    """Where the reader is unsure of a request, the assistant's agreeing to it settles that."""
    if known.table[number].sureness >= bars()["request"]:
        return True
    replies = known.texts(replies_in_turn(known.index, int(known.messages[number])))
    return any(AGREES_TO_IT.search(text, 0, _OPENING) for text in replies.values())


def _in_chat(known: Knowledge, account: Account, number: int) -> Withholding:
    request, row = account[number], int(known.messages[number])
    # An LLM's request has no words of its own, and says outright what it points to.
    request = request._replace(value=request.value or request.text)
    beside = (known.table[one] for one in known.statements_at(row))
    states = any(one.kind == "fact" or (one.is_essential and not one.gives_value) for one in beside)
    pointed = pointed_at(known.index, request, row, known.texts, states)
    meant = account.targets(number, LinkKind.WITHHOLDS)
    for message in (*pointed.rows, row):
        meant += (
            n for n in known.statements_at(message) if _is_pointed_at(known.table[n], pointed)
        )
    made = Withholding(
        request.id,
        request.place,
        request.said,
        request.origin,
        only_bars_mention(
            request.text, *known.texts([row, *replies_in_turn(known.index, row)]).values()
        ),
        [*pointed.rows, row],
        [*meant, number],
        pointed.terms,
        pointed.terms,
    )
    return _spread(known, account, made)


def _stated(known: Knowledge, account: Account) -> Iterator[Withholding]:
    by_event: dict[str, list[Amendment]] = {}
    for one in known.withholding:
        by_event.setdefault(one.id, []).append(one)
    for event_id, places in by_event.items():
        rows = [known.index.first_row.get(one.event) for one in places]
        yield Withholding(
            event_id,
            (event_id, 0, 1),
            places[0].recorded_at,
            "application",
            places[0].unless_asked,
            [row for row in rows if row is not None],
            [n for one in places for n in known.at_place(one.event, one.span, account.counts)],
            frozenset(),
            frozenset(),
        )


def _is_pointed_at(said: Statement, pointed: Pointed) -> bool:
    """Of a message that tells several things, a plain fact that is not named stays."""
    if pointed.is_whole or not said.gives_value or said.topic == "health":
        return True
    words = f"{said.value} {predicate_words(said.predicate)}"
    words += "" if said.topic == "allergy" else f" {said.text}"
    return not pointed.terms.isdisjoint(terms_of(words))


def _spread(known: Knowledge, account: Account, made: Withholding) -> Withholding:
    """With every other saying of its statements, what they changed, and the replies."""
    index, relatives = known.index, _with_relatives(account, made.statements)
    # Who has asked that something be forgotten, and then says it again, has told it anew.
    until = FOREVER if made.unless_asked or made.origin == "application" else made.at
    statements = {number for number in relatives if known.table.keys.said[number] <= until}
    told = sorted({*made.messages, *(int(known.messages[number]) for number in statements)})
    spoken = [row for row in told if index.records[row].role == "user"]
    replies = [reply for row in spoken for reply in replies_in_turn(index, row)]
    replies += (
        one for row in spoken[-_MOST_FOLLOWED:] for one in repeating(index, row, known.texts)
    )
    statements.update(number for row in replies for number in known.statements_at(row))
    # A message is shown for a quotation or a plan in it, so those go with it.
    for number in (number for row in told for number in known.statements_at(row)):
        statements.update(() if known.table[number].gives_value else [number])
    facts = [known.table[number] for number in statements if known.table[number].gives_value]
    said = telling_terms(" ".join(known.texts(spoken[-_MOST_FOLLOWED:]).values()))
    names = made.names | terms_of(" ".join(one.value for one in facts))
    kinds = (one for n in statements for one in (account[n].predicate, account[n].topic))
    topics = terms_of(" ".join(map(predicate_words, kinds)))
    return made._replace(
        messages=sorted({*told, *replies}),
        statements=sorted(statements),
        names=frozenset(term for term in names if said.get(term, 1) >= _TELLING),
        terms=(names | topics | frozenset(said)) - ASKING,
    )


def _with_relatives(account: Account, numbers: Iterable[int]) -> Iterator[int]:
    """What came of a thing gives it away, unless that is a new value in its own right."""
    for number in numbers:
        later = (n for n in account.sources(number, *_CHANGES) if not account[n].gives_value)
        for one in (number, *later, *account.targets(number, *_CHANGES)):
            yield from account.sayings(one)
