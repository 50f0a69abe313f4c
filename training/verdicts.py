"""Set the judge's bars on the pairs that it is really given in the dev lives."""

from collections.abc import Iterator
from tempfile import TemporaryDirectory

from everwhen import Memory
from everwhen.knowledge.judge import chance_of_ending, ending_bar
from everwhen.knowledge.memo import JUDGED
from everwhen_evals.assistant.life import Life
from everwhen_evals.assistant.lives import end_of, read_lives, tell
from everwhen_evals.assistant.truth import Truth
from everwhen_evals.entries import Entry
from training.bars import lowest_bar

ENDING_BARS = ("replaces", "replaces on its topic")

# A mark must be deserved. Showing two sentences together only costs room.
_TO_END, _TO_SHOW = 0.88, 0.6


def set_verdict_bars() -> dict[str, float]:
    """The reader's bars must be in place, since they choose the pairs."""
    judged = [one for life in read_lives("dev") for one in _judged(life)]
    found = {"bears on": lowest_bar("bears on", [guess for _, guess in judged], _TO_SHOW, 0.1)}
    for name in ENDING_BARS:
        found[name] = lowest_bar(
            name, [guess for bar, guess in judged if bar == name], _TO_END, 0.5
        )
    return found


def _judged(life: Life) -> Iterator[tuple[str, tuple[float, bool]]]:
    """Each pair's bar, the judge's chance of an ending, and whether the earlier one had ended."""
    with TemporaryDirectory() as folder, Memory(folder, embedder=None) as memory:
        turns = tell(memory, life)
        truth = Truth(life, turns, end_of(life))
        with memory._store._projections.open(memory.scope) as known:
            assert known is not None
            links = known.account().memo.links
            _, sources, _, targets = links.where(links.stage == JUDGED)
            for source, target in zip(sources.tolist(), targets.tolist(), strict=True):
                later, earlier = known.table[source], known.table[target]
                words = earlier.value if earlier.kind == "fact" else earlier.clause
                told = truth.labels_in(Entry("turn", earlier.event, "", words))
                has_ended = any(truth.ended_by(one, turns[later.event]) for one in told)
                yield ending_bar(earlier, later), (chance_of_ending(earlier, later), has_ended)
