"""Ask real Chroma and an exact scan the same questions, as a collection grows."""

import tempfile
import time
from collections.abc import Callable, Sequence
from statistics import fmean
from typing import Any

import numpy as np
from numpy.typing import NDArray

from everwhen_evals.report import latency, percent
from everwhen_evals.terminal import Table, progress
from everwhen_evals.vectors import exact
from everwhen_evals.vectors.exact import Floats

Search = Callable[[Floats], list[int]]

# As everwhen configures its collections. A test holds the two together.
HNSW = {"space": "cosine", "ef_construction": 100, "ef_search": 200, "max_neighbors": 16}
FLOOR_PERCENT = 98

_BATCH = 1_000
_RUN = 10  # Rows that belong together, as the turns of a session do.
# Each filter keeps the rows of so many of 100 tenants, as a shared collection would need.
_FILTERS = {"all": 100, "half": 50, "a tenth": 10, "a hundredth": 1}


def measure(vectors: Floats, questions: Floats, sizes: Sequence[int]) -> dict[str, Any]:
    """Recall and time at each size, under each filter."""
    import chromadb
    from chromadb.config import Settings

    tenants = np.arange(len(vectors)) // _RUN % 100
    found: dict[str, Any] = {}
    with tempfile.TemporaryDirectory(prefix="everwhen-vectors-", ignore_cleanup_errors=True) as at:
        client: Any = chromadb.PersistentClient(at, Settings(anonymized_telemetry=False))
        try:
            collection = client.create_collection(
                "vectors", embedding_function=None, configuration={"hnsw": HNSW}
            )
            adding = 0.0
            for held, size in zip([0, *sizes], sizes, strict=False):
                started = time.perf_counter()
                for start in progress(range(held, size, _BATCH), "Thousands added to Chroma"):
                    rows = range(start, min(start + _BATCH, size))
                    collection.add(
                        ids=[str(row) for row in rows],
                        embeddings=vectors[rows],
                        metadatas=[{"tenant": int(tenants[row])} for row in rows],
                    )
                adding += time.perf_counter() - started
                filters = {
                    name: _compare(
                        _search(collection, kept), vectors[:size], tenants[:size] < kept, questions
                    )
                    for name, kept in progress(list(_FILTERS.items()), f"Filters at {size:,}")
                }
                found[str(size)] = {"add_seconds": round(adding, 2), "filters": filters}
        finally:
            client.close()
    return found


def table(found: dict[str, Any]) -> Table:
    """A row for each size and filter."""
    rows = [
        [
            size,
            name,
            one["strict"],
            one["tie_aware"],
            "met" if one["tie_aware"] >= FLOOR_PERCENT else "missed",
            one["chroma"]["p50_ms"],
            one["exact_scan"]["p50_ms"],
        ]
        for size, at_size in found.items()
        for name, one in at_size["filters"].items()
    ]
    columns = ["vectors", "filter keeps", "strict", "tie-aware", f"floor {FLOOR_PERCENT}"]
    return Table(
        "Chroma's recall@10 against exact search, percent",
        [*columns, "Chroma p50 ms", "one-thread exact scan p50 ms"],
        rows,
        decimals=2,
    )


def _search(collection: Any, tenants: int) -> Search:
    where = None if tenants == 100 else {"tenant": {"$lt": tenants}}

    def search(question: Floats) -> list[int]:
        answer = collection.query([question], n_results=exact.K, where=where, include=[])
        return [int(row) for row in answer["ids"][0]]

    return search


def _compare(
    search: Search, vectors: Floats, allowed: NDArray[np.bool_], questions: Floats
) -> dict[str, Any]:
    kept = vectors if allowed.all() else vectors[allowed]
    place = {int(row): n for n, row in enumerate(np.flatnonzero(allowed))}

    def scores(question: Floats) -> Floats:
        # Not `@`, whose threads would compete with Chroma's.
        products: Floats = np.einsum("ij,j->i", kept, question)
        return products

    search(questions[0])
    answers = [_clocked(search, question) for question in questions]
    scans = [_clocked(lambda one: exact.best(scores(one)), question) for question in questions]
    recalls = [
        exact.recall([place[row] for row in rows], scores(question))
        for (rows, _), question in zip(answers, questions, strict=True)
    ]
    return {
        "strict": percent(fmean(strict for strict, _ in recalls)),
        "tie_aware": percent(fmean(tied for _, tied in recalls)),
        "chroma": latency([seconds for _, seconds in answers]),
        "exact_scan": latency([seconds for _, seconds in scans]),
    }


def _clocked(search: Search, question: Floats) -> tuple[list[int], float]:
    started = time.perf_counter()
    return search(question), time.perf_counter() - started
