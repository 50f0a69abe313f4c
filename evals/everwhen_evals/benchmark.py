"""Score everwhen on cases: what the `longmemeval` and `locomo` commands share."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from everwhen_evals import runner, summary
from everwhen_evals.data.cases import Case
from everwhen_evals.report import latency
from everwhen_evals.terminal import Table


@dataclass(frozen=True)
class Scored:
    """The parts of a report."""

    results: dict[str, Any]
    timings: dict[str, Any]
    questions: int
    model: str | None

    def shown(self, title: str) -> Iterator[Table | str]:
        """The tables, then the headline of each split."""
        yield from summary.tables(title, self.results)
        for split in summary.SPLITS:
            if block := self.results.get(split):
                figures = [
                    f"{level} {name} {block[level][name]:.1f}"
                    for level, name in (key.split(".") for key in summary.HEADLINES[:4])
                    if level in block
                ]
                yield f"{title}, {split} ({block['questions']} questions): {', '.join(figures)}"


def score_everwhen(cases: Iterable[Case], *, words_only: bool, jobs: int) -> Scored:
    """Run the default configuration, or the one with no encoder."""
    done = runner.run(["everwhen-words" if words_only else "everwhen"], cases, jobs=jobs)
    results = summary.summarise([(one.question, one.outcomes[0].ranks) for one in done.asked])
    timings = {
        "index_seconds_a_history": round(fmean(row[0] for row in done.index_seconds), 3),
        "search": latency([one.outcomes[0].seconds for one in done.asked]),
    }
    return Scored(results, timings, len(done.asked), done.model)
