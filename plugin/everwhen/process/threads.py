"""Share the process: async twins, calls that can be left behind, and loops that let others in."""

import contextvars
import functools
import os
import threading
import time
from collections.abc import Callable, Coroutine, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, ParamSpec, TypeVar

from everwhen.process.cpus import usable_cpus

_P = ParamSpec("_P")
_R = TypeVar("_R")
_T = TypeVar("_T")

_MOST_WAITING = 256
_MOST_THREADS = 8
_SECONDS_A_TURN = 0.0003


def reading(method: Callable[_P, _R]) -> Callable[_P, Coroutine[Any, Any, _R]]:
    """Run it in the event loop's own executor."""
    return _twin(method, lambda: None)


def writing(method: Callable[_P, _R]) -> Callable[_P, Coroutine[Any, Any, _R]]:
    """Run it apart: writes may wait for a lock, and would fill the loop's few threads."""
    return _twin(method, lambda: _writers(os.getpid()))


def _twin(
    method: Callable[_P, _R], executor: Callable[[], ThreadPoolExecutor | None]
) -> Callable[_P, Coroutine[Any, Any, _R]]:
    @functools.wraps(method)
    async def run(*args: _P.args, **kwargs: _P.kwargs) -> _R:
        import asyncio

        call = functools.partial(contextvars.copy_context().run, method, *args, **kwargs)
        return await asyncio.get_running_loop().run_in_executor(executor(), call)

    return run


@functools.cache
def _writers(process: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(_MOST_WAITING, "everwhen-write")


def aside(call: Callable[[], _R]) -> Future[_R]:
    """Start a call that may never return. Unlike a pool's thread, it does not hold up the exit."""
    outcome: Future[_R] = Future()

    def run() -> None:
        try:
            outcome.set_result(call())
        except BaseException as error:
            outcome.set_exception(error)

    context = contextvars.copy_context()
    try:
        threading.Thread(target=context.run, args=(run,), name="everwhen-ask", daemon=True).start()
    except RuntimeError:  # No thread can start once the interpreter is ending.
        run()
    return outcome


def politely(items: Iterable[_R]) -> Iterator[_R]:
    """For a long loop of pure Python: let other threads in between its steps.

    One that asks for the interpreter otherwise waits 5 ms, and a recall asks dozens of times.
    """
    yielded = time.perf_counter()
    for item in items:
        yield item
        if time.perf_counter() - yielded > _SECONDS_A_TURN:
            time.sleep(0)
            yielded = time.perf_counter()


def in_parallel(work: Callable[[_T], _R], items: Sequence[_T]) -> Iterator[_R]:
    """Each item's result, in order. It is for a model's passes, which let go of the GIL."""
    threads = min(len(items), usable_cpus(), _MOST_THREADS) if len(items) > 1 else 1
    if threads < 2 or not threading.main_thread().is_alive():  # Pools refuse work at exit.
        yield from map(work, items)
        return
    # The caller does the rest, since each NumPy call would make the pool wait for the GIL.
    with ThreadPoolExecutor(threads, "everwhen-model") as pool:
        yield from pool.map(work, items)
