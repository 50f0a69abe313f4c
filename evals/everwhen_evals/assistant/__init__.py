"""`everwhen eval assistant`: does the context hold what an ordinary prompt needs?"""

import time
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean, median
from typing import Annotated, Any, NamedTuple

import typer

from everwhen import LocalEmbedder, Memory
from everwhen_evals import contexts, options
from everwhen_evals.assistant.year import Prompt, Year, years
from everwhen_evals.encoder import HistoryCachingEmbedder, scratch_memory
from everwhen_evals.report import Report, percent, shares
from everwhen_evals.systems.hybrid import Hybrid
from everwhen_evals.terminal import Table, note, progress

__all__ = ["command"]

_DEPTH = 200


class Outcome(NamedTuple):
    """One system's context for one prompt."""

    system: str
    prompt: Prompt
    context: str

    @property
    def is_fresh(self) -> bool:
        """Whether it states no stale value as a fact. A dated quotation states none."""
        needed = [one for group in self.prompt.must for one in group]
        return not any(
            contexts.has_any(entry, self.prompt.stale) and not contexts.has_any(entry, needed)
            for entry in contexts.entries(self.context)
            if self.system.startswith("everwhen")
            if contexts.is_current(entry) and not contexts.is_quotation(entry)
        )

    @property
    def is_sufficient(self) -> bool:
        """Whether it holds all that is needed, and is fresh."""
        return self.is_fresh and all(
            contexts.has_any(self.context, one) for one in self.prompt.must
        )


def command(
    split: options.SplitOption = options.Split.all,
    budget: Annotated[int, typer.Option(min=1, help="Tokens in a context.")] = 1000,
    show_misses: options.ShowMisses = False,
    out: options.Out = None,
    as_json: options.AsJson = False,
) -> None:
    """Score contexts over model-written years of chat, beside two baselines."""
    report = Report("assistant", {"split": split, "budget": budget}, out=out, as_json=as_json)
    results: dict[str, dict[str, Any]] = {}
    seconds, asked = [], 0
    for half in options.halves(split):
        outcomes: list[Outcome] = []
        kept: list[bool] = []
        for year in progress(years(half), f"Years, {half}"):
            with scratch_memory() as memory:
                year.remember(memory)
                outcomes += _ask(memory, year, budget)
                kept += _keeps_the_best(memory, year, budget)
                seconds += [_timed(memory, prompt, budget) for prompt in year.prompts]
            asked += len(year.prompts)
        for one in outcomes if show_misses and half == "dev" else ():
            if one.system == "everwhen" and not one.is_sufficient:
                note(f"{one.prompt}\n{one.context}\n")
        systems = dict.fromkeys(one.system for one in outcomes)
        results[half] = {
            name: _figures([o for o in outcomes if o.system == name]) for name in systems
        }
        results[half]["everwhen, no profile"]["holds_what_recall_ranks_first"] = percent(
            sum(kept), len(kept)
        )
    context, recall = map(median, zip(*seconds, strict=True))
    report.finish(
        results,
        {
            "context_p50_ms": round(1000 * context, 2),
            "context_to_recall": round(context / recall, 2),
        },
        questions=asked,
        model=LocalEmbedder.name,
        show=[_table(half, figures) for half, figures in results.items()],
    )


def _ask(memory: Memory, year: Year, budget: int) -> Iterator[Outcome]:
    sessions, hybrid = year.sessions(), Hybrid(Path(), HistoryCachingEmbedder())
    hybrid.add(sessions)
    turns = {turn.id: (session.at, turn) for session in sessions for turn in session.turns}
    latest = contexts.pack([*turns.values()][::-1][:_DEPTH], budget)
    for prompt in year.prompts:
        text, now = prompt.text, prompt.now
        yield Outcome(
            "everwhen", prompt, memory.context(text, budget=budget, now=now, profile=True).text
        )
        yield Outcome(
            "everwhen, no profile", prompt, memory.context(text, budget=budget, now=now).text
        )
        yield Outcome(
            "hybrid",
            prompt,
            contexts.pack([turns[id_] for id_ in hybrid.search(text, _DEPTH, now)], budget),
        )
        yield Outcome("latest turns", prompt, latest)


def _keeps_the_best(memory: Memory, year: Year, budget: int) -> Iterator[bool]:
    """For each prompt whose answer is `recall`'s first hit: whether a plain context has it too."""
    for prompt in (one for one in year.prompts if one.must):
        best = "".join(hit.text for hit in memory.recall(prompt.text, k=1, now=prompt.now))
        if all(contexts.has_any(best, one) for one in prompt.must):
            shown = memory.context(prompt.text, budget=budget, now=prompt.now).text
            yield all(contexts.has_any(shown, one) for one in prompt.must)


def _timed(memory: Memory, prompt: Prompt, budget: int) -> tuple[float, float]:
    start = time.perf_counter()
    memory.context(prompt.text, budget=budget, now=prompt.now, profile=True)
    middle = time.perf_counter()
    memory.recall(prompt.text, now=prompt.now)
    return middle - start, time.perf_counter() - middle


def _figures(outcomes: list[Outcome]) -> dict[str, Any]:
    """Prompts that need nothing would flatter every system, so they count for tokens alone."""
    needy = [one for one in outcomes if one.prompt.kind != "none"]
    risky = [one.is_fresh for one in outcomes if one.prompt.stale]
    idle = [contexts.tokens(one.context) for one in outcomes if one.prompt.kind == "none"]
    return {
        "prompts": len(needy),
        "sufficient": shares((one.prompt.kind, one.is_sufficient) for one in needy),
        "no_stale_fact": percent(sum(risky), len(risky)),
        "mean_tokens": round(fmean(contexts.tokens(one.context) for one in needy), 1),
        "mean_tokens_when_nothing_is_needed": round(fmean(idle), 1),
    }


def _table(half: str, systems: dict[str, Any]) -> Table:
    kinds = systems["everwhen"]["sufficient"]
    rows = [[kind, *(one["sufficient"][kind] for one in systems.values())] for kind in kinds]
    others = [name for name in systems["everwhen"] if name not in ("prompts", "sufficient")]
    rows += [[name.replace("_", " "), *(one[name] for one in systems.values())] for name in others]
    return Table(
        f"Sufficient contexts, {half} years (model-written), percent", ["", *systems], rows
    )
