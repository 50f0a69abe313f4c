"""`everwhen eval multilingual`: find the one right conversation in four languages."""

from tempfile import TemporaryDirectory
from typing import Annotated, Any

import typer

from everwhen import Embedder, Memory
from everwhen_evals.data.cases import Case, remember
from everwhen_evals.encoder import cached_embedder
from everwhen_evals.multilingual.generate import LANGUAGES, generate
from everwhen_evals.options import AsJson, Out, Seed
from everwhen_evals.report import Report
from everwhen_evals.terminal import Table, note

__all__ = ["command"]

_GROUPS = (*(language.name for language in LANGUAGES), "all")


def command(
    seed: Seed = 2026,
    show_misses: Annotated[
        bool, typer.Option("--show-misses", help="Print each missed query with its first hit.")
    ] = False,
    out: Out = None,
    as_json: AsJson = False,
) -> None:
    """Score hit@1 by language, with the default encoder and without. Develop on seeds 1 to 9."""
    report = Report("multilingual", {"seed": seed}, out=out, as_json=as_json)
    case, embedder = generate(seed), cached_embedder()
    # Without its model a Memory goes on with words alone, which would be another result.
    embedder.fetch()
    results = {
        "default encoder": measure(case, embedder, show_misses),
        "words alone": measure(case, None, show_misses),
    }
    rows = [[name, *result["hit@1"].values()] for name, result in results.items()]
    misses = [
        f"Misses, {name}: {', '.join(result['misses']) or 'none'}"
        for name, result in results.items()
    ]
    report.finish(
        results,
        questions=len(case.questions),
        model=embedder.name,
        show=[Table("hit@1", ["memory", *_GROUPS], rows, 2), *misses],
    )


def measure(case: Case, embedder: Embedder | None, show_misses: bool = False) -> dict[str, Any]:
    """The share of questions whose first hit is in the right conversation, and the others' ids."""
    misses = []
    with (
        TemporaryDirectory(prefix="everwhen-", ignore_cleanup_errors=True) as folder,
        Memory(folder, embedder=embedder) as memory,
    ):
        remember(memory, case.sessions)
        memory.flush()
        for question in case.questions:
            hits = memory.recall(question.text, k=1, now=question.now)
            if not hits or hits[0].session not in question.evidence_sessions:
                misses.append(question.id)
                if show_misses:
                    note(
                        f"{question.id}: {question.text}\n{hits[0].text if hits else '(no hit)'}\n"
                    )
    shares = {}
    for group in _GROUPS:
        right = [q.id not in misses for q in case.questions if group in ("all", q.type)]
        shares[group] = round(sum(right) / len(right), 3)
    return {"hit@1": shares, "misses": misses}
