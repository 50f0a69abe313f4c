"""Check an adapter's arguments when it is built, rather than in the middle of a run."""

from collections.abc import Collection

from everwhen import InvalidArgumentError, Memory


def checked_memory(memory: object) -> Memory:
    """The argument, if it is a Memory."""
    if not isinstance(memory, Memory):
        raise InvalidArgumentError(
            f'memory must be an everwhen Memory, such as Memory("./memory"), not {memory!r:.80}.'
        )
    return memory


def checked_names(names: object, argument: str) -> tuple[str, ...]:
    """A collection of names. One bare string would otherwise be read letter by letter."""
    if (
        isinstance(names, str)
        or not isinstance(names, Collection)
        or not all(isinstance(name, str) and name for name in names)
    ):
        raise InvalidArgumentError(
            f'{argument} must be a list of names, such as ["name"], not {names!r:.80}.'
        )
    return tuple(names)


def checked_count(count: object, argument: str, *, least: int) -> int:
    """A whole number of at least `least`."""
    if isinstance(count, bool) or not isinstance(count, int) or count < least:
        raise InvalidArgumentError(
            f"{argument} must be a whole number of at least {least}, not {count!r:.80}."
        )
    return count
