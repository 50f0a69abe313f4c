"""Divide a scope's messages into conversations, and find those that a request points at."""

from typing import NamedTuple

import numpy as np

from everwhen.index.columns import Ints
from everwhen.model.times import PAUSE, to_micros
from everwhen.recall.query.request import Request
from everwhen.recall.query.view import View
from everwhen.text.english.conversations import Conversations


class Conversation(NamedTuple):
    """Its messages in time order, and the times of the first and the last."""

    start: int
    end: int
    name: str | None
    rows: Ints


def conversations(view: View) -> list[Conversation]:
    """Oldest first. A named session is one, and messages without a session part at each pause."""
    index = view.index
    rows = np.flatnonzero(view.latest & index.labels["kind"].is_any(["message"]))
    if view.as_of is not None:
        rows = rows[index.at.values[rows] <= view.as_of]
    sessions = index.labels["session"]
    rows = rows[np.lexsort((rows, index.at.values[rows], sessions.values[rows]))]
    at, is_unnamed = index.at.values, sessions.is_any([None], rows)[1:]
    breaks = (np.diff(sessions.values[rows]) != 0) | (is_unnamed & (np.diff(at[rows]) > PAUSE))
    parts = np.split(rows, np.flatnonzero(breaks) + 1) if len(rows) else []
    found = (
        Conversation(int(at[p[0]]), int(at[p[-1]]), index.records[p[0]].session, p) for p in parts
    )
    return sorted(found, key=lambda one: (one.start, one.rows[0]))


def pointed_at(
    view: View, request: Request, pointed: Conversations, start: int, end: int
) -> list[Conversation]:
    """Among those of a time, the ones counted from 1, or back from the one in progress, which is 0.

    In progress is the one whose messages the caller already has, else one without a pause yet.
    """
    now, index = to_micros(request.now), view.index
    begun = [one for one in conversations(view) if one.start <= now + PAUSE]
    first, last = pointed.first, pointed.last
    if first > 0:
        numbered = enumerate((one for one in begun if one.end >= start and one.start < end), 1)
        return [one for n, one in numbered if first <= n <= last and n in (pointed.only or (n,))]
    begun.sort(key=lambda one: (one.end, one.rows[-1]))
    shown = [index.first_row[id_] for id_ in request.exclude if id_ in index.first_row]
    going = [one for one in begun if max(shown, default=-1) in one.rows] if shown else begun[-1:]
    going = [one for one in going if shown or now - one.end <= PAUSE]
    if not first:
        return going
    over = [one for one in begun if not any(one is other for other in going)]
    over = [one for one in over if one.end >= start and one.start < end]
    return over[max(len(over) + first, 0) : max(len(over) + last + 1, 0)]
