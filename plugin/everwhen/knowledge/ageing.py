"""Keep what is known when age erases messages: age revives nothing, and calls nothing off."""

from collections.abc import Iterator, Sequence

import numpy as np

from everwhen.index.columns import Bools
from everwhen.knowledge.account import Account
from everwhen.knowledge.knowledge import Knowledge
from everwhen.knowledge.links import LinkKind
from everwhen.knowledge.places import WHOLE, withholding
from everwhen.knowledge.status import OUTDATED, Moment, status
from everwhen.knowledge.table import PLAN
from everwhen.knowledge.withheld import withholdings
from everwhen.log.chain import Payload
from everwhen.log.eraser import Legacy
from everwhen.model.times import iso_time, now_micros


def legacy(known: Knowledge, seqs: Sequence[int], spares_plans: bool) -> Legacy:
    """What must outlast these messages, which are about to be erased for their age."""
    account = known.account()
    said_in = known.index.seq.values[known.messages]
    spared = set(said_in[_plans_to_come(account)].tolist() if spares_plans else ()) & set(seqs)
    is_doomed = np.isin(said_in, sorted(set(seqs) - spared))
    doomed = set(seqs) - spared
    return Legacy(spared, [*_amendments(known, account, is_doomed), *_requests(known, doomed)])


def _plans_to_come(account: Account) -> list[int]:
    """The plans to come, and those that they moved, which say what they are."""
    keys, now = account.keys, now_micros()
    is_open = status(account, Moment(now)) != OUTDATED
    waiting = np.flatnonzero((keys.kind == PLAN) & (keys.due_end > now) & is_open).tolist()
    found = []
    while waiting:
        found.append(waiting.pop())
        waiting += account.targets(found[-1], LinkKind.REPLACES)
    return found


def _amendments(
    known: Knowledge, account: Account, is_doomed: Bools
) -> Iterator[tuple[str, Payload]]:
    links = account.links.where(is_doomed[account.links.source])
    for kind, target in zip(links.kind.tolist(), links.target.tolist(), strict=True):
        surviving = (one for one in account.sayings(target) if not is_doomed[one])
        places = [list(known.table[one].place) for one in surviving]
        if places and kind == LinkKind.REPLACES:
            yield "ending", {"at": iso_time(int(account.keys.end[target])), "of": places}
        elif places and kind == LinkKind.CORRECTS:
            yield "retraction", {"of": places}


def _requests(known: Knowledge, doomed: set[int]) -> Iterator[tuple[str, Payload]]:
    """What a message asked to have withheld stays so without it."""
    index = known.index
    for one in withholdings(known):
        asking = index.first_row.get(one.place[0])
        records = (index.records[row] for row in one.messages)
        places = [[record.event_id, *WHOLE] for record in records if record.seq not in doomed]
        if places and asking is not None and index.records[asking].seq in doomed:
            yield "withholding", withholding(places, one.unless_asked)
