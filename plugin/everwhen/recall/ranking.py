"""Score the candidates by their weighted signals, and put them in order."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import numpy as np

from everwhen.index.columns import Ints
from everwhen.recall.evidence import Evidence
from everwhen.recall.rules import RULE_WEIGHTS, RULES
from everwhen.recall.search import Search
from everwhen.recall.signals import PROFILES, Values

SHORTLIST = 40  # Token matching is the dear part, so only this many candidates get it.
_CHECKED_FOR_AGE = 20
_MARGIN = 0.01


@dataclass(eq=False)
class Scored:
    """A candidate's row and the parts of its score."""

    row: int
    score: float
    signals: dict[str, float] = field(default_factory=dict)

    def lift(self, name: str, amount: float) -> None:
        """Add a named part to the score."""
        self.score += amount
        self.signals[name] = self.signals.get(name, 0) + amount


@dataclass(frozen=True)
class Ranking:
    """The best candidates in order, and the measurements on the strongest."""

    scored: list[Scored]
    evidence: Evidence
    profile: str


@cache
def fitted_weights() -> dict[str, dict[str, float]]:
    """The weights that `everwhen eval fit` wrote, by profile."""
    return dict(json.loads(Path(__file__).with_name("weights.json").read_text("utf-8")))


def rank(search: Search, rows: Ints, overrides: Mapping[str, float], count: int) -> Ranking:
    """The best `count` of these rows. The order of the first ones does not depend on `count`."""
    evidence = Evidence(search, _eligible(search, rows))
    profile = "words" if search.meaning is None else "vectors"
    if search.tokens is None:
        scored = _score(evidence, profile, overrides, count)
    else:
        scored = _score(evidence, profile, {}, max(count, SHORTLIST), explain_from=SHORTLIST)
        evidence = Evidence(search, np.array([one.row for one in scored[:SHORTLIST]], np.int64))
        profile = "tokens"
        scored = _joined(_score(evidence, profile, overrides, count), scored[SHORTLIST:])
    return Ranking(_current_first(search, scored)[:count], evidence, profile)


def extend(ranking: Ranking, rows: Ints, count: int) -> None:
    """Rank further rows after those that are there, for a caller who wants very many."""
    search = ranking.evidence.search
    rows = np.setdiff1d(_eligible(search, rows), [one.row for one in ranking.scored])
    more = _score(
        Evidence(search, rows), "words" if search.meaning is None else "vectors", {}, count
    )
    ranking.scored[:] = _joined(ranking.scored, more)[:count]


def _joined(head: list[Scored], tail: list[Scored]) -> list[Scored]:
    shift = min(head[-1].score - tail[0].score - _MARGIN, 0) if head and tail else 0
    for one in tail:
        one.lift("not_shortlisted", shift)
    return head + tail


def _eligible(search: Search, rows: Ints) -> Ints:
    """No neighbour of an unknown identifier may be passed off as it."""
    if not search.anchors.unknown:
        return rows
    records = search.view.index.records
    kept = [not search.anchors.is_rival(records[row].identifiers, True) for row in rows.tolist()]
    eligible: Ints = rows[np.array(kept, bool)]
    return eligible


def _score(
    e: Evidence, profile: str, overrides: Mapping[str, float], count: int, explain_from: int = 0
) -> list[Scored]:
    weights = {**fitted_weights()[profile], **RULE_WEIGHTS, **overrides}
    parts: dict[str, Values] = {}
    for name, signal in (PROFILES[profile] | RULES).items() if len(e.rows) else ():
        if weights.get(name) and (values := signal(e)) is not None:
            parts[name] = weights[name] * values
    table = np.array(list(parts.values()), np.float64).reshape(len(parts), len(e.rows))
    scores = table.sum(axis=0).round(5)  # So that equals stay equal, and the newest leads.
    order = np.lexsort((e.rows, e.index.at.values[e.rows], scores))[::-1]
    order = order[: max(count, _CHECKED_FOR_AGE)]
    scored = list(map(Scored, e.rows[order].tolist(), scores[order].tolist()))
    explained = table[:, order[explain_from:]].T.round(4).tolist()
    for one, column in zip(scored[explain_from:], explained, strict=True):
        one.signals = {name: value for name, value in zip(parts, column, strict=True) if value}
    return scored


def _current_first(search: Search, scored: list[Scored]) -> list[Scored]:
    """What replaced a statement goes just above it, however it is worded."""
    view = search.view
    if view.looks_back or not view.index.facts.topics:
        return scored
    by_row = {one.row: one for one in scored}
    for old in scored[:_CHECKED_FOR_AGE]:
        for window in view.replaced(old.row):
            for row in view.successors(window):
                new = by_row.setdefault(row, Scored(row, 0.0))
                if row != old.row and (new.score <= old.score or not new.signals):
                    new.lift("supersedes", old.score - new.score + _MARGIN)
    return sorted(by_row.values(), key=lambda one: -one.score)
