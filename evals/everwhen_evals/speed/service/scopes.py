"""What a read costs when its scope is large, has lost a message, or has left the cache."""

import functools
import time
from pathlib import Path

from everwhen import EverwhenError, Memory
from everwhen_evals.speed.service import material
from everwhen_evals.speed.service.bench import CPU, Bench, Figures, alternate, cpu, medians

_TURNS = 2_000
_CROWD = 200  # More scopes than a process keeps loaded, at any scale.
_NEEDLE = "The spare key to the boathouse is under the green watering can."


def also_read(bench: Bench) -> Figures:
    """A turn that also reads a shared scope, on either side of the cache's bound. Words alone."""
    few, many = bench.size(90_000), bench.size(110_000)
    folder = bench.folder()
    with Memory(folder, embedder=None) as memory:
        material.converse(memory, 20)
        material.fill(memory.scoped("big"), few)
    said, asked = material.lines(), material.questions()

    def turn(memory: Memory) -> None:
        memory.add(next(said))
        memory.context(next(asked), also_read=["big"])

    copy = bench.folder(folder)
    with Memory(folder, embedder=None) as small, Memory(copy, embedder=None) as large:
        material.fill(large.scoped("big"), many - few, seed=1)
        label = f"add, then context that also reads {many:,} records / {few:,}"
        sides = (lambda: cpu(turn, large), lambda: cpu(turn, small))
        return {"also_read": alternate(label, *sides, bench.rounds(15))}


def after_forget(bench: Bench) -> Figures:
    """The first context after a forget.

    Only the caller's thread is counted, since the vectors are being erased beside it.
    """
    folder, ids = _history(bench)
    asked, after, warm = material.questions(), [], []

    def context() -> float:
        started = time.thread_time()
        memory.context(next(asked))
        return time.thread_time() - started

    with Memory(bench.folder(folder), scope="user") as memory:
        rounds = bench.rounds(9)
        for n in range(rounds):
            memory.flush()
            context()
            warm += [context() for _ in range(3)]
            memory.forget(ids[len(ids) * (2 * n + 1) // (2 * rounds)])
            after.append(context())
    label = f"context after forgetting one message of {len(ids):,} / a warm one"
    return {"after_forget": medians(label, CPU, after, warm)}


def evicted(bench: Bench) -> Figures:
    """A context on a scope that other users have pushed out, and on one that was never loaded."""
    folder, ids = _history(bench)
    folder = bench.folder(folder)
    asked, cold, reopened, warm = material.questions(), [], [], []
    others = [f"other {n}" for n in range(_CROWD)]
    with Memory(folder) as memory:
        for name in others:
            memory.scoped(name).add("I bought a kettle in Oslo.")
        memory.flush()
    for _ in range(bench.rounds(5)):
        with Memory(folder) as memory:
            user = memory.scoped("user")
            memory.flush()
            memory.scoped(others[0]).context(next(asked))
            reopened.append(cpu(user.context, next(asked)))
            warm += [cpu(user.context, next(asked)) for _ in range(5)]
            for name in others:
                memory.scoped(name).recall("kettle")
            cold.append(cpu(user.context, next(asked)))
    label = f"context on {len(ids):,} turns, {{}} / a warm one"
    return {
        "evicted": medians(label.format(f"after {_CROWD} other scopes"), CPU, cold, warm),
        "never_loaded": medians(label.format("the first since opening"), CPU, reopened, warm),
    }


def long_message(bench: Bench) -> Figures:
    """A context that quotes one line from the middle of a huge message. Words alone."""
    sizes = bench.size(5_000_000), bench.size(500_000)

    def context(size: int) -> None:
        found = memory.scoped(str(size)).context("Where is the spare key to the boathouse?")
        if "watering can" not in found.text:
            raise EverwhenError("The context missed the line asked for, so it can't be timed.")

    with Memory(bench.folder(), embedder=None) as memory:
        for size in sizes:
            lines = material.document(size)
            lines.insert(len(lines) // 2, _NEEDLE)
            memory.scoped(str(size)).add("\n".join(lines))
        memory.flush()
        label = "context that matches a message of {:,} characters / {:,}".format(*sizes)
        sides = (lambda: cpu(context, sizes[0]), lambda: cpu(context, sizes[1]))
        return {"long_message": alternate(label, *sides, bench.rounds(15))}


def stats(bench: Bench) -> Figures:
    """Counting a scope with many facts. Words alone."""
    sizes = bench.size(2_000), bench.size(200)
    with Memory(bench.folder(), embedder=None) as memory:
        large, small = memory.scoped("large"), memory.scoped("small")
        for scope, size in zip((large, small), sizes, strict=True):
            for n in range(size):
                scope.set_fact(f"customer {n}", "plan", f"tier {n % 7}")
        memory.flush()
        label = "stats with {:,} facts / {:,}".format(*sizes)
        sides = (lambda: cpu(large.stats), lambda: cpu(small.stats))
        return {"stats": alternate(label, *sides, bench.rounds(15))}


@functools.cache
def _history(bench: Bench) -> tuple[Path, list[str]]:
    """A closed store with the defaults, and the ids of the turns in its scope "user"."""
    folder = bench.folder()
    with Memory(folder, scope="user") as memory:
        ids = material.converse(memory, bench.size(_TURNS))
        memory.flush()
        memory.context(next(material.questions()))
    return folder, ids
