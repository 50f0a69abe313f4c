"""What the log needs of a database."""

from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, Protocol


class Connection(Protocol):
    """Runs SQL whose parameters are written as question marks."""

    def rows(self, sql: str, parameters: Sequence[object] = ()) -> list[tuple[Any, ...]]:
        """Run one statement and return whatever rows it gives."""

    def run(self, sql: str, parameters: Sequence[object] = ()) -> None:
        """Run one statement whose result is not needed. It may wait to go with the next."""

    def changes(self, sql: str, parameters: Sequence[object]) -> int:
        """Run one statement and return how many rows it changed."""

    def many(self, sql: str, parameters: Iterable[Sequence[object]]) -> None:
        """Run one statement for each set of parameters."""

    def lock_all(self) -> None:
        """Keep out, until this transaction ends, every writer that has a key."""


class Database(Protocol):
    """SQLite or PostgreSQL. Every failure surfaces as a StoreError."""

    label: str
    folder: Path | None

    def read(self, *, snapshot: bool = False) -> AbstractContextManager[Connection]:
        """A connection to read from; with `snapshot`, all its reads see one moment."""

    def write(self, *keys: bytes) -> AbstractContextManager[Connection]:
        """A transaction that is durable once the block ends. It keeps out others with its keys."""

    def lease(self, job: str, scope: int) -> AbstractContextManager[bool]:
        """Try to become the one worker, in any process, that does `job` for a scope."""

    def scrub(self, *, patient: bool = True) -> None:
        """Destroy the copies of erased rows that the database keeps for itself.

        Unless `patient`, it gives up silently if a reader is in the way.
        """

    def vacuum(self) -> None:
        """Rewrite the tables without their free space."""

    def close(self) -> None:
        """Release the connections. Later calls fail."""


def marks(values: Sequence[object]) -> str:
    """The parameter marks for `IN (...)`."""
    return ",".join("?" * len(values))
