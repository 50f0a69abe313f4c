"""What only PostgreSQL has: a pool that writers can fill, and round trips. Words alone."""

import multiprocessing
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor
from typing import NamedTuple

from everwhen import Memory, StoreError
from everwhen_evals.speed.service import adapters, material, servers
from everwhen_evals.speed.service.bench import WAIT, Bench, Figure, Figures, medians

_WRITERS = 10
_PAUSE_SECONDS = 0.02
_BETWEEN_ADDS_SECONDS = 0.1
_SETTLING_SECONDS = 0.3


class _Call(NamedTuple):
    start: float
    end: float
    failed: bool

    @property
    def seconds(self) -> float:
        return self.end - self.start


def busy_pool(bench: Bench) -> Figures:
    """Another process writes the batch. The recalls that count ran while all ten waited for it.

    Should the ten never wait together, every recall beside the batch counts.
    """
    size, asked = bench.size(20_000), material.questions()
    quiet: list[_Call] = []
    beside: list[_Call] = []
    blocked: list[_Call] = []

    def recall() -> _Call:
        time.sleep(_PAUSE_SECONDS)
        return _attempt(user.recall, next(asked))

    with (
        servers.database(bench) as database,
        Memory(database.url(), embedder=None) as memory,
        ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as other,
    ):
        user = memory.scoped("quiet")
        material.converse(user, 200)
        for n in range(bench.rounds(3)):
            memory.flush()
            recall()
            quiet += [recall() for _ in range(bench.rounds(20))]
            batch = other.submit(_write_batch, database.url(), f"busy {n}", size)
            recalls, adds = _beside(batch, memory.scoped(f"busy {n}"), recall)
            start, end = max(add.start for add in adds), min(add.end for add in adds)
            beside += recalls
            blocked += [one for one in recalls if max(one.start, start) < min(one.end, end)]
    figure = medians(
        f"recall in a quiet scope while ten writers wait behind a batch of {size:,} / quiet",
        WAIT,
        [one.seconds for one in blocked or beside],
        [one.seconds for one in quiet],
        writers_waited=bool(blocked),
        slowest_ms=round(max(one.seconds for one in beside) * 1000, 1),
        errors=sum(one.failed for one in beside),
    )
    return {"busy_pool": figure}


def _attempt(call: Callable[[str], object], text: str) -> _Call:
    start = time.perf_counter()
    try:
        call(text)
    except StoreError:
        return _Call(start, time.perf_counter(), failed=True)
    return _Call(start, time.perf_counter(), failed=False)


def _write_batch(url: str, scope: str, size: int) -> None:
    with Memory(url, scope=scope, embedder=None) as memory:
        memory.add_messages(material.chat(size))


def _beside(
    batch: Future[None], busy: Memory, recall: Callable[[], _Call]
) -> tuple[list[_Call], list[_Call]]:
    """The recalls until the batch is written, and the slowest add of each writer to its scope."""
    over = threading.Event()

    def write(seed: int) -> _Call:
        said = material.lines(seed)
        adds = [_attempt(busy.add, next(said))]
        while not over.wait(_BETWEEN_ADDS_SECONDS):
            adds.append(_attempt(busy.add, next(said)))
        return max(adds, key=lambda add: add.seconds)

    with ThreadPoolExecutor(_WRITERS) as threads:
        slowest = threads.map(write, range(_WRITERS))
        try:
            recalls = [recall()]
            while not batch.done():
                recalls.append(recall())
        finally:
            over.set()
    batch.result()
    return recalls, list(slowest)


def round_trips(bench: Bench) -> Figures:
    """Counted on all the process's connections. The fewest has the least background work in it."""
    size = bench.size(1_000)

    def fewest(call: Callable[[], object], rounds: int) -> int:
        counts = []
        for _ in range(bench.rounds(rounds)):
            memory.flush()
            time.sleep(_SETTLING_SECONDS)
            before = proxy.trips
            call()
            counts.append(proxy.trips - before)
        return min(counts)

    with (
        servers.database(bench) as database,
        servers.CountingProxy(database) as proxy,
        Memory(proxy.url, embedder=None) as memory,
    ):
        turn = adapters.conversation(memory, "user", 0, resend=False)
        memory.scoped("user").add_messages(material.chat(40), session="earlier")
        for _ in range(3):
            turn()
        turns = fewest(turn, 7)

        memory.add("The scope exists before its batch.")
        said, keys = material.chat(size), iter(range(size * 3))
        batches = fewest(
            lambda: memory.add_messages([one | {"id": f"m{next(keys)}"} for one in said]), 3
        )
    return {
        "round_trips_batch": Figure(f"add_messages of {size:,} with keys", "round trips", batches),
        "round_trips_turn": Figure("a middleware turn", "round trips", turns),
    }
