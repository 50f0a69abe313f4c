"""The tables of a comparison, for the terminal and the page."""

from collections.abc import Iterator, Mapping
from typing import Any

from everwhen_evals.summary import HEADLINES
from everwhen_evals.terminal import Table

Block = Mapping[str, Any]

_FIELDS = (*HEADLINES, "context.coverage", "context.tokens")
_HEADS = [field.replace("session.", "").replace(".", " ") for field in _FIELDS]
_PERCENTILES = ("p50_ms", "p95_ms", "p99_ms")


def widest_split(results: Block) -> str:
    """The split that holds every question asked."""
    return str(list(next(iter(results["systems"].values())))[-1])


def headlines(results: Block, timings: Block) -> Iterator[Table]:
    """Differences, speed, accuracy, and answers if there are any."""
    if pairs := results["pairs"]:
        split = widest_split(results)
        yield Table(
            f"Differences in points ({split})",
            ["pair", "metric", "difference", "95% interval", "p"],
            [
                [_spaced(pair), name.replace(".", " "), *_gap(gap)]
                for pair, splits in pairs.items()
                for name, gap in splits[split].items()
            ],
        )
    yield Table(
        "Speed: a search for ten hits, and indexing a history with the encoder's output cached",
        ["system", "p50 ms", "p95 ms", "p99 ms", "index s"],
        [
            [label, *(block["search"][p] for p in _PERCENTILES), block["index_seconds_a_history"]]
            for label, block in timings["systems"].items()
        ],
        decimals=2,
    )
    systems = results["systems"]
    yield Table(
        "Accuracy in percent, at session level unless named",
        ["split", "system", "n", *_HEADS],
        [
            [split, label, *_figures(splits[split])]
            for split in next(iter(systems.values()))
            for label, splits in systems.items()
        ],
    )
    if "qa" in results:
        yield from _answers(results["qa"], timings)


def slices(results: Block) -> Iterator[Table]:
    """Accuracy by question type."""
    split, systems = widest_split(results), results["systems"]
    yield Table(
        f"By question type ({split})",
        ["type", "system", "n", *_HEADS],
        [
            [kind, label, *_figures(splits[split]["types"][kind])]
            for kind in next(iter(systems.values()))[split]["types"]
            for label, splits in systems.items()
        ],
    )


def _answers(qa: Block, timings: Block) -> Iterator[Table]:
    systems = qa["systems"]
    yield Table(
        "Answers judged right, percent",
        ["type", *systems],
        [
            *(
                [kind, *(block["types"][kind]["accuracy"] for block in systems.values())]
                for kind in next(iter(systems.values()))["types"]
            ),
            ["abstention", *(block["abstention"]["accuracy"] for block in systems.values())],
            ["all", *(block["accuracy"] for block in systems.values())],
        ],
    )
    counts = ("questions", "unclear_verdicts", "prompt_tokens", "completion_tokens")
    yield Table(
        "The cost of an answer",
        ["system", *(name.replace("_", " ") for name in (*counts, *_PERCENTILES))],
        [
            [
                label,
                *(block[name] for name in counts),
                *timings["systems"][label]["answer"].values(),
            ]
            for label, block in systems.items()
        ],
    )
    if qa["pairs"]:
        yield Table(
            "Differences in answers, points",
            ["pair", "difference", "95% interval", "p"],
            [[_spaced(pair), *_gap(gap)] for pair, gap in qa["pairs"].items()],
        )


def _figures(block: Block) -> list[object]:
    fields = (field.split(".") for field in _FIELDS)
    return [block["questions"], *(block.get(level, {}).get(name) for level, name in fields)]


def _gap(gap: Block) -> list[object]:
    return [gap["difference"], f"{gap['low']:+.1f} to {gap['high']:+.1f}", f"{gap['p']:.4f}"]


def _spaced(pair: str) -> str:
    return pair.replace("_vs_", " vs ")
