"""Find the last word on a subject that several conversations went over.

What settles a subject often has none of the question's words, and no phrase that marks a decision:
"walnut, then". It does name one of the options, and after it the options are not weighed again.
"""

import numpy as np

from everwhen.index.columns import Bools, Ints
from everwhen.log.event_log import EventLog
from everwhen.recall.hits import read_hits
from everwhen.recall.query.search import Search
from everwhen.recall.rank.evidence import OWN
from everwhen.recall.rank.ranking import Ranking, Scored
from everwhen.text.english.decisions import DECISION_WORDS
from everwhen.text.english.remarks import DECIDES, HEDGES
from everwhen.text.words import count_terms

_ON_SUBJECT = 0.75  # Of the subject's weight.
_FEWEST_SESSIONS, _MOST_SESSIONS = 3, 20
_LONGEST, _MOST_READ = 30, 120  # Terms in a turn, and turns.
_SPECIAL = 0.5  # At least this share of an option's mentions is in the subject's sessions.
_MUCH = 0.2
_EACH = 2


def last_words(log: EventLog, ranking: Ranking) -> list[Scored]:
    """The last turns that announce a decision, that name just one option, and that name any."""
    search = ranking.evidence.search
    index, question = search.view.index, search.question
    if not question.asks_decision and (question.tells_days_apart or search.speakers):
        return []
    sessions = _sessions_on_subject(ranking)
    if len(sessions) < (1 if question.asks_decision else _FEWEST_SESSIONS):
        return []
    inside = np.isin(index.thread.values, sessions, kind="table")
    rows = np.flatnonzero(inside & search.view.visible & (index.length.values <= _LONGEST))
    rows = rows[index.labels["role"].is_any(["user"], rows)]
    rows = rows[index.labels["kind"].is_any(["message"], rows)]
    rows = rows[np.argsort(index.at.values[rows], kind="stable")][-_MOST_READ:]
    hits = read_hits(log, search.view, [Scored(row, 0) for row in rows.tolist()])
    terms = {row: set(count_terms(hit.text)[0]) for row, hit in hits.items()}
    options = _options(search, terms, inside)
    # Of turns with the same words, only the last.
    stated = sorted(
        {frozenset(held): row for row, held in terms.items()}.values(), key=[*terms].index
    )
    naming = [row for row in stated if options & terms[row]]
    choosing = [row for row in naming if len(options & terms[row]) == 1]
    deciding = [row for row in naming or stated if index.records[row].flags & DECIDES]
    chosen = (row for found in (deciding, choosing, naming) for row in found[-_EACH:])
    return [Scored(row, 0) for row in dict.fromkeys(chosen)]


def _sessions_on_subject(ranking: Ranking) -> Ints:
    """None for a question that an identifier answers, or whose words are everywhere."""
    e, search = ranking.evidence, ranking.evidence.search
    # The subject is the asked words that stand together in one turn. The rest is just wording.
    telling = search.trusts * [term.word not in DECISION_WORDS for term in search.terms]
    holding = (e.counts[:, OWN] > 0) * telling[:, None]
    weights = holding[:, holding.sum(axis=0).argmax()]
    if search.anchors.firm or search.anchors.unknown or not weights.any():
        return np.empty(0, np.int64)
    held = np.einsum("t,ts->s", weights, search.session_counts > 0)
    sessions = np.flatnonzero(held >= _ON_SUBJECT * held.max())
    return sessions if len(sessions) <= _MOST_SESSIONS else sessions[:0]


def _options(search: Search, terms: dict[int, set[str]], inside: Bools) -> set[str]:
    """The words that came up more than once in the subject's sessions, and seldom elsewhere."""
    index, options = search.view.index, set()
    # Where the subject is much of the scope, every word is special to it. A doubt marks an option.
    doubted = inside.mean() > _MUCH
    turns = (
        held for row, held in terms.items() if index.records[row].flags & HEDGES or not doubted
    )
    for term in set().union(*turns).difference(*(term.stems for term in search.terms)):
        mentions = inside[index.words.postings(term)[0]]
        if mentions.sum() > 1 and mentions.mean() >= _SPECIAL:
            options.add(term)
    return options
