"""Rank the suite's records as three plain stores would: by tokens, by vector, and by both."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from everwhen import Embedder
from everwhen_evals.suite.workload import Document, Workload, as_text

DEPTHS = (1, 2, 3, 5, 10)
_CANDIDATES = 20


def rankings(workload: Workload, embedder: Embedder) -> dict[str, list[list[str]]]:
    """For each baseline and each query, the best records as dated lines, best first.

    They get what any store can do: a document is overwritten by its next version, a repeated
    record is kept once, `as_of` filters out later records, and a tie goes to the newest.
    """
    kept = {r.source if isinstance(r, Document) else r: r for r in workload.records}
    records = sorted(kept.values(), key=lambda record: record.at, reverse=True)
    texts = [as_text(record) for record in records]
    lines = [f"[{r.at.date()}] {text}" for r, text in zip(records, texts, strict=True)]
    times = np.array([record.at.timestamp() for record in records])
    postings = defaultdict(list)
    for row, text in enumerate(texts):
        for token in _tokens(text):
            postings[token].append(row)
    vectors = _unit(embedder, texts)
    asked = _unit(embedder, [query.text for query in workload.queries])

    ranked = defaultdict(list)
    for query, vector in zip(workload.queries, asked, strict=True):
        rows = np.flatnonzero(times <= (query.as_of.timestamp() if query.as_of else math.inf))
        shared = np.zeros(len(records))
        for token in _tokens(query.text):
            if holders := postings.get(token):
                shared[holders] += math.log(len(records) / len(holders))
        cosines = vectors @ vector
        by_tokens = _best(rows[shared[rows] > 0], shared)
        for name, order in (
            ("token scan", by_tokens),
            ("vector", _best(rows, cosines)),
            ("tokens, then vector", _best(by_tokens[:_CANDIDATES], cosines)),
        ):
            ranked[name].append([lines[row] for row in order[: max(DEPTHS)]])
    return dict(ranked)


def _tokens(text: str) -> list[str]:
    return sorted(set(re.findall(r"[^\W_]+", text.casefold())))


def _unit(embedder: Embedder, texts: Sequence[str]) -> NDArray[np.float64]:
    vectors = np.asarray(embedder.embed(list(texts)), dtype=np.float64)
    lengths: NDArray[np.float64] = np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors / np.maximum(lengths, 1e-12)


def _best(rows: NDArray[np.intp], scores: NDArray[np.float64]) -> NDArray[np.intp]:
    return rows[np.argsort(-scores[rows], kind="stable")]
