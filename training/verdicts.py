"""Fit the judge's odds and bars on the pairs that it is really given in held-out lives."""

from collections.abc import Iterator
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from everwhen import Memory
from everwhen.knowledge.judge import nearness
from everwhen.knowledge.memo import JUDGED
from everwhen.knowledge.verdicts import ending_bar, judged, measures_of
from everwhen.process.threads import in_parallel
from everwhen.reading.model.odds import Measures, chance
from everwhen_evals.assistant.life import Life
from everwhen_evals.assistant.lives import end_of, tell
from everwhen_evals.assistant.truth import Truth
from everwhen_evals.entries import Entry
from training.bars import lowest_bar
from training.lives import held_out_lives
from training.odds import fit_odds
from training.shipped import write_bars, write_odds

# A mark must be deserved. Showing two sentences together only costs room.
_TO_END = {"ends a fact": 0.89, "ends a quotation": 0.94, "moves a plan": 0.85}
_TO_SHOW = 0.72
_JUDGED = 0.97  # Of the endings that the judge would see.


class _Pair(NamedTuple):
    """Its measures `before` and `after` the judge. The earlier one may have ended already."""

    before: Measures
    after: Measures
    bar: str
    has_ended: bool
    had_ended: bool


def fit_verdicts() -> None:
    """The reader's bars must be in place, since they choose the pairs."""
    write_bars({"worth judging": 0})
    every = [one for life in held_out_lives() for one in _pairs(life)]
    fresh = [one for one in every if not one.had_ended]
    write_odds("worth judging", fit_odds([(one.before, one.has_ended) for one in fresh]))
    write_odds("ending", fit_odds([(one.after, one.has_ended) for one in fresh]))
    seen = [one for one in fresh if one.has_ended and one.after["judge"] > 0]
    least = float(np.quantile([chance("worth judging", one.before) for one in seen], 1 - _JUDGED))
    worth = [one for one in every if chance("worth judging", one.before) >= least]
    print(f"{len(worth)} of {len(every)} pairs are worth judging")
    guesses = [(one, (chance("ending", one.after), one.has_ended)) for one in worth]
    bars = {"worth judging": round(least, 3)}
    bars["bears on"] = lowest_bar("bears on", [guess for _, guess in guesses], _TO_SHOW, 0.1)
    for name, precision in _TO_END.items():
        bars[name] = lowest_bar(name, [g for one, g in guesses if one.bar == name], precision, 0.1)
    write_bars(bars)


def _pairs(life: Life) -> Iterator[_Pair]:
    with TemporaryDirectory() as folder, Memory(folder, embedder=None) as memory:
        turns = tell(memory, life)
        truth = Truth(life, turns, end_of(life))
        with memory._store._projections.open(memory.scope) as known:
            assert known is not None
            links, table = known.account().memo.links, known.table
            _, sources, _, targets = (one.tolist() for one in links.where(links.stage == JUDGED))
            pairs = []
            for news, one in zip(sources, targets, strict=True):
                near = float(nearness(table, news, np.array([one]))[0])
                pairs.append((table[one], table[news], measures_of(table[one], table[news], near)))
    every = in_parallel(lambda pair: judged(*pair), pairs)
    for (earlier, later, before), after in zip(pairs, every, strict=True):
        words = earlier.value if earlier.kind == "fact" else earlier.clause
        told, turn = truth.labels_in(Entry("turn", earlier.event, "", words)), turns[later.event]
        ended = (any(truth.ended_by(one, by) for one in told) for by in (turn, turn - 1))
        yield _Pair(before, after, ending_bar(earlier, later), *ended)
