"""Score the facts that the rules yield, against model-labelled samples of LongMemEval dev.

The labels hold digests and offsets, never text.
"""

import hashlib
import json
import tempfile
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from everwhen import Fact, InvalidArgumentError, Memory
from everwhen_evals.data.cases import Case
from everwhen_evals.report import percent
from everwhen_evals.terminal import progress

LABELS = Path(__file__).with_name("rules_labels.json")

_BUILT_IN = ("lives_in", "works_at", "works_as", "name", "likes", "dislikes", "allergic_to")
# One message is in many histories under many dates, so all are given the same one.
_SAID_AT = datetime(2023, 5, 20, tzinfo=UTC)
_BATCH = 500


def measure(cases: Iterable[Case]) -> dict[str, Any]:
    """The precision and recall of the rules alone."""
    return score(dev_messages(progress(cases, "Reading")), json.loads(LABELS.read_text("utf-8")))


def digest(text: str) -> str:
    """How the labels name a message or a fact."""
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]


def dev_messages(cases: Iterable[Case]) -> dict[str, str]:
    """Each distinct user message of the dev histories, by its digest."""
    return {
        digest(turn.text): turn.text
        for case in cases
        if case.questions[0].split == "dev"
        for session in case.sessions
        for turn in session.turns
        if turn.role == "user"
    }


def score(messages: Mapping[str, str], labels: Mapping[str, Any]) -> dict[str, Any]:
    """Extract from the sampled messages with today's rules, and compare with the labels."""
    statements = labels["statements"]
    labelled = {row[0] for row in (*statements, *labels["facts"])}
    if missing := labelled - messages.keys():
        raise InvalidArgumentError(
            f"{len(missing)} of the {len(labelled)} labelled messages are not in this data. "
            "Pass the whole of LongMemEval-S as --data."
        )
    sample = draw(messages, labels["draw"])
    facts = extract({name: messages[name] for name in (*sample, *(row[0] for row in statements))})
    verdicts = {(name, fact): right for name, fact, right in labels["facts"]}
    judged = [verdicts.get((name, fact_digest(fact))) for name in sample for fact in facts[name]]
    found = [
        any(_tells(fact, kind, messages[name][start:end]) for fact in facts[name])
        for name, kind, start, end in statements
    ]
    kinds = Counter(row[1] for row in statements)
    hits = Counter(row[1] for row, hit in zip(statements, found, strict=True) if hit)
    return {
        "labels": "model-labelled",
        "precision": {
            **_precision(judged),
            "messages": len(sample),
            "facts_by_kind": dict(
                sorted(Counter(_kind(fact) for name in sample for fact in facts[name]).items())
            ),
        },
        "recall": {
            "statements": len(found),
            "found": sum(found),
            "percent": percent(sum(found), len(found)),
            "by_kind": {
                kind: {"statements": kinds[kind], "found": hits[kind]} for kind in sorted(kinds)
            },
        },
    }


def draw(messages: Mapping[str, str], plan: Mapping[str, Any]) -> list[str]:
    """The messages whose facts were labelled, in seeded order.

    The third on which the rules were written is left out, as are those that were read in full for
    an earlier draw. Those whose facts alone were read come last.
    """
    pool = [
        name
        for name, text in messages.items()
        if int(name, 16) % 3 and not _is_in(text, plan["left_out"])
    ]
    pool.sort(
        key=lambda name: (
            _is_in(messages[name], plan["last"]),
            digest(f"{plan['seed']}:{messages[name]}"),
        )
    )
    return pool[: plan["messages"]]


def extract(messages: Mapping[str, str]) -> dict[str, list[Fact]]:
    """The facts of each message. Each has a speaker of its own, so none supersedes another's."""
    said = [
        {"role": "user", "name": f"speaker-{name}", "content": text}
        for name, text in messages.items()
    ]
    with (
        tempfile.TemporaryDirectory() as folder,
        Memory(folder, embedder=None, extract="rules") as memory,
    ):
        for start in progress(range(0, len(said), _BATCH), "Extracting"):
            memory.add_messages(said[start : start + _BATCH], at=_SAID_AT)
        return {name: memory.history(f"speaker-{name}") for name in messages}


def fact_digest(fact: Fact) -> str:
    """How the labels name a fact of a message."""
    return digest(f"{fact.predicate}={fact.value}")


def _is_in(text: str, draws: Mapping[str, str]) -> bool:
    """Whether one of the draws, each a seed and the last digest that it reached, held the text."""
    return any(digest(f"{seed}:{text}") <= last for seed, last in draws.items())


def _kind(fact: Fact) -> str:
    return fact.predicate if fact.predicate in _BUILT_IN else "attribute"


def _tells(fact: Fact, kind: str, key_words: str) -> bool:
    return _kind(fact) == kind and key_words in fact.value


def _precision(verdicts: Sequence[bool | None]) -> dict[str, Any]:
    right = verdicts.count(True)
    return {
        "facts": len(verdicts),
        "right": right,
        "unlabelled": verdicts.count(None),
        "percent": percent(right, len(verdicts)),
    }
