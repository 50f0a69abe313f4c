"""Turn the outcomes of several systems into a report's `results` and `timings`."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean
from typing import Any

from everwhen_evals import contexts, metrics, summary
from everwhen_evals.compare import paired
from everwhen_evals.qa.examiner import Graded
from everwhen_evals.report import latency, percent
from everwhen_evals.runner import Asked, Outcome, Run

TOKEN_STEPS = (125, 250, 500, 1000, 2000, 4000)


def is_miss(outcome: Outcome) -> bool:
    """Whether the first session is not evidence."""
    return outcome.ranks.session[0] != 1


@dataclass(frozen=True)
class Comparison:
    """A run, a label for each of its systems, and their graded answers if there are any."""

    labels: Sequence[str]
    run: Run
    graded: Mapping[str, Sequence[Graded]]

    @property
    def scored(self) -> list[Asked]:
        """The questions that have evidence."""
        return [one for one in self.run.asked if one.question.evidence_sessions]

    def results(self, seed: int) -> dict[str, Any]:
        """Each system by slice, each pair, the misses, and every question's ranks."""
        summary.require_questions(len(self.scored))
        splits = summary.by_split(self.scored, lambda one: one.question)
        columns = list(enumerate(self.labels))
        results = {
            "systems": {
                label: {split: _split(members, column) for split, members in splits.items()}
                for column, label in columns
            },
            "pairs": {
                f"{first}_vs_{second}": {
                    split: _pair(members, a, b, seed) for split, members in splits.items()
                }
                for (a, first), (b, second) in combinations(columns, 2)
            },
            "misses": {
                label: [one.question.id for one in self.scored if is_miss(one.outcomes[column])]
                for column, label in columns
            },
            "ranks": {
                one.question.id: " ".join(str(outcome.ranks) for outcome in one.outcomes)
                for one in self.scored
            },
        }
        return results | {"qa": self._qa(seed)} if self.graded else results

    def timings(self) -> dict[str, Any]:
        """For each system: indexing, and searches overall, by split and by question type."""
        asked = self.run.asked
        groups = {"splits": summary.by_split, "types": summary.by_type}
        systems = {}
        for column, label in enumerate(self.labels):
            seconds = round(fmean(row[column] for row in self.run.index_seconds), 3)
            block = {"index_seconds_a_history": seconds, "search": _searches(asked, column)}
            for name, group in groups.items():
                slices = group(asked, lambda one: one.question)
                block[name] = {key: _searches(some, column) for key, some in slices.items()}
            if self.graded:
                block["answer"] = latency([one.answer.seconds for one in self.graded[label]])
            systems[label] = block
        return {"systems": systems}

    def _qa(self, seed: int) -> dict[str, Any]:
        right = {
            label: [float(bool(one.verdict)) for one in graded]
            for label, graded in self.graded.items()
        }
        return {
            "systems": {label: _answers(graded) for label, graded in self.graded.items()},
            "pairs": {
                f"{first}_vs_{second}": paired.difference(right[first], right[second], seed)
                for first, second in combinations(self.labels, 2)
            },
        }


def _split(asked: Sequence[Asked], column: int) -> dict[str, Any]:
    def block(some: Sequence[Asked], only: Sequence[str] | None) -> dict[str, Any]:
        outcomes = [one.outcomes[column] for one in some]
        context = {
            "tokens": _mean(contexts.tokens(outcome.context) for outcome in outcomes),
            "coverage": _share([outcome.covered for outcome in outcomes if outcome.ranks.turn]),
        }
        return summary.averages([outcome.ranks for outcome in outcomes], only) | {
            "context": context
        }

    needs = [o.tokens_to_evidence for one in asked if (o := one.outcomes[column]).ranks.turn]
    types = summary.by_type(asked, lambda one: one.question)
    return block(asked, None) | {
        "evidence_within_tokens": {
            str(step): _share([need is not None and need <= step for need in needs])
            for step in TOKEN_STEPS
        },
        "types": {kind: block(some, summary.HEADLINES) for kind, some in types.items()},
    }


def _pair(asked: Sequence[Asked], a: int, b: int, seed: int) -> dict[str, Any]:
    first, second = _headline_scores(asked, a), _headline_scores(asked, b)
    return {name: paired.difference(first[name], second[name], seed) for name in first}


def _headline_scores(asked: Sequence[Asked], column: int) -> dict[str, list[float]]:
    found = defaultdict(list)
    for outcome in (one.outcomes[column] for one in asked):
        for level, _, name in (headline.partition(".") for headline in summary.HEADLINES):
            if places := getattr(outcome.ranks, level):
                found[f"{level}.{name}"].append(metrics.scores(places)[name])
        if outcome.ranks.turn:
            found["context.coverage"].append(float(outcome.covered))
    return found


def _answers(graded: Sequence[Graded]) -> dict[str, Any]:
    def accuracy(some: Sequence[Graded]) -> dict[str, Any]:
        return {"questions": len(some), "accuracy": _share([bool(one.verdict) for one in some])}

    splits = summary.by_split(graded, lambda one: one.question)
    types = summary.by_type(graded, lambda one: one.question)
    return accuracy(graded) | {
        "abstention": accuracy([one for one in graded if one.question.abstain]),
        "splits": {name: accuracy(some) for name, some in splits.items()},
        "types": {name: accuracy(some) for name, some in types.items()},
        "unclear_verdicts": sum(one.verdict is None for one in graded),
        "prompt_tokens": _mean(one.answer.prompt_tokens for one in graded),
        "completion_tokens": _mean(one.answer.completion_tokens for one in graded),
        "wrong": [one.question.id for one in graded if not one.verdict],
    }


def _searches(asked: Sequence[Asked], column: int) -> dict[str, float]:
    return latency([one.outcomes[column].seconds for one in asked])


def _share(flags: Sequence[bool]) -> float | None:
    return percent(sum(flags), len(flags))


def _mean(counts: Iterable[int | None]) -> float | None:
    known = [count for count in counts if count is not None]
    return round(fmean(known), 1) if known else None
