"""Turns a second from 1, 2 and 4 processes: a folder, and PostgreSQL with a Chroma server."""

import multiprocessing
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from itertools import cycle, product
from statistics import median
from typing import NamedTuple

from everwhen import Memory
from everwhen_evals.report import latency
from everwhen_evals.speed.service import material, servers
from everwhen_evals.speed.service.bench import Bench, Figure, Figures, Skipped

_WORKERS = (1, 2, 4)
_USERS = [f"user {n}" for n in range(8)]
_SECONDS = 1.5
_PATIENCE_SECONDS = 120
_UNIT = "turns a second"


class _Store(NamedTuple):
    location: str
    chroma_url: str | None = None

    def open(self) -> Memory:
        return Memory(self.location, chroma_url=self.chroma_url)


def workers(bench: Bench) -> Figures:
    """A turn is an add, a context and the reply's add, with the defaults.

    The clock runs until all is encoded, so that putting work off gains nothing.
    """
    if not (bench.postgres and bench.chroma):
        raise Skipped("It needs --postgres and --chroma.")
    rates: defaultdict[tuple[str, int], list[float]] = defaultdict(list)
    waits: defaultdict[tuple[str, int], list[float]] = defaultdict(list)
    spawn, seconds = multiprocessing.get_context("spawn"), _SECONDS * min(bench.scale, 1)
    with (
        servers.database(bench) as database,
        _filled(_Store(database.url(), bench.chroma), bench.size(100)) as served,
        _filled(_Store(str(bench.folder())), bench.size(100)) as folder,
        spawn.Manager() as manager,
        ProcessPoolExecutor(max(_WORKERS), spawn) as pool,
    ):
        stores = {"folder": folder, "postgres": served}
        for lap, (_, n, name) in enumerate(product(range(bench.rounds(3)), _WORKERS, stores)):
            start = manager.Barrier(n, timeout=_PATIENCE_SECONDS)
            running = [
                pool.submit(_serve, stores[name], _USERS[at::n], start, seconds, lap * 10 + at)
                for at in range(n)
            ]
            ended = [one.result() for one in running]
            turns = [wait for series, _ in ended for wait in series]
            rates[name, n].append(len(turns) / max(whole for _, whole in ended))
            waits[name, n] += turns

    rate = {key: median(series) for key, series in rates.items()}
    figures = {}
    for n in _WORKERS:
        label = f"PostgreSQL and a Chroma server / a folder, workers: {n}"
        details = {name: latency(waits[name, n]) for name in stores}
        sides = rate["postgres", n], rate["folder", n]
        figures[f"workers_{n}"] = Figure(label, _UNIT, *sides, details)
    for name, n in product(stores, _WORKERS[1:]):
        label = f"{name}: {n} processes / one"
        figures[f"{name}_workers_{n}"] = Figure(label, _UNIT, rate[name, n], rate[name, 1])
    return figures


@contextmanager
def _filled(store: _Store, turns: int) -> Iterator[_Store]:
    """Afterwards the users are forgotten, which takes their collections off a Chroma server."""
    try:
        with store.open() as memory:
            for n, name in enumerate(_USERS):
                material.converse(memory.scoped(name), turns, seed=n)
            memory.flush()
        yield store
    finally:
        if store.chroma_url:
            with store.open() as memory:
                for name in _USERS:
                    memory.scoped(name).forget_scope()
                memory.flush()


def _serve(
    store: _Store, names: list[str], start: threading.Barrier, seconds: float, seed: int
) -> tuple[list[float], float]:
    """The seconds of each turn, and of all with their encoding."""
    said, asked = material.lines(seed), material.questions()
    waits: list[float] = []
    with store.open() as memory:
        users = [memory.scoped(name) for name in names]
        for user in users:
            user.context(next(asked))
        users[0].add(next(said), session="warming up")
        memory.flush()
        start.wait()
        started = time.perf_counter()
        for user in cycle(users):
            began = time.perf_counter()
            if waits and began - started >= seconds:
                break
            question = next(asked)
            event = user.add(f"{next(said)} {question}", session=f"chat {seed}")
            user.context(question, exclude=[event.id])
            user.add(next(said), role="assistant", session=f"chat {seed}")
            waits.append(time.perf_counter() - began)
        memory.flush()
        whole = time.perf_counter() - started
        start.wait()  # The folder's Chroma keeps its owner until all have finished.
    return waits, whole
