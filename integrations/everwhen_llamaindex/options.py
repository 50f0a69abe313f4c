"""The types of the options that the memory, the retriever and the tools share."""

from collections.abc import Callable, Collection
from datetime import date

from everwhen import InvalidArgumentError

When = date | str
Now = When | Callable[[], When | None] | None
AlsoRead = Collection[str] | Callable[[], Collection[str]]


def positive(value: object, name: str) -> int:
    """A whole number above zero."""
    if isinstance(value, bool) or not isinstance(value, int) or value < 1:
        raise InvalidArgumentError(f"{name} must be a whole number above 0, not {value!r:.80}.")
    return value
