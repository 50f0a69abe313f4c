"""The source of the latest word on what was asked, which may share no word with the question."""

import numpy as np

from everwhen.context.candidates import Candidate
from everwhen.context.sources.companions import companions, told, without_mix_ups
from everwhen.context.sources.decisions import last_words
from everwhen.knowledge.status import OUTDATED
from everwhen.knowledge.table import PLAN, REQUEST
from everwhen.log.event_log import EventLog
from everwhen.recall.query.search import Search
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
    news = [told(search.view, number) for number in _news_on(search, best.row)]
    clear = without_mix_ups(search, [one.rows[0] for one in news])
    return [*settled, *(one for one in news if one.rows[0] in clear)]


def _news_on(search: Search, row: int) -> list[int]:
    """Only a person's home and work are so much one matter that any news of them bears on it."""
    view, keys = search.view, search.view.account.keys
    numbers = view.statements_at(row)
    asked = [n for n in numbers if view.account[n].topic in ("home", "work")]
    if not asked or search.anchors.firm or search.question.periods or view.looks_back:
        return []
    is_news = (keys.topic == keys.topic[asked[0]]) & (keys.speaker == keys.speaker[asked[0]])
    is_news &= (keys.is_news > 0) & (keys.said > keys.said[asked[0]]) & (view.status != OUTDATED)
    is_news &= view.visible[view.messages] & ~np.isin(keys.kind, [PLAN, REQUEST])
    found = np.flatnonzero(is_news)
    return list(found[np.argsort(-keys.said[found], kind="stable")][:_NEWS].tolist())
