"""Say whether each statement still holds. Every mark, fact, plan and profile asks this."""

from typing import NamedTuple, get_args

import numpy as np

from everwhen.index.columns import Ints
from everwhen.knowledge.account import Account
from everwhen.knowledge.links import LinkKind
from everwhen.knowledge.table import PLAN
from everwhen.model.results import Status
from everwhen.model.times import FOREVER

STATUSES: tuple[Status, ...] = get_args(Status)
CURRENT, DOUBTED, OUTDATED = range(3)


class Moment(NamedTuple):
    """Facts are taken as they were `at` one time, and plans by what was said until another.

    `unread` is the time of the last message that is still waiting to be read.
    """

    at: int
    said_until: int = FOREVER - 1
    unread: int = -FOREVER


def status(account: Account, moment: Moment) -> Ints:
    """Each statement's place in `STATUSES`."""
    keys, links = account.keys, account.links
    present = np.where(keys.kind == PLAN, moment.said_until, moment.at)
    has_ended = ~account.is_valid | (keys.end <= present)

    def last(kind: LinkKind) -> Ints:
        seen = links.where(
            (links.kind == kind) & (keys.said[links.source] <= present[links.target])
        )
        times = np.full(len(account), -FOREVER)
        np.maximum.at(times, seen.target, keys.said[seen.source])
        return times

    is_doubted = np.zeros(len(account), bool)
    if (links.kind == LinkKind.DOUBTS).any():
        # Saying it again clears a doubt, so only the latest word counts.
        is_doubted = (last(LinkKind.DOUBTS) > last(LinkKind.RESTATES))[account.first]
    if moment.unread > -FOREVER:  # What is still unread may have changed anything but a pin.
        is_doubted |= (keys.said <= moment.unread) & (keys.pinned == 0)
    return np.where(has_ended, OUTDATED, np.where(is_doubted, DOUBTED, CURRENT))
