"""Choose the statements that a request needs, though they may share no word with it."""

from datetime import datetime

import numpy as np

from everwhen.index.heads.network import bars, replaced_by
from everwhen.index.heads.requests import Purpose
from everwhen.index.scope.statement_table import Noted, Statement
from everwhen.index.statements.reading import WORTH_RECALLING
from everwhen.model.times import PAUSE
from everwhen.recall.context.standing import is_standing
from everwhen.recall.plans import to_come
from everwhen.recall.query.view import View
from everwhen.recall.rank.ranking import Ranking

# What each adds to a statement's nearness to the request, or takes from it.
_WORD, _RANK, _SURE, _SHOWN, _SIZE = 0.5, 0.15, 0.12, 0.3, 0.06
_SELF = 0.2  # For a name, home or job, when a profile is asked for.
_LEADING, _ALIKE = 5, 1.2  # How many may overtake each other, and how alike they must be.
_CARE = {"health": 0.08, "constraint": 0.06, "taste": 0.03}  # What advice must mind most.


def needed_statements(
    ranking: Ranking, purpose: Purpose, now: datetime, shown: set[str], most: int, generous: bool
) -> list[Noted]:
    """The best first. Unless `generous`, only those that are nearer than most statements are."""
    search = ranking.evidence.search
    view, table = search.view, search.view.index.statements
    if not table.all:
        return []
    scores = np.einsum("sd,d->s", table.gists, purpose.needs)
    for term, trust in zip(search.terms, search.trusts, strict=True):
        scores[table.by_term.get(term.stems[0], [])] += _WORD * trust
    for place, one in enumerate(ranking.scored):
        for noted in table.of_row.get(one.row, ()):
            scores[noted.number] += _RANK / (1 + place / 4)
    planned = {one.noted for one in to_come(view, now)}
    numbers = np.argsort(-scores, kind="stable")[: 5 * most].tolist()
    found = [table.all[n] for n in numbers if generous or scores[n] >= bars()["needs"]]
    found = [
        one
        for one in found
        if (_may_be_needed(one) or one in planned)
        and view.index.records[one.row].claim is None
        and (is_standing(view, one) or _is_amended(view, one))
    ]

    def worth(noted: Noted) -> float:
        statement = noted.statement
        care = max((_CARE.get(kind, 0) for kind in statement.kinds), default=0)
        return float(
            scores[noted.number]
            + care * (purpose.kind == "advice")
            + _SELF * (purpose.kind == "profile") * _tells_who(statement)
            + _SURE * statement.sureness
            - _SHOWN * (view.index.records[noted.row].event_id in shown)
            - _SIZE * len(statement.text) / 100
        )

    return sorted(found, key=worth, reverse=True)[:most]


def overtaken(view: View, needed: list[Noted]) -> set[int]:
    """The rows of leading statements that a later one among them seems to change.

    That both bear on one request says more than their likeness alone could.
    """
    gists, leading = view.index.statements.gists, needed[:_LEADING]
    return {
        old.row
        for new in leading
        for old in leading
        if old.at < new.at - PAUSE
        and (gists[old.number] * replaced_by(gists[new.number])).sum()
        >= bars()["replaces"] * (_ALIKE - new.statement.changes)
    }


def _may_be_needed(noted: Noted) -> bool:
    """An instruction that was withdrawn needs no mention."""
    kinds = noted.statement.kinds
    return "!instruction" not in kinds and (
        noted.statement.sureness >= WORTH_RECALLING or "correction" in kinds
    )


def _is_amended(view: View, noted: Noted) -> bool:
    """The rest of a corrected sentence still holds. It is shown with its correction."""
    later = noted.replaced_by
    return bool(view.visible[noted.row] and later and "correction" in later.statement.kinds)


def _tells_who(statement: Statement) -> bool:
    told = {*statement.hints, *statement.kinds, *(one.predicate for one in statement.claims)}
    return not told.isdisjoint(("name", "lives_in", "works_at", "works_as"))
