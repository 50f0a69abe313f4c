"""How long users of a folder store wait while another user writes a great deal."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from statistics import median

from everwhen import Memory
from everwhen_evals.speed.service import material
from everwhen_evals.speed.service.bench import WAIT, Bench, Figure, Figures, medians

_PATIENCE_SECONDS = 10
_POLL_SECONDS = 0.002
_PAUSE_SECONDS = 0.1
_MESSAGES = 5
_USERS = 50
_THINKING_SECONDS = 1.0
_QUIET_SECONDS = 2.0


def behind_document(bench: Bench) -> Figures:
    """From a message's `add` until it is encoded. The document is never waited for."""
    size = bench.size(1_000_000)
    text, said = "\n".join(material.document(size)), material.lines()
    idle: list[float] = []
    busy: list[float] = []
    for _ in range(bench.rounds(3)):
        with Memory(bench.folder()) as memory:
            user, other = memory.scoped("user"), memory.scoped("other")
            user.add(next(said))
            memory.flush()
            idle += [_until_encoded(user, next(said)) for _ in range(_MESSAGES)]
            other.add_document(text, source="handbook.md")
            for _ in range(_MESSAGES):
                busy.append(_until_encoded(user, next(said)))
                if busy[-1] >= _PATIENCE_SECONDS or not other.stats().pending:
                    break
    label = f"a message is encoded behind another's document of {size:,} characters / idle"
    return {
        "behind_document": medians(
            label,
            WAIT,
            busy,
            idle,
            slowest_ms=round(max(busy) * 1000, 1),
            gave_up=sum(wait >= _PATIENCE_SECONDS for wait in busy),
        )
    }


def _until_encoded(memory: Memory, text: str) -> float:
    time.sleep(_PAUSE_SECONDS)
    started = time.perf_counter()
    memory.add(text)
    while memory.stats().pending and time.perf_counter() - started < _PATIENCE_SECONDS:
        time.sleep(_POLL_SECONDS)
    return time.perf_counter() - started


def beside_batch(bench: Bench) -> Figures:
    """Each user reads and writes once a second, on one event loop. Words alone."""
    size = bench.size(20_000)
    quiet: list[float] = []
    busy: list[float] = []
    slowest, whole = [], []
    with Memory(bench.folder(), embedder=None) as memory:
        users = [memory.scoped(f"user {n}") for n in range(_USERS)]
        for n, user in enumerate(users):
            material.converse(user, 40, seed=n)
            user.context(next(material.questions()))
        rest = partial(asyncio.sleep, _QUIET_SECONDS * min(bench.scale, 1))
        for n in range(bench.rounds(3)):
            memory.flush()
            quiet += asyncio.run(_traffic(users, rest))[0]
            batch = partial(memory.scoped(f"import {n}").aadd_messages, material.chat(size, n))
            reads, writes, seconds = asyncio.run(_traffic(users, batch))
            busy += reads
            slowest.append(max(writes))
            whole.append(seconds)
    return {
        "reads_beside_batch": medians(
            f"acontext p50 of {_USERS} users beside a batch of {size:,} / quiet", WAIT, busy, quiet
        ),
        "adds_beside_batch": Figure(
            "their slowest add / the batch's whole time",
            WAIT,
            median(slowest) * 1000,
            median(whole) * 1000,
        ),
    }


async def _traffic(
    users: list[Memory], during: Callable[[], Awaitable[object]]
) -> tuple[list[float], list[float], float]:
    """The waits of the reads and the writes that began during something, and its own seconds."""
    over = asyncio.Event()
    said, asked = material.lines(), material.questions()
    reads: list[float] = []
    writes: list[float] = []

    async def goes_on_after(seconds: float) -> bool:
        with suppress(TimeoutError):
            await asyncio.wait_for(over.wait(), seconds)
        return not over.is_set()

    async def repeat(n: int, is_read: bool) -> None:
        # Half a lap apart, so that a user's read does not always meet that user's write.
        user = users[n if is_read else n - len(users) // 2]
        pause = _THINKING_SECONDS * n / len(users)
        while not pause or await goes_on_after(pause):
            started = time.perf_counter()
            await (user.acontext(next(asked)) if is_read else user.aadd(next(said)))
            (reads if is_read else writes).append(time.perf_counter() - started)
            pause = _THINKING_SECONDS

    calls = asyncio.gather(*(repeat(n, kind) for n in range(len(users)) for kind in (True, False)))
    started = time.perf_counter()
    try:
        await during()
        seconds = time.perf_counter() - started
    finally:
        over.set()
        await calls
    return reads, writes, seconds
