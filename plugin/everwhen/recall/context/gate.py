"""Decide whether the memory holds anything that bears on a question.

The coefficients come from a logistic fit on the dev splits: answerable questions against
off-topic prompts and questions whose evidence was removed. Each bar lets about 97% of the
answerable ones pass.
"""

import math

import numpy as np

from everwhen.index.columns import Bools
from everwhen.index.embedding.encoding import Floats
from everwhen.recall.query.terms import rarity
from everwhen.recall.rank.evidence import OWN, Evidence
from everwhen.recall.rank.promises import ANSWERED
from everwhen.recall.rank.ranking import Ranking

CERTAIN = 9.0
_LEADING = 3
_USUAL_SIZE = 500  # Records in the scopes that the bars were set on.
_REPLY_SHARE = 0.7  # Long replies hold so many words that a match in one says less.


def confidence(ranking: Ranking) -> float:
    """Log-odds, shifted so that above zero the best candidates are worth showing."""
    e = ranking.evidence
    search = e.search
    if not ranking.scored:
        return -CERTAIN
    if search.anchors.firm or any(
        reach.asked and reach.explains >= ANSWERED for reach in search.reached.values()
    ):
        return CERTAIN
    question, dated = e.question, ranking.scored[0].is_dated
    if search.is_recap and (dated or not question.periods):
        return CERTAIN
    if search.is_small_talk:
        return -CERTAIN
    personal = question.is_personal or bool(search.speakers or search.entities.nodes)
    # A small scope has few chance matches, so a weaker one is enough.
    leniency = min(1.2 * max(math.log(_USUAL_SIZE / len(e.index)), 0), 6.8)
    leading = np.isin(e.rows, [one.row for one in ranking.scored[:_LEADING]])
    if ranking.profile == "tokens":
        return _by_tokens(e, leading) + 1.3 * dated + (0.8 + leniency if personal else leniency / 3)
    by_words = _by_words(e, leading) + 2.4 * (personal or not question.is_english) + 1.2 * dated
    leniency = min(0.8 * leniency, 4)
    if ranking.profile == "vectors":
        return max(by_words, 14 * _best(e, e.cosine[OWN]) + 1.6 * personal - 7.5) + leniency
    return by_words + leniency


def _by_tokens(e: Evidence, leading: Bools) -> float:
    trust = _trust(e)
    anywhere = float(e.weigh_tokens((e.by_token[:, OWN] * (trust == 1)).max(axis=1)))
    sentence = float((e.by_sentence[OWN] * trust)[leading].max(initial=0))
    match = 4.4 * anywhere + 10.1 * sentence
    match += 3.7 * _best(e, e.cosine[OWN]) + 2.9 * _best(e, e.coverage[OWN])
    # A long question is harder to match whole. So is one that asks for advice or for a decision.
    harder = 0.6 * e.question.asks_advice + 1.2 * e.question.asks_decision
    return match + harder + 1.4 * math.log1p(len(e.search.terms)) - 12.85


def _by_words(e: Evidence, leading: Bools) -> float:
    asked = sum(term.weight for term in e.search.terms)
    held = asked * float(e.coverage[OWN][leading].max(initial=0))
    held *= rarity(_USUAL_SIZE, 1) / rarity(min(len(e.index), _USUAL_SIZE), 1)
    return 6.2 * _best(e, e.coverage[OWN]) + 2.2 * math.log1p(held) - 7.8


def _best(e: Evidence, values: Floats) -> float:
    return float((values * _trust(e)).max(initial=0))


def _trust(e: Evidence) -> Floats:
    is_reply = e.is_a("role", "assistant") & (e.lengths[OWN] > 40) & (not e.question.about_reply)
    return np.where(is_reply, _REPLY_SHARE, 1).astype(np.float32)
