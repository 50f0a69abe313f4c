"""Hold off the garbage collector while much is loaded."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def paused_collector(large: bool) -> Iterator[None]:
    """Loading makes very many objects and no cycles; the collector would walk them many times."""
    paused = large and gc.isenabled()
    if paused:
        gc.disable()
    try:
        yield
    finally:
        if paused:
            gc.enable()
