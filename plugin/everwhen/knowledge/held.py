"""Choose the statements that a distiller is shown beside some turns."""

from collections.abc import Sequence

import numpy as np

from everwhen.knowledge.knowledge import Knowledge
from everwhen.knowledge.links import LinkKind
from everwhen.knowledge.status import OUTDATED, Moment, status
from everwhen.knowledge.table import PLAN
from everwhen.model.events import Event
from everwhen.model.times import DAY, FOREVER, to_micros
from everwhen.reading.llm.prompt import Held
from everwhen.text.words import terms_of

_MOST = 150


def held_before(known: Knowledge, turns: Sequence[Event]) -> list[Held]:
    """What still stood then: essentials, plans and what shares their words, and then the newest."""
    # The local reader's guesses at these turns, or at later ones, would only mislead.
    account, moment = known.account_unguessed(turns[0].seq), to_micros(turns[-1].at)
    keys = account.keys
    stands = account.leads & (status(account, Moment(moment, moment)) != OUTDATED)
    stands &= (keys.start < FOREVER) & (keys.said <= moment) & (keys.is_lasting > 0)
    hidden = account.links.target[account.links.kind == LinkKind.WITHHOLDS]
    stands[hidden] = False
    stands &= (keys.kind != PLAN) | (keys.due_end > moment - DAY)
    worth = (keys.is_essential + (keys.kind == PLAN)).astype(float)
    for term in terms_of(" ".join(turn.text for turn in turns if turn.role == "user")):
        holders = known.table.words.postings(term)[0]
        worth[holders] += 2 / (1 + len(holders))
    numbers = np.flatnonzero(stands)
    numbers = numbers[np.lexsort((keys.said[numbers], worth[numbers]))][-_MOST:]
    return [
        Held(account[n], int(keys.start[n]), bool(keys.pinned[n]), int(keys.due[n]))
        for n in numbers[np.lexsort((keys.part[numbers], keys.said[numbers]))].tolist()
    ]
