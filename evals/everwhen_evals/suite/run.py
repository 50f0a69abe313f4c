"""Run a workload through a Memory, and score any system's contexts."""

import itertools
from collections.abc import Sequence
from statistics import fmean
from typing import Any

from everwhen import Embedder, Memory
from everwhen_evals.contexts import tokens
from everwhen_evals.suite.baselines import DEPTHS, rankings
from everwhen_evals.suite.workload import LANES, NOW, Document, Message, Query, Statement, Workload
from everwhen_evals.terminal import progress


def contexts(memory: Memory, workload: Workload) -> list[str]:
    """Tell `memory` every record, then ask for each query's context."""
    for _, batch in itertools.groupby(workload.records, key=lambda r: getattr(r, "session", None)):
        messages = []
        for record in batch:
            match record:
                case Statement(subject, predicate, value, at, single):
                    state = memory.set_fact if single else memory.add_fact
                    state(subject, predicate, value, valid_from=at)
                case Document(source, text, at):
                    memory.add_document(text, source=source, at=at)
                case Message(session, role, text, at, speaker):
                    named = {"name": speaker} if speaker else {}
                    messages.append({"role": role, "content": text, "at": at, **named})
        if messages:
            memory.add_messages(messages, session=session)
    memory.flush()
    return [
        memory.context(query.text, now=NOW, as_of=query.as_of).text
        for query in progress(workload.queries, "Queries")
    ]


def is_right(query: Query, context: str) -> bool:
    """Whether a context holds every expected term and no forbidden one."""
    return not query.missing(context) and not query.leaked(context)


def score(queries: Sequence[Query], texts: Sequence[str]) -> dict[str, Any]:
    """The figures for each lane and for all. `found` ignores the forbidden terms."""
    rows = [
        (query.lane, is_right(query, text), not query.missing(text), tokens(text))
        for query, text in zip(queries, texts, strict=True)
    ]
    figures = {}
    for lane in (*LANES, "all"):
        _, right, found, sizes = zip(*(row for row in rows if lane in ("all", row[0])), strict=True)
        figures[lane] = {
            "queries": len(right),
            "score": round(fmean(right), 3),
            "found": round(fmean(found), 3),
            "mean_tokens": round(fmean(sizes), 1),
        }
    return figures


def score_baselines(workload: Workload, embedder: Embedder) -> dict[str, Any]:
    """Each baseline at the number of records, `k`, that gives it its best score."""
    results = {}
    for name, ranked in rankings(workload, embedder).items():
        by_depth = {
            k: score(workload.queries, ["\n".join(lines[:k]) for lines in ranked]) for k in DEPTHS
        }
        scores = {k: figures["all"]["score"] for k, figures in by_depth.items()}
        best = max(scores, key=scores.__getitem__)
        results[name] = {
            "k": best,
            "score_by_k": {str(k): value for k, value in scores.items()},
            "lanes": by_depth[best],
        }
    return results
