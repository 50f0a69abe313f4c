"""`everwhen eval prefeval`: is a preference that was said once there when a request needs it?"""

import random
from collections import defaultdict
from pathlib import Path
from statistics import fmean
from typing import Annotated

import typer

from everwhen import InvalidArgumentError, LocalEmbedder
from everwhen_evals import contexts, options
from everwhen_evals.data import longmemeval, prefeval
from everwhen_evals.data.cases import Case, Turn, remember, select
from everwhen_evals.encoder import scratch_memory
from everwhen_evals.report import Report, percent
from everwhen_evals.terminal import Table, progress

_EACH = 20  # Preferences to a user.
_REPLY = "Understood, I will keep that in mind."

Outcome = tuple[bool, bool, int]  # Cited, shown whole, and the context's tokens.


def command(
    data: Annotated[Path, typer.Option(help="PrefEval's explicit preferences, as JSON.")],
    haystacks: Annotated[
        Path | None, typer.Option("--longmemeval", help="LongMemEval-S. Downloaded when not given.")
    ] = None,
    seed: options.Seed = 2026,
    out: options.Out = None,
    as_json: options.AsJson = False,
) -> None:
    """Score PrefEval (Zhao et al., ICLR 2025): twenty preferences among a history of chat."""
    settings = {"data": data, "longmemeval": haystacks, "seed": seed}
    report = Report("prefeval", settings, out=out, as_json=as_json)
    preferences, path = prefeval.read(data), haystacks or longmemeval.PUBLISHED.fetch()
    cases, chance = select(longmemeval.read(path), "dev"), random.Random(seed)
    outcomes: dict[str, list[Outcome]] = defaultdict(list)
    for start in progress(range(0, len(preferences), _EACH), "Users"):
        if (case := next(cases, None)) is None:
            raise InvalidArgumentError(f"{path} has too few histories. Pass all of LongMemEval-S.")
        for name, found in _user(case, preferences[start : start + _EACH], chance).items():
            outcomes[name] += found
    results = {
        name: {
            "cited": percent(sum(one[0] for one in found), len(found)),
            "whole": percent(sum(one[1] for one in found), len(found)),
            "mean_tokens": round(fmean(one[2] for one in found), 1),
        }
        for name, found in outcomes.items()
    }
    rows = [[name, *figures.values()] for name, figures in results.items()]
    report.finish(
        results,
        questions=len(preferences),
        data={"data": data, "longmemeval": path},
        model=LocalEmbedder.name,
        show=[
            Table(
                "The preference is in the context, percent", ["", "cited", "whole", "tokens"], rows
            )
        ],
    )


def _user(
    case: Case, preferences: list[prefeval.Preference], chance: random.Random
) -> dict[str, list[Outcome]]:
    now, said = max(session.at for session in case.sessions), []
    outcomes = defaultdict(list)
    with scratch_memory() as memory:
        remember(memory, case.sessions)
        for number, one in enumerate(preferences):
            turns = [
                {"role": "user", "content": one.text},
                {"role": "assistant", "content": _REPLY},
            ]
            at = chance.choice(case.sessions).at
            said.append(memory.add_messages(turns, session=f"p{number}", at=at)[0].id)
        memory.flush()
        for event_id, one in zip(said, preferences, strict=True):
            for name, profile in (("profile", True), ("plain", False)):
                context = memory.context(one.question, now=now, profile=profile)
                is_cited = any(hit.event_id == event_id for hit in context.hits)
                is_whole = contexts.holds(context.text, [Turn("", one.text)])
                outcomes[name].append((is_cited, is_whole, contexts.tokens(context.text)))
    return outcomes
