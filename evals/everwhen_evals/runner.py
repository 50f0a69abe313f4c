"""Run systems on cases: each system gets each history in a store of its own, and no label."""

import functools
import tempfile
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from everwhen import InvalidArgumentError, LocalEmbedder
from everwhen_evals import contexts
from everwhen_evals.data.cases import Case, Question, session_of
from everwhen_evals.encoder import HistoryCachingEmbedder, cached_embedder
from everwhen_evals.metrics import SESSION_DEPTH, TURN_DEPTH, Ranks, rank_evidence
from everwhen_evals.systems import System, registry
from everwhen_evals.terminal import progress
from everwhen_evals.workers import in_order

TIMED_HITS = 10
_SHOWN_HITS = 3
_WARM_UP = "What did we talk about?"


@dataclass(frozen=True)
class Outcome:
    """How one system did on one question. The fields after `seconds` need a budget."""

    ranks: Ranks
    seconds: float
    context: str = ""
    covered: bool = False
    tokens_to_evidence: int | None = None
    best: tuple[contexts.Dated, ...] = ()


@dataclass(frozen=True)
class Asked:
    """A question, its evidence turns, and an outcome for each system."""

    question: Question
    evidence: tuple[contexts.Dated, ...]
    outcomes: tuple[Outcome, ...]


@dataclass
class Run:
    """Every question asked, and for each case how long each system took to index it."""

    asked: list[Asked] = field(default_factory=list)
    index_seconds: list[list[float]] = field(default_factory=list)
    model: str | None = None


def run(
    specs: Sequence[str], cases: Iterable[Case], *, jobs: int = 1, budget: int | None = None
) -> Run:
    """Ask each system every question. With a budget, also take each one's context."""
    for spec in specs:
        registry.resolve(spec)
    whole = Run(model=LocalEmbedder.name if any(map(registry.needs_encoder, specs)) else None)
    work = functools.partial(_run_case, specs, budget)
    for asked, seconds in progress(in_order(work, _ready(cases, whole), jobs), "Histories"):
        whole.asked += asked
        whole.index_seconds.append(seconds)
    return whole


def _ready(cases: Iterable[Case], whole: Run) -> Iterator[Case]:
    for number, case in enumerate(cases):
        if whole.model and not number:
            # Without its model a Memory goes on with words alone, which would be another result.
            LocalEmbedder().embed([_WARM_UP])
        yield case


def _run_case(
    specs: Sequence[str], budget: int | None, case: Case
) -> tuple[list[Asked], list[float]]:
    turns = {turn.id: (session.at, turn) for session in case.sessions for turn in session.turns}
    columns, seconds = [], []
    for spec in specs:
        with _indexed(spec, case) as (system, spent):
            columns.append([_ask(system, q, turns, case, budget) for q in case.questions])
            seconds.append(spent)
    asked = [
        Asked(q, tuple(pair for key, pair in turns.items() if key in q.evidence_turns), outcomes)
        for q, outcomes in zip(case.questions, zip(*columns, strict=True), strict=True)
    ]
    return asked, seconds


@contextmanager
def _indexed(spec: str, case: Case) -> Iterator[tuple[System, float]]:
    shared = HistoryCachingEmbedder()
    # everwhen needs the LocalEmbedder itself for token states, and never caches a question there.
    embedder = cached_embedder() if registry.is_everwhen(spec) else shared
    with tempfile.TemporaryDirectory(prefix="everwhen-", ignore_cleanup_errors=True) as folder:
        start = time.perf_counter()
        system = registry.open_system(spec, Path(folder), embedder)
        try:
            system.add(case.sessions)
            getattr(system, "flush", lambda: None)()
            shared.asking = True
            # What a system loads on its first search belongs to indexing, not to a question.
            system.search(_WARM_UP, TIMED_HITS, case.questions[0].now)
            yield system, time.perf_counter() - start
        finally:
            getattr(system, "close", lambda: None)()


def _ask(
    system: System,
    question: Question,
    turns: Mapping[str, contexts.Dated],
    case: Case,
    budget: int | None,
) -> Outcome:
    start = time.perf_counter()
    first = _search(system, question, TIMED_HITS, turns)
    seconds = time.perf_counter() - start
    ranking = _deepened(first, system, question, turns)
    credited = [case.credits.get(turn, (turn,)) for turn in ranking]
    outcome = Outcome(rank_evidence(question, credited), seconds)
    if budget is None:
        return outcome
    head = ranking[:TURN_DEPTH]
    context = getattr(system, "context", lambda *_: None)(question.text, budget, question.now)
    if context is None:
        context = contexts.pack([turns[turn] for turn in head], budget)
    return replace(
        outcome,
        context=context,
        covered=contexts.holds(context, (turns[turn][1] for turn in question.evidence_turns)),
        tokens_to_evidence=contexts.tokens_to_reach(question.evidence_turns, head, turns),
        best=tuple(turns[turn] for turn in head[:_SHOWN_HITS]),
    )


def _deepened(
    ranking: list[str], system: System, question: Question, turns: Mapping[str, contexts.Dated]
) -> list[str]:
    """Append deeper hits until the scored depth is filled at both levels.

    A larger k can improve a system's first hits, but the ten that users get by default must stand.
    """
    k = 2 * TURN_DEPTH
    while True:
        hits = _search(system, question, k, turns)
        ranking = list(dict.fromkeys([*ranking, *hits]))
        sessions = {session_of(turn) for turn in ranking}
        is_deep = len(ranking) >= TURN_DEPTH and len(sessions) >= SESSION_DEPTH
        if is_deep or len(hits) < k or k >= 4 * len(turns):
            return ranking
        k *= 4


def _search(
    system: System, question: Question, k: int, turns: Mapping[str, contexts.Dated]
) -> list[str]:
    hits = list(system.search(question.text, k, question.now))
    if strangers := [hit for hit in hits if not isinstance(hit, str) or hit not in turns]:
        raise InvalidArgumentError(
            f"{type(system).__name__}.search returned {strangers[0]!r:.60}. "
            "It must return the ids of turns that were added."
        )
    return hits
