"""`everwhen eval speed --service`: does a call cost what it changes, and does any user wait?"""

import gc
from collections.abc import Callable, Sequence
from typing import Any

from everwhen import InvalidArgumentError, MissingExtraError
from everwhen_evals.speed.service import (
    adapters,
    documents,
    haystack,
    postgres,
    processes,
    scopes,
    waiting,
)
from everwhen_evals.speed.service.bench import Bench, Figures, Skipped
from everwhen_evals.terminal import Table, note

CASES: dict[str, Callable[[Bench], Figures]] = {
    "also-read": scopes.also_read,
    "edit-disk": documents.edit_disk,
    "versions": documents.versions,
    "behind-document": waiting.behind_document,
    "after-forget": scopes.after_forget,
    "evicted": scopes.evicted,
    "beside-batch": waiting.beside_batch,
    "busy-pool": postgres.busy_pool,
    "round-trips": postgres.round_trips,
    "store-get": adapters.store_get,
    "store-search": adapters.store_search,
    "resent-history": adapters.resent_history,
    "repeated-put": adapters.repeated_put,
    "long-message": scopes.long_message,
    "stats": scopes.stats,
    "haystack": haystack.recall,
    "workers": processes.workers,
}
# Cases import these only as they run, since each belongs to an extra.
_OPTIONAL = {"langchain", "langchain_core", "langgraph", "llama_index", "psycopg"}


def choose(named: Sequence[str] | None) -> list[str]:
    """The named cases, or all."""
    if unknown := [name for name in named or () if name not in CASES]:
        raise InvalidArgumentError(
            f"There is no case {unknown[0]!r:.80}. Choose from {', '.join(CASES)}."
        )
    return [name for name in CASES if not named or name in named]


def run_cases(bench: Bench, chosen: Sequence[str]) -> tuple[dict[str, Any], Table]:
    """The figures and the reason for each skipped case, for the report and for the terminal."""
    figures: Figures = {}
    skipped = {}
    for name in chosen:
        note(f"Measuring: {name}")
        gc.collect()
        try:
            figures |= CASES[name](bench)
        except (Skipped, MissingExtraError) as reason:
            skipped[name] = str(reason)
        except ModuleNotFoundError as error:
            if (error.name or "").partition(".")[0] not in _OPTIONAL:
                raise
            skipped[name] = f"It needs {error.name}. Install everwhen[all]."
        if name in skipped:
            note(f"Skipped {name}: {skipped[name]}")
    rows = [
        [key, one.value, one.measured, one.against, one.unit, one.label]
        for key, one in figures.items()
    ]
    return (
        {"service": {key: one.as_json() for key, one in figures.items()}, "skipped": skipped},
        Table("As a service", ["figure", "value", "measured", "against", "in", "of"], rows, 2),
    )
