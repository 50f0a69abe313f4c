"""Keep a slow embedder from holding up a caller who can do without it."""

import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Any, TypeVar

from everwhen.model.errors import EmbedderError
from everwhen.process.threads import aside

_R = TypeVar("_R")

_SECONDS_TO_ANSWER = 3.0
_SECONDS_TO_GIVE_UP = 30.0


class Deadline:
    """Waits a little for each call. While one is overdue no more are made, so none pile up."""

    def __init__(self, embedder: str) -> None:
        self._embedder = embedder
        self._overdue: Future[Any] | None = None
        self._given_up_at = 0.0

    def call(self, call: Callable[[], _R]) -> _R:
        """The call's result. EmbedderError if it is late."""
        overdue = self._overdue
        if overdue is None or overdue.done() or time.monotonic() >= self._given_up_at:
            outcome = aside(call)
            if wait([outcome], _SECONDS_TO_ANSWER).done:
                self._overdue = None
                return outcome.result()
            self._overdue, self._given_up_at = outcome, time.monotonic() + _SECONDS_TO_GIVE_UP
        raise EmbedderError(
            f"The embedder {self._embedder} did not answer in {_SECONDS_TO_ANSWER:g} seconds."
        )
