"""Spread work over processes without reading a whole data set into memory."""

import multiprocessing
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import TypeVar

from everwhen import EverwhenError

_T = TypeVar("_T")
_R = TypeVar("_R")
_QUEUED_FOR_EACH_WORKER = 3


def in_order(work: Callable[[_T], _R], items: Iterable[_T], jobs: int) -> Iterator[_R]:
    """`map`, on `jobs` processes. With more than one, `work` must be picklable."""
    if jobs == 1:
        yield from map(work, items)
        return
    # A fork would copy the locks of ONNX Runtime's and Chroma's threads.
    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"))
    waiting: deque[Future[_R]] = deque()
    try:
        for item in items:
            waiting.append(pool.submit(work, item))
            if len(waiting) >= jobs * _QUEUED_FOR_EACH_WORKER:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    except BrokenProcessPool as error:
        raise EverwhenError("A worker died, perhaps for lack of memory. Try --jobs 1.") from error
    finally:
        pool.shutdown(cancel_futures=True)
