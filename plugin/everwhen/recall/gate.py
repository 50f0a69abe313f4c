"""Decide whether the memory holds anything that bears on a question."""

from everwhen.recall.evidence import OWN
from everwhen.recall.ranking import Ranking


def confidence(ranking: Ranking) -> float:
    """Above zero if the best candidates are worth showing."""
    e = ranking.evidence
    if not ranking.scored:
        return -9.0
    search = e.search
    if search.anchors.firm or any(reach.asked for reach in search.reached.values()):
        return 9.0
    if search.anchors.unknown and not search.anchors.known:
        return -9.0
    coverage = float(e.coverage[OWN].max())
    if ranking.profile == "words":
        return 10 * (coverage - 0.25)
    return 10 * max(coverage - 0.5, float(e.cosine[OWN].max()) - 0.3)
