"""The source of the latest word on what was asked, which may share no word with the question."""

from collections.abc import Iterator

import numpy as np

from everwhen.context.candidates import SENTENCES, Candidate
from everwhen.context.sources.companions import companions, told, without_mix_ups
from everwhen.context.sources.decisions import last_words
from everwhen.context.sources.matches import SOME_MEANING
from everwhen.knowledge.status import OUTDATED
from everwhen.knowledge.table import PLAN, REQUEST
from everwhen.log.event_log import EventLog
from everwhen.recall.rank.evidence import OWN
from everwhen.recall.rank.ranking import Ranking, Scored

_NEWS = 2


def latest_words(log: EventLog, ranking: Ranking, best: Scored) -> list[Candidate]:
    """What settled the subject, and the newest news on the topic of the best match."""
    search = ranking.evidence.search
    settling = [] if search.is_answered else without_mix_ups(search, last_words(log, ranking))
    settled = [
        Candidate([one, *(Scored(row, one.score) for row in companions(search, one.row))])
        for one in (one.lifted("decision", best.score) for one in settling)
    ]
    news = list(_news_on(ranking, best.row))
    clear = without_mix_ups(search, [one.rows[0] for one in news])
    return [*settled, *(one for one in news if one.rows[0] in clear)]


def _news_on(ranking: Ranking, row: int) -> Iterator[Candidate]:
    """Only a person's home and work are so much one matter that any news of them bears on it."""
    search = ranking.evidence.search
    view, keys = search.view, search.view.account.keys
    asked = [n for n in view.statements_at(row) if view.account[n].topic in ("home", "work")]
    if not asked or search.anchors.firm or search.question.periods or view.looks_back:
        return
    is_news = (keys.topic == keys.topic[asked[0]]) & (keys.speaker == keys.speaker[asked[0]])
    is_news &= (keys.is_news > 0) & (keys.said > keys.said[asked[0]]) & (view.status != OUTDATED)
    is_news &= view.visible[view.messages] & ~np.isin(keys.kind, [PLAN, REQUEST])
    found = np.flatnonzero(is_news)
    for number in found[np.argsort(-keys.said[found], kind="stable")][:_NEWS].tolist():
        yield told(view, number)
    if not len(found):
        yield from _unread_news(ranking, int(view.messages[asked[0]]))


def _unread_news(ranking: Ranking, since: int) -> list[Candidate]:
    """The same speaker's later message that is likest the request, of those with no statement."""
    e = ranking.evidence
    view, index = e.search.view, e.index
    if e.search.meaning is None:
        return []
    speakers = index.labels["speaker"].values
    is_later = e.is_a("role", "user") & (index.at.values[e.rows] > index.at.values[since])
    is_later &= (speakers[e.rows] == speakers[since]) & ~np.isin(e.rows, view.messages)
    cosines = e.cosine[OWN] * is_later
    if cosines.max(initial=0) < SOME_MEANING:
        return []
    return [Candidate([Scored(int(e.rows[cosines.argmax()]), 0)], size=SENTENCES)]
