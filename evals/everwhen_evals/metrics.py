"""Retrieval metrics, all made from where a question's evidence was ranked."""

import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from everwhen_evals.data.cases import Question, session_of

CUTOFFS = (1, 3, 5, 10, 20)
SESSION_DEPTH = 20
TURN_DEPTH = 100

Places = tuple[int | None, ...]


@dataclass(frozen=True, slots=True)
class Ranks:
    """The rank of each evidence item, best first. None is below the depth that is scored."""

    session: Places
    turn: Places

    def __str__(self) -> str:
        """As a report holds it: "1,4|2,-" is sessions 1 and 4, turn 2 and a turn not found."""
        levels = (self.session, self.turn)
        return "|".join(",".join(str(rank or "-") for rank in level) for level in levels)


def rank_evidence(question: Question, hits: Sequence[Collection[str]]) -> Ranks:
    """Find the evidence among hits, each given as the turns that it is credited with."""
    sessions = dict.fromkeys(session_of(turn) for hit in hits for turn in hit)
    return Ranks(
        _places(question.evidence_sessions, [[session] for session in sessions][:SESSION_DEPTH]),
        _places(question.evidence_turns, hits[:TURN_DEPTH]),
    )


def scores(places: Places) -> dict[str, float]:
    """Every metric for one question at one level, from 0 to 1."""
    found = [rank for rank in places if rank]
    within = {k: sum(rank <= k for rank in found) for k in CUTOFFS}
    return {
        **{f"hit@{k}": float(count > 0) for k, count in within.items()},
        **{f"all@{k}": float(count == len(places)) for k, count in within.items()},
        **{f"recall@{k}": count / len(places) for k, count in within.items()},
        **{f"ndcg@{k}": _ndcg(found, len(places), k, shift=1) for k in CUTOFFS},
        **{f"ndcg_lme@{k}": _ndcg(found, len(places), k, shift=0) for k in CUTOFFS},
        "mrr": 1 / found[0] if found else 0.0,
    }


def _places(evidence: Iterable[str], hits: Sequence[Collection[str]]) -> Places:
    ranks = (next((i for i, hit in enumerate(hits, 1) if item in hit), None) for item in evidence)
    return tuple(sorted(ranks, key=lambda rank: rank or math.inf))


def _ndcg(found: Sequence[int], evidence: int, k: int, shift: int) -> float:
    """The discount is log2(rank + shift). LongMemEval's script has no shift, so 1 and 2 tie."""

    def gain(ranks: Iterable[int]) -> float:
        return sum(1 / math.log2(max(rank + shift, 2)) for rank in ranks if rank <= k)

    # One observation can cite several turns. They queue up, or the score could pass 1.
    queued: list[int] = []
    for rank in found:
        queued.append(max(rank, queued[-1] + 1) if queued else rank)
    return gain(queued) / gain(range(1, evidence + 1))
