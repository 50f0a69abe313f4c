"""Time opening a scope, and forgetting in it, where every message makes a statement."""

import random
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import median
from typing import Any

from everwhen import LocalEmbedder, Memory
from everwhen_evals.encoder import cached_embedder
from everwhen_evals.speed.findings import Findings, Measure
from everwhen_evals.speed.probes import timed
from everwhen_evals.terminal import Table

_FORMS = (
    *("I live in {Name}", "I moved to {Name} last week", "I work at {Name} now"),
    *("I love {name} tea", "I can't stand {name} soup", "I'm allergic to {name} seeds"),
    *("My friend {Name} is vegetarian", "My cousin is called {Name}", "My sister loves {name}"),
    *("I own a {Name} bicycle", "I go to the {Name} gym every Tuesday before work"),
    *("Always spell {name} with a capital", "My locker number is {number}"),
    *("I have a meeting with {Name} on Friday at 3pm", "The meeting is cancelled"),
    "Sorry, I meant {Name}",
)
_ASKED = (
    *("Where do I live?", "Plan a dinner for Friday", "Which teas do I like?"),
    *("Where do I work?", "What should I buy my sister?", "When do I go to the gym?"),
)
_START, _APART = datetime(2020, 1, 6, 9, tzinfo=UTC), timedelta(hours=8)
_A_SESSION, _ROUNDS = 5, 9


def measure(scratch: Path, size: int) -> Findings:
    """At `size` messages and at a tenth. The models are loaded before anything is timed."""
    sizes = (max(size // 10, 1), size)
    for count in sizes:
        with Memory(scratch / f"{count}-statements", embedder=cached_embedder()) as memory:
            for session, messages in _sessions(count):
                memory.add_messages(messages, session=session)
            memory.flush()
            _ask(memory, 0, count)
    small, big = (_timings(scratch / f"{count}-statements", count) for count in sizes)
    at = f"{size:,} statement-rich messages"
    rows = [[f"{count:,}", *one.values()] for count, one in zip(sizes, (small, big), strict=True)]
    return Findings(
        {},
        dict(zip(map(str, sizes), (small, big), strict=True)),
        [
            Measure(
                "opening_growth",
                f"first context, {at} / a tenth",
                big["first_ms"] / small["first_ms"],
            ),
            Measure(
                "opening", f"first context / a warm one, {at}", big["first_ms"] / big["warm_ms"]
            ),
            Measure(
                "forgetting",
                f"forget, then a context / a warm one, {at}",
                big["forget_ms"] / big["warm_ms"],
            ),
        ],
        [Table("Contexts with the profile, p50", ["messages", *big], rows, decimals=1)],
    )


def _sessions(count: int) -> Iterator[tuple[str, list[dict[str, Any]]]]:
    chance = random.Random(count)
    for first in range(0, count, _A_SESSION):
        at = _START + first // _A_SESSION * _APART
        numbers = range(min(_A_SESSION, count - first))
        yield (
            f"chat {first}",
            [
                {"role": "user", "content": _text(chance), "at": at + timedelta(minutes=n)}
                for n in numbers
            ],
        )


def _text(chance: random.Random) -> str:
    name = "".join(chance.choice("bdklmnrstv") + chance.choice("aeiou") for _ in range(3))
    return chance.choice(_FORMS).format(name=name, Name=name.title(), number=chance.randrange(999))


def _timings(folder: Path, count: int) -> dict[str, float]:
    first, warm, forgetting = [], [], []
    for round_ in range(_ROUNDS):
        with Memory(folder, embedder=LocalEmbedder()) as memory:
            first.append(timed(_ask, memory, round_, count))
            memory.flush()
            warm += [timed(_ask, memory, number, count) for number in range(2 * len(_ASKED))]
    with Memory(folder, embedder=LocalEmbedder()) as memory:
        facts = memory.history()
        for round_, fact in enumerate(random.Random(count).sample(facts, min(_ROUNDS, len(facts)))):
            memory.flush()
            _ask(memory, round_, count)
            forgetting.append(
                timed(memory.forget, fact.event_id) + timed(_ask, memory, round_, count)
            )
    series = {"first_ms": first, "warm_ms": warm, "forget_ms": forgetting}
    return {name: round(1000 * median(seconds), 2) for name, seconds in series.items()}


def _ask(memory: Memory, number: int, count: int) -> None:
    now = _START + (count // _A_SESSION + 1) * _APART
    memory.context(_ASKED[number % len(_ASKED)], now=now, profile=True)
