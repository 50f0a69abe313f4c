"""`everwhen eval assistant`: is what a context says true, and does it hold what a prompt needs?"""

import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Annotated, Any

import typer

from everwhen import InvalidArgumentError, LocalEmbedder, Memory
from everwhen_evals import contexts, options
from everwhen_evals.assistant import real
from everwhen_evals.assistant.life import Life, Prompt
from everwhen_evals.assistant.lives import read_lives, sessions, tell
from everwhen_evals.assistant.replies import Counted
from everwhen_evals.assistant.scores import Outcome, Tally, score_real
from everwhen_evals.encoder import HistoryCachingEmbedder, scratch_memory
from everwhen_evals.qa.endpoint import Endpoint
from everwhen_evals.report import Report, percent
from everwhen_evals.systems.hybrid import Hybrid
from everwhen_evals.terminal import Table, note, progress

__all__ = ["command"]

_DEFAULT, _DISTILLED, _PLAIN = "everwhen", "with a distiller", "everwhen, no profile"
_DEPTH = 200


def command(
    split: options.SplitOption = options.Split.all,
    budget: Annotated[int, typer.Option(min=1, help="Tokens in a context.")] = 1000,
    show_misses: options.ShowMisses = False,
    out: options.Out = None,
    as_json: options.AsJson = False,
    longmemeval: Annotated[
        Path | None, typer.Option(help="LongMemEval, to score its real conversations too.")
    ] = None,
    distiller_url: Annotated[
        str | None,
        typer.Option(help="An OpenAI-compatible endpoint to ask, in place of the saved replies."),
    ] = None,
    distiller_model: Annotated[str, typer.Option(help="The model to ask there.")] = "",
) -> None:
    """Score contexts over model-written lives: by default, with a distiller, and two baselines."""
    if bool(distiller_url) != bool(distiller_model):
        raise InvalidArgumentError("--distiller-url and --distiller-model go together.")
    settings = {"split": split, "budget": budget, "longmemeval": longmemeval}
    settings |= {"distiller_url": distiller_url, "distiller_model": distiller_model or None}
    report = Report("assistant", settings, out=out, as_json=as_json)
    endpoint = Endpoint(distiller_url, "--distiller-url") if distiller_url else None
    results: dict[str, dict[str, Any]] = {}
    seconds: list[tuple[float, float]] = []
    asked = 0
    for half in options.halves(split):
        run = _Run(budget, seconds)
        for life in progress(read_lives(half), f"Lives, {half}"):
            run.by_default(life)
            run.with_a_distiller(life, Counted(life.name, endpoint, distiller_model))
            asked += len(life.prompts)
        results[half] = run.figures()
        faults = [
            f"{name}, {one}" for name in (_DEFAULT, _DISTILLED) for one in run.tallies[name].faults
        ]
        if longmemeval:
            with scratch_memory() as memory:
                talks = progress(real.conversations(longmemeval, half), f"Conversations, {half}")
                results[half][_DEFAULT]["real"], wrong = score_real(memory, talks)
            faults += wrong
        for fault in faults if show_misses and half == "dev" else ():
            note(fault)
    context, recall = map(median, zip(*seconds, strict=True))
    report.finish(
        results,
        {
            "context_p50_ms": round(1000 * context, 2),
            "context_to_recall": round(context / recall, 2),
        },
        questions=asked,
        data={"longmemeval": longmemeval} if longmemeval else None,
        model=LocalEmbedder.name,
        show=[_table(half, figures) for half, figures in results.items()],
    )


class _Run:
    """Every system over the lives of one split."""

    def __init__(self, budget: int, seconds: list[tuple[float, float]]) -> None:
        self._budget, self._seconds = budget, seconds
        self.tallies = defaultdict(Tally, {_DEFAULT: Tally(), _DISTILLED: Tally()})
        self._keeps_the_best: list[bool] = []
        self._calls = self._messages = 0

    def by_default(self, life: Life) -> None:
        with scratch_memory() as memory:
            self.tallies[_DEFAULT].ask(memory, life, tell(memory, life), self._budget)
            for prompt in life.prompts:
                self._without_profile(memory, prompt)
                self._seconds.append(_timed(memory, prompt, self._budget))
        for name, outcome in _baselines(life, self._budget):
            self.tallies[name].outcomes.append(outcome)

    def with_a_distiller(self, life: Life, model: Counted) -> None:
        with scratch_memory(distiller=model) as memory:
            turns = tell(memory, life, one_by_one=True)
            self.tallies[_DISTILLED].ask(memory, life, turns, self._budget)
        self._calls += model.calls
        self._messages += sum(turn.role == "user" for turn in life.turns)

    def figures(self) -> dict[str, Any]:
        figures = {name: tally.figures() for name, tally in self.tallies.items()}
        kept = self._keeps_the_best
        figures[_PLAIN]["holds_what_recall_ranks_first"] = percent(sum(kept), len(kept))
        figures[_DISTILLED]["calls_for_each_message"] = round(self._calls / self._messages, 2)
        return figures

    def _without_profile(self, memory: Memory, prompt: Prompt) -> None:
        shown = memory.context(prompt.text, budget=self._budget, now=prompt.now).text
        self.tallies[_PLAIN].outcomes.append(Outcome(prompt, shown))
        best = "".join(hit.text for hit in memory.recall(prompt.text, k=1, now=prompt.now))
        if prompt.must and all(contexts.has_any(best, one) for one in prompt.must):
            self._keeps_the_best.append(all(contexts.has_any(shown, one) for one in prompt.must))


def _baselines(life: Life, budget: int) -> Iterator[tuple[str, Outcome]]:
    each, hybrid = sessions(life), Hybrid(Path(), HistoryCachingEmbedder())
    hybrid.add(each)
    turns = {turn.id: (session.at, turn) for session in each for turn in session.turns}
    latest = contexts.pack([*turns.values()][::-1][:_DEPTH], budget)
    for prompt in life.prompts:
        ranked = [turns[id_] for id_ in hybrid.search(prompt.text, _DEPTH, prompt.now)]
        yield "hybrid", Outcome(prompt, contexts.pack(ranked, budget), False)
        yield "latest turns", Outcome(prompt, latest, False)


def _timed(memory: Memory, prompt: Prompt, budget: int) -> tuple[float, float]:
    start = time.perf_counter()
    memory.context(prompt.text, budget=budget, now=prompt.now, profile=True)
    middle = time.perf_counter()
    memory.recall(prompt.text, now=prompt.now)
    return middle - start, time.perf_counter() - middle


def _table(half: str, systems: dict[str, Any]) -> Table:
    flat = {system: dict(_flattened(figures)) for system, figures in systems.items()}
    names = dict.fromkeys(name for figures in flat.values() for name in figures)
    rows = [[name, *(figures.get(name) for figures in flat.values())] for name in names]
    return Table(f"The {half} lives (model-written), percent or counts", ["", *systems], rows)


def _flattened(figures: dict[str, Any], lead: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in figures.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{name}: ")
        else:
            yield lead + name.replace("_", " "), value
