"""List a scope's statements, and find where one was made."""

from datetime import datetime
from typing import NamedTuple

import numpy as np

from everwhen.index.columns import Bools
from everwhen.knowledge.knowledge import Knowledge
from everwhen.knowledge.status import STATUSES
from everwhen.knowledge.table import CORRECTION, PLAN, QUOTATION, REQUEST
from everwhen.log.payloads import fact_text
from everwhen.model import results
from everwhen.model.events import cite
from everwhen.model.times import FOREVER, to_datetime
from everwhen.reading.statement import Place, Statement
from everwhen.recall.plans import plan_text
from everwhen.recall.query.view import View


def read_statements(view: View, kind: str | None) -> list[results.Statement]:
    """Oldest first."""
    keys = view.account.keys
    numbers = np.flatnonzero(_listed(view))
    numbers = numbers[np.lexsort([column[numbers] for column in (keys.part, keys.seq, keys.said)])]
    found = (_statement(view, number) for number in numbers.tolist())
    return [one for one in found if kind in (None, one.kind)]


class Found(NamedTuple):
    """A statement, each place at which it was made, and its window."""

    statement: Statement
    places: list[Place]
    since: datetime
    until: datetime | None


def find_statement(known: Knowledge, statement_id: str) -> Found | None:
    """The live statement that has an id."""
    account, table = known.account(), known.table
    for number in known.statements_of(statement_id.partition(".")[0]):
        if table[number].id == statement_id and account.live[number]:
            start, end = int(account.keys.start[number]), int(account.keys.end[number])
            return Found(
                account[number],
                [table[one].place for one in account.sayings(number)],
                to_datetime(start if start < FOREVER else table[number].said),
                to_datetime(end) if start < end < FOREVER else None,
            )
    return None


def is_overruled(view: View) -> Bools:
    """Which values were said against a pin. They are the person's words, and no facts."""
    keys = view.account.keys
    overruled: Bools = (keys.gives_value > 0) & (keys.start == FOREVER) & (keys.end == FOREVER)
    return overruled


def _listed(view: View) -> Bools:
    account, keys = view.account, view.account.keys
    acts = np.zeros(len(account), bool)
    acts[account.links.source] = True
    has_window = (keys.start < FOREVER) & (keys.kind != CORRECTION)
    is_worth_listing = (keys.kind != QUOTATION) | (keys.is_lasting > 0)
    is_in_force = (keys.kind == REQUEST) & view.withheld
    listed: Bools = account.leads & ((has_window & is_worth_listing) | acts | is_in_force)
    if view.as_of is not None:
        listed &= np.minimum(keys.said, keys.start) <= view.as_of
    return listed


def _statement(view: View, number: int) -> results.Statement:
    account = view.account
    one, has_window = account[number], account.keys.start[number] < FOREVER
    kind: results.StatementKind = "change"
    text = one.clause or fact_text(one.subject, one.predicate, one.value)
    if one.kind == "request" or (one.kind != "correction" and has_window):
        kind = one.kind
    elif one.gives_value:
        kind = "quotation"
    if account.keys.kind[number] == PLAN and has_window:
        text = plan_text(view, number)
    is_read = kind != "quotation"
    until = FOREVER if view.as_of is None else view.as_of
    sayings = [n for n in account.sayings(number) if n == number or account.keys.said[n] <= until]
    return results.Statement(
        id=one.id,
        kind=kind,
        text=one.value if kind == "instruction" else text,
        subject=(is_read and one.subject) or None,
        predicate=(is_read and one.predicate) or None,
        value=(is_read and one.value) or None,
        status=STATUSES[view.status[number]],
        origin=one.origin,
        at=to_datetime(view.known.table[number].said),
        sources=list(dict.fromkeys(cite(account[n].message) for n in sayings)),
        withheld=bool(view.withheld[number]),
    )
