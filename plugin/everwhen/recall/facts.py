"""Read a scope's facts as lists and as a graph."""

from typing import TYPE_CHECKING

import numpy as np

from everwhen.knowledge.status import STATUSES
from everwhen.knowledge.table import hashed
from everwhen.log.event_log import EventLog
from everwhen.model import checks
from everwhen.model.events import cite
from everwhen.model.results import Fact
from everwhen.model.times import FOREVER, to_datetime
from everwhen.process.forks import unforked
from everwhen.recall.hits import read_hits
from everwhen.recall.query.view import View
from everwhen.recall.rank.ranking import Scored
from everwhen.text.identifiers import find_identifiers
from everwhen.text.words import count_terms, name_key, predicate_key, split_words

if TYPE_CHECKING:
    import networkx


def read_facts(view: View, subject: str | None, predicate: str | None, holding: bool) -> list[Fact]:
    """The facts that match, oldest first: those `holding` in the view, or all."""
    keys = view.account.keys
    wanted = view.held if holding else view.account.leads & (keys.gives_value > 0)
    wanted = wanted & (keys.start < FOREVER) & ~view.withheld
    if subject is not None:
        wanted &= keys.subject == hashed(name_key(checks.text(subject, "subject")))
    if predicate is not None:
        wanted &= keys.predicate == hashed(predicate_key(checks.text(predicate, "predicate")))
    numbers = np.flatnonzero(wanted)
    order = np.lexsort([column[numbers] for column in (keys.part, keys.seq, keys.said, keys.start)])
    return [_fact(view, number) for number in numbers[order].tolist()]


def read_graph(log: EventLog, view: View | None) -> "networkx.MultiDiGraph[str]":
    """The facts that hold in a view, and the records that mention their ends."""
    with unforked:  # NetworkX is slow to import, so that waits until a graph is needed.
        import networkx

    graph: networkx.MultiDiGraph[str] = networkx.MultiDiGraph()
    if view is None:
        return graph
    names: dict[str, str] = {}
    for fact in read_facts(view, None, None, holding=True):
        ends = [names.setdefault(name_key(name), name) for name in (fact.subject, fact.value)]
        graph.add_nodes_from(ends, kind="entity")
        graph.add_edge(ends[0], ends[1], fact.id, **fact.model_dump(exclude={"subject", "value"}))
    suspects = {name: _may_mention(view, name) for name in names.values()}
    rows = sorted({row for found in suspects.values() for row in found})
    hits = read_hits(log, view, [Scored(row, 0) for row in rows])
    spelt = {row: f" {' '.join(split_words(hit.text))} " for row, hit in hits.items()}
    for name, found in suspects.items():
        phrase = f" {' '.join(split_words(name))} "
        for row, is_certain in found.items():
            if row in hits and (is_certain or phrase in spelt[row]):
                hit = hits[row]
                graph.add_node(hit.citation, kind=hit.kind, event_id=hit.event_id, at=hit.at)
                graph.add_edge(hit.citation, name, predicate="mentions")
    return graph


def _may_mention(view: View, name: str) -> dict[int, bool]:
    """The passages that hold a name's identifier (True), or all its words (False)."""
    index = view.index
    whole = [one.key for one in find_identifiers(name) if one.end - one.start == len(name)]
    if whole:
        rows = np.array(index.identifiers.holders.get(whole[0], ()), np.int64)
    else:
        postings = [index.words.postings(term)[0] for term in count_terms(name)[0]]
        rows = postings[0] if postings and name_key(name) != "user" else np.empty(0, np.int64)
        for more in postings[1:]:
            rows = np.intersect1d(rows, more, assume_unique=True)
    kept = view.visible[rows] & index.labels["kind"].is_any(("message", "document"), rows)
    return dict.fromkeys(rows[kept].tolist(), bool(whole))


def _fact(view: View, number: int) -> Fact:
    keys, fact = view.account.keys, view.account[number]
    return Fact(
        id=fact.id,
        event_id=fact.message,
        subject=fact.subject,
        predicate=fact.predicate,
        value=fact.value,
        valid_from=to_datetime(int(keys.start[number])),
        valid_to=None if keys.end[number] == FOREVER else to_datetime(int(keys.end[number])),
        pinned=bool(keys.pinned[number]),
        citation=cite(fact.message),
        status=STATUSES[view.status[number]],
    )
