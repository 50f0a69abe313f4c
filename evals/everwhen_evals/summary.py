"""Average the metrics by split and question type, for a report and for the terminal."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from statistics import fmean
from typing import Any, TypeVar

from everwhen import InvalidArgumentError
from everwhen_evals.data.cases import Question
from everwhen_evals.metrics import CUTOFFS, Ranks, scores
from everwhen_evals.terminal import Table

_T = TypeVar("_T")
Ranked = tuple[Question, Ranks]

LEVELS = ("session", "turn")
SPLITS = ("dev", "test", "all")
HEADLINES = (
    "session.hit@1",
    "session.hit@5",
    "session.all@5",
    "turn.recall@10",
    "session.mrr",
    "session.ndcg@10",
)
SAMPLE_WARNING = "This is a small, model-written sample. It is no benchmark: quote no figure of it."


def by_split(items: Sequence[_T], question: Callable[[_T], Question]) -> dict[str, list[_T]]:
    """Group items by split. "all" is there only when both halves are."""
    groups = {
        split: members
        for split in SPLITS
        if (members := [item for item in items if question(item).split == split])
    }
    return groups | {"all": list(items)} if len(groups) > 1 else groups


def by_type(items: Sequence[_T], question: Callable[[_T], Question]) -> dict[str, list[_T]]:
    """Group items by question type, in alphabetical order."""
    kinds = sorted({question(item).type for item in items})
    return {kind: [item for item in items if question(item).type == kind] for kind in kinds}


def averages(ranks: Sequence[Ranks], only: Collection[str] | None = None) -> dict[str, Any]:
    """Each metric in percent, over the questions that have evidence at its level.

    `only` names the metrics to keep, such as "session.hit@1".
    """
    block: dict[str, Any] = {"questions": len(ranks)}
    for level in LEVELS:
        rows = [scores(places) for one in ranks if (places := getattr(one, level))]
        if rows:
            names = [name for name in rows[0] if only is None or f"{level}.{name}" in only]
            block[level] = {name: _mean([row[name] for row in rows]) for name in names}
            if len(rows) < len(ranks):
                block[f"{level}_questions"] = len(rows)
    return block


def _mean(shares: Sequence[float]) -> float:
    # Three places, so that rounding again for a page seldom moves a digit.
    return round(100 * fmean(shares), 3)


def summarise(ranked: Sequence[Ranked]) -> dict[str, Any]:
    """A `results` block: each split with its question types, then each question's ranks."""
    require_questions(len(ranked))
    results: dict[str, Any] = {}
    for split, members in by_split(ranked, lambda pair: pair[0]).items():
        types = by_type(members, lambda pair: pair[0])
        results[split] = averages([ranks for _, ranks in members]) | {
            "types": {kind: averages([r for _, r in pairs]) for kind, pairs in types.items()}
        }
    return results | {"ranks": {question.id: str(ranks) for question, ranks in ranked}}


def require_questions(count: int) -> None:
    """An average of nothing is no result."""
    if not count:
        raise InvalidArgumentError(
            "There is no question with evidence to score. Check --split, and the data's labels."
        )


def tables(title: str, results: Mapping[str, Any]) -> Iterator[Table]:
    """Every metric of `summarise`: a table for each level and family, a row for each slice."""
    slices = [
        (name, block)
        for split in SPLITS
        if split in results
        for name, block in [
            (split, results[split]),
            *((f"  {kind}", block) for kind, block in results[split]["types"].items()),
        ]
    ]
    for level in reversed(LEVELS):
        for families in (("ndcg", "ndcg_lme"), ("hit", "all", "recall")):
            names = [f"{family}@{k}" for family in families for k in CUTOFFS]
            heads = [name if name.endswith("@1") else name[name.index("@") :] for name in names]
            extra = ["mrr"] if "ndcg" in families else []
            rows = [
                [
                    name,
                    block.get(f"{level}_questions", block["questions"]),
                    *(block[level][metric] for metric in names + extra),
                ]
                for name, block in slices
                if level in block
            ]
            if rows:
                yield Table(f"{title}: {level} level, percent", ["", "n", *heads, *extra], rows)
