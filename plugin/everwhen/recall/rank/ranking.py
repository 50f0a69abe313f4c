"""Score the candidates by their weighted signals, and put them in order."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

import numpy as np

from everwhen.index.columns import Ints
from everwhen.knowledge.status import OUTDATED
from everwhen.recall.query.search import Search
from everwhen.recall.rank.candidates import BY_WORDS, gather
from everwhen.recall.rank.evidence import Evidence
from everwhen.recall.rank.promises import RULE_WEIGHTS, RULES
from everwhen.recall.rank.signals import PROFILES, Values
from everwhen.text.words import terms_of

SHORTLIST = 40  # Token matching is the dear part, so only this many candidates get it.
_CHECKED_FOR_AGE = 20
_MARGIN, _NEARLY = 0.01, 6
_ONE_MATTER = 12  # Terms. A longer message may be found for something else that it says.


@dataclass(frozen=True, eq=False)
class Scored:
    """A candidate's row and score. `signals` only explains it: decisions read the other fields.

    `by_graph` and `by_decision` are those parts of the score. `is_tied` says that a date, a
    decision or the graph links it to the question, whatever its words.
    """

    row: int
    score: float
    signals: Mapping[str, float] = field(default_factory=dict)
    by_graph: float = 0
    by_decision: float = 0
    holds_identifier: bool = False
    is_dated: bool = False
    is_tied: bool = False

    def lifted(self, name: str, amount: float) -> "Scored":
        """A copy with a named part added to its score."""
        signals = {**self.signals, name: self.signals.get(name, 0) + amount}
        return replace(self, score=self.score + amount, signals=signals)


@dataclass(frozen=True)
class Ranking:
    """The best candidates in order, and the measurements on the strongest."""

    scored: Sequence[Scored]
    evidence: Evidence
    profile: str

    def levelled(self, best: float) -> "Ranking":
        """The same order, with the best at this score: scores compare only within a scope."""
        shift = best - self.scored[0].score if self.scored else 0
        return replace(self, scored=[one.lifted("scope", shift) for one in self.scored])


@cache
def fitted_weights() -> dict[str, dict[str, float]]:
    """The weights that `everwhen eval fit` wrote, for each profile."""
    return dict(json.loads(Path(__file__).with_name("weights.json").read_text("utf-8")))


def rank(search: Search, overrides: Mapping[str, float], count: int) -> Ranking:
    """The best `count` rows. The order of the first ones does not depend on `count`."""
    rows = gather(search)
    evidence = Evidence(search, _eligible(search, rows))
    profile = cheap = "words" if search.meaning is None else "vectors"
    if search.tokens is None:
        scored = _score(evidence, profile, overrides, count)
    else:
        scored = _score(evidence, profile, {}, max(count, SHORTLIST), explain_from=SHORTLIST)
        evidence = Evidence(search, np.array([one.row for one in scored[:SHORTLIST]], np.int64))
        profile = "tokens"
        scored = _joined(_score(evidence, profile, overrides, count), scored[SHORTLIST:])
    scored = _current_first(search, scored)[:count]
    if count > len(scored) and len(rows) >= BY_WORDS:  # The caller wants very many.
        more = np.setdiff1d(gather(search, count), [*rows, *(one.row for one in scored)])
        tail = _score(Evidence(search, _eligible(search, more)), cheap, {}, count)
        scored = _joined(scored, tail)[:count]
    return Ranking(scored, evidence, profile)


def _joined(head: list[Scored], tail: list[Scored]) -> list[Scored]:
    shift = min(head[-1].score - tail[0].score - _MARGIN, 0) if head and tail else 0
    return head + [one.lifted("not_shortlisted", shift) for one in tail]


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
    ranked = list(zip(e.rows[order].tolist(), scores[order].tolist(), strict=True))
    scored = [Scored(*one) for one in ranked[:explain_from]]
    explained = table[:, order[explain_from:]].T.round(4).tolist()
    for one, column in zip(ranked[explain_from:], explained, strict=True):
        scored.append(_explained(*one, {n: v for n, v in zip(parts, column, strict=True) if v}))
    return scored


def _explained(row: int, score: float, parts: dict[str, float]) -> Scored:
    by_graph, by_decision = (
        parts.get("graph", 0) + parts.get("related", 0),
        parts.get("decision", 0),
    )
    is_tied = not parts.keys().isdisjoint(("date", "date_told", "decision", "graph"))
    return Scored(
        row, score, parts, by_graph, by_decision, "identifier" in parts, "date" in parts, is_tied
    )


def _current_first(search: Search, scored: list[Scored]) -> list[Scored]:
    """What replaced a statement goes just above it, however it is worded."""
    view = search.view
    if view.looks_back:
        return scored
    by_row = {one.row: one for one in scored}
    for checked in scored[:_CHECKED_FOR_AGE]:
        old = by_row[checked.row]
        # What is said of one identifier never gives way to what is said of another.
        later = [row for row in view.successors(old.row) if not _is_rival(search, row)]
        later = [row for row in later if _may_lead(search, old, by_row.get(row), row)]
        for row in later if later and _is_about_the_change(search, old.row, later) else ():
            new = by_row.get(row)
            if row != old.row and (new is None or new.score <= old.score):
                new = replace(new or Scored(row, 0.0), is_tied=True)
                by_row[row] = new.lifted("supersedes", old.score - new.score + _MARGIN)
    return sorted(by_row.values(), key=lambda one: -one.score)


def _may_lead(search: Search, old: Scored, new: Scored | None, row: int) -> bool:
    """What only the judge takes for the news must be nearly as good a match, and be asked about."""
    view = search.view
    guesses = (view.account[n] for n in view.statements_at(row))
    was_guessed = view.index.records[row].kind == "message" and not view.overriding(old.row)
    if not was_guessed or any(one.op == "set" or one.origin == "llm" for one in guesses):
        return True
    return new is not None and old.score - new.score < _NEARLY and not search.question.past_tense


def _is_rival(search: Search, row: int) -> bool:
    return search.anchors.is_rival(search.view.index.records[row].identifiers)


def _is_about_the_change(search: Search, row: int, later: list[int]) -> bool:
    view, index = search.view, search.view.index
    record = index.records[row]
    if record.kind != "message" or record.role != "user" or record.length <= _ONE_MATTER:
        return True
    reaches = (search.reached.get(one) for one in (*index.rows_of(record.event_id), *later))
    changed = (n for n in view.statements_at(row) if view.status[n] == OUTDATED)
    replaced = (terms_of(view.account[number].text) for number in changed)
    held = [[term.stems[0] in terms for term in search.terms] for terms in replaced]
    return any(one and one.asked for one in reaches) or any(
        search.trusts[np.array(one, bool)].sum() > 0.5 for one in held
    )
