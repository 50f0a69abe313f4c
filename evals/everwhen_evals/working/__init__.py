"""`everwhen eval working`: what an agent needs from its earlier work."""

import json
from collections.abc import Iterator
from pathlib import Path

from everwhen import LocalEmbedder
from everwhen_evals import contexts, options
from everwhen_evals.encoder import scratch_memory
from everwhen_evals.entries import entries
from everwhen_evals.report import Report, shares
from everwhen_evals.terminal import Table, note

__all__ = ["command"]

_NOW = "2026-01-20T10:00Z"


def command(
    split: options.SplitOption = options.Split.all,
    show_misses: options.ShowMisses = False,
    out: options.Out = None,
    as_json: options.AsJson = False,
) -> None:
    """Score contexts for model-written questions on fixes, tool results, settings and tables."""
    report = Report("working", {"split": split}, out=out, as_json=as_json)
    outcomes = {
        half: list(_ask(half, show_misses and half == "dev")) for half in options.halves(split)
    }
    results = {half: shares(found) for half, found in outcomes.items()}
    rows = [
        [kind, *(one[kind] for one in results.values())] for kind in next(iter(results.values()))
    ]
    report.finish(
        results,
        questions=sum(map(len, outcomes.values())),
        model=LocalEmbedder.name,
        show=[Table("Holds the answer and no stale one, percent", ["", *results], rows)],
    )


def _ask(split: str, show_misses: bool) -> Iterator[tuple[str, bool]]:
    """A stale value may be shown only if it is marked so, or in the entry that replaces it."""
    written = json.loads((Path(__file__).with_name("data") / f"{split}.json").read_text("utf-8"))
    with scratch_memory() as memory:
        for number, session in enumerate(written["sessions"]):
            memory.add_messages(session["messages"], session=f"s{number}", at=session["at"])
        for document in written["documents"]:
            memory.add_document(document["text"], source=document["source"])
        memory.flush()
        for question in written["questions"]:
            text, must = memory.context(question["text"], now=_NOW).text, question["must"]
            misleads = any(
                contexts.has_any(entry, question.get("stale", ())) and not _has_all(entry, must)
                for entry in (one.plain for one in entries(text))
            )
            holds = _has_all(text, must) and not misleads
            if show_misses and not holds:
                note(f"{question}\n{text}\n")
            yield question["kind"], holds


def _has_all(text: str, strings: list[str]) -> bool:
    return all(contexts.has_any(text, [one]) for one in strings)
