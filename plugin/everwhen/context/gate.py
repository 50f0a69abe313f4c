"""Decide whether the memory should speak at all.

It does if the best candidates match well enough for any request, or if the request is personal.
Without the reader to tell that, personal words lower the bar for the match instead. `everwhen eval
fit --context` writes every weight and bar.
"""

import math

import numpy as np

from everwhen.context.weights import fitted_weights
from everwhen.index.embedding.encoding import Floats
from everwhen.reading.model.requests import Purpose
from everwhen.recall.query.search import Search
from everwhen.recall.query.terms import rarity
from everwhen.recall.rank.evidence import OWN
from everwhen.recall.rank.promises import ANSWERED
from everwhen.recall.rank.ranking import Ranking

CERTAIN = 9.0
_LEADING = 3
_USUAL_SIZE = 500  # Records. A smaller scope has fewer chance matches.
_REPLY_SHARE = 0.7  # Long replies hold so many words that a match in one says less.


class Gate:
    """`measures` are what it weighs. `match` is in log-odds, and above zero where it is enough."""

    def __init__(self, ranking: Ranking, purpose: Purpose | None = None) -> None:
        self.measures: dict[str, float] = {}
        search = ranking.evidence.search
        # Without the reader, only its words can show that a request is personal.
        self.is_personal = purpose is None and search.question.is_personal
        self._has_purpose = purpose is not None
        # A fact that answers is enough, unless it may be beside the point: "who do I live with?".
        is_named = search.entities.nodes != {"user"}
        self.is_settled = bool(search.anchors.firm or (search.is_answered and is_named))
        if purpose is not None:
            odds = max(purpose.personal, 1e-4) / max(1 - purpose.personal, 1e-4)
            stated = [term.stems[0] in search.view.known.table.words for term in search.terms]
            self.measures["purpose"] = math.log(odds)
            self.measures["personal"] = _has_personal_words(search)
            self.measures["stated"] = float(search.trusts[np.array(stated, bool)].sum())
            # What is asked about an unknown identifier is not answered by anything else.
            self.is_personal = self._weigh("purpose") > 0 and not search.anchors.unknown
        if (certain := _certainty(ranking)) is not None:
            self.match = certain
            return
        self.measures |= _measure(ranking)
        parts = ["match"] if purpose else ["match", "personal"]
        self.match = max(self._weigh(f"{ranking.profile} {part}") for part in parts)

    @property
    def is_open(self) -> bool:
        """Whether the best candidates are worth showing."""
        return self.match > 0 or (self.is_personal and self._has_purpose)

    def _weigh(self, part: str) -> float:
        weights = fitted_weights()[f"gate {part}"]
        return sum(weight * self.measures.get(name, 1) for name, weight in weights.items())


def _certainty(ranking: Ranking) -> float | None:
    search = ranking.evidence.search
    if not ranking.scored:
        return -CERTAIN
    if search.anchors.firm or any(
        r.asked and r.explains >= ANSWERED for r in search.reached.values()
    ):
        return CERTAIN
    if search.is_recap and (ranking.scored[0].is_dated or not search.question.periods):
        return CERTAIN
    return -CERTAIN if search.is_small_talk else None


def _measure(ranking: Ranking) -> dict[str, float]:
    e = ranking.evidence
    search, question = e.search, e.question
    is_reply = e.is_a("role", "assistant") & (e.lengths[OWN] > 40) & (not question.about_reply)
    trust = np.where(is_reply, _REPLY_SHARE, 1).astype(np.float32)
    leading = np.isin(e.rows, [one.row for one in ranking.scored[:_LEADING]])
    held = sum(term.weight for term in search.terms) * _best(e.coverage[OWN] * leading)
    held *= rarity(_USUAL_SIZE, 1) / rarity(min(len(e.index), _USUAL_SIZE), 1)
    measures = {
        "coverage": _best(e.coverage[OWN] * trust),
        "rarity": math.log1p(held),
        "length": math.log1p(len(search.terms)),
        "smallness": max(math.log(_USUAL_SIZE / len(e.index)), 0),
        "dated": float(ranking.scored[0].is_dated),
        "personal": _has_personal_words(search),
    }
    if search.meaning is not None:
        measures["cosine"] = _best(e.cosine[OWN] * trust)
    if ranking.profile == "tokens":
        measures["tokens"] = float(e.weigh_tokens((e.by_token[:, OWN] * (trust == 1)).max(axis=1)))
        measures["sentence"] = _best(e.by_sentence[OWN] * trust * leading)
    return measures


def _has_personal_words(search: Search) -> float:
    question, names = search.question, bool(search.speakers or search.entities.nodes)
    return float(question.is_personal or names or not question.is_english)


def _best(values: Floats) -> float:
    return float(values.max(initial=0))
