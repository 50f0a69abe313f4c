"""What a memory must do to be measured."""

from collections.abc import Sequence
from datetime import datetime
from typing import Protocol

from everwhen_evals.data.cases import Session


class System(Protocol):
    """A memory for one history, made as `Class(folder, embedder, **options)`.

    `folder` is an empty, temporary `Path`, and `embedder` has `embed(texts)`. Only `add` and
    `search` are required.
    """

    def add(self, sessions: Sequence[Session]) -> None:
        """Store these turns. It may be called again, also with more turns of the same session."""
        raise NotImplementedError

    def search(self, query: str, k: int, now: datetime) -> Sequence[str]:
        """The ids of the `k` best turns, best first. Fewer means that there are no more."""
        raise NotImplementedError

    def flush(self) -> None:
        """Return once all that was added is fully indexed."""
        return

    def context(self, query: str, budget: int, now: datetime) -> str | None:
        """Text for a prompt in `budget` tokens. With None, the best whole turns are packed."""
        return None

    def close(self) -> None:
        """Release files and threads."""
        return
