"""Read a scope's facts as lists and as a graph."""

from typing import TYPE_CHECKING

import numpy as np

from everwhen.index.facts.windows import Window
from everwhen.index.scope.scope_index import ScopeIndex
from everwhen.log.event_log import EventLog
from everwhen.model import checks
from everwhen.model.results import Fact
from everwhen.model.times import FOREVER, to_datetime
from everwhen.recall.hits import citation, read_hits, record_id
from everwhen.recall.query.view import View
from everwhen.recall.rank.ranking import Scored
from everwhen.text.identifiers import find_identifiers
from everwhen.text.words import count_terms, name_key, predicate_key, split_words

if TYPE_CHECKING:
    import networkx


def read_facts(
    index: ScopeIndex,
    subject: str | None,
    predicate: str | None,
    known_at: int | None,
    moment: int | None = None,
) -> list[Fact]:
    """The facts that match, oldest first: all of them, or those that hold at `moment`."""
    subject = None if subject is None else name_key(checks.text(subject, "subject"))
    predicate = None if predicate is None else predicate_key(checks.text(predicate, "predicate"))
    by_topic = index.validity(known_at).windows
    topics = [(subject, predicate)] if subject and predicate else by_topic
    windows = [
        window
        for topic in topics
        if subject in (None, topic[0]) and predicate in (None, topic[1])
        for window in by_topic.get(topic, ())
        if window.start < window.end and (moment is None or window.start <= moment < window.end)
    ]
    windows.sort(key=lambda window: (window.start, window.rows[0]))
    return [_fact(index, window) for window in windows]


def places_of(index: ScopeIndex, fact_id: str) -> list[tuple[str, int, int]]:
    """Each event that states a fact, with the place where it does."""
    for row in index.rows_of(fact_id.partition(".")[0]):
        if record_id(index.records[row]) == fact_id and (
            window := index.validity().window_of.get(row)
        ):
            stating = (index.records[one] for one in window.rows)
            return [(one.event_id, *one.claim.span) for one in stating if one.claim]
    return []


def add_graph(
    graph: "networkx.MultiDiGraph[str]", log: EventLog, view: View, known_at: int | None
) -> None:
    """Fill a graph with the facts that hold in a view, and the records that mention their ends."""
    names: dict[str, str] = {}
    for fact in read_facts(view.index, None, None, known_at, view.moment):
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


def _fact(index: ScopeIndex, window: Window) -> Fact:
    record = index.records[window.rows[0]]
    assert record.claim is not None
    return Fact(
        id=record_id(record),
        event_id=record.turn or record.event_id,
        subject=record.claim.subject,
        predicate=record.claim.predicate,
        value=window.value,
        valid_from=to_datetime(window.start),
        valid_to=None if window.end == FOREVER else to_datetime(window.end),
        pinned=window.pinned,
        citation=citation(record),
    )
