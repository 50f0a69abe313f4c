"""Refuse a bad argument when an adapter is made, rather than in the middle of a chat."""

from collections.abc import Collection

from everwhen import InvalidArgumentError, Memory


def memory(value: object) -> Memory:
    """An everwhen Memory. LlamaIndex has a class of the same name, which is easily passed."""
    if not isinstance(value, Memory):
        found = f"{type(value).__module__}.{type(value).__qualname__}"
        raise InvalidArgumentError(
            f"memory must be an everwhen.Memory, not {found}. "
            'Pass one such as everwhen.Memory("./memory").scoped("alice").'
        )
    return value


def positive(value: object, name: str) -> int:
    """A whole number above zero."""
    if isinstance(value, bool) or not isinstance(value, int) or value < 1:
        raise InvalidArgumentError(f"{name} must be a whole number above 0, not {value!r:.80}.")
    return value


def scopes(store: Memory, also_read: Collection[str]) -> list[str]:
    """The names of further scopes to read."""
    if isinstance(also_read, str) or not isinstance(also_read, Collection):
        raise InvalidArgumentError(
            f'also_read must be a list of scopes, such as ["handbook"], not {also_read!r:.80}.'
        )
    return [store.scoped(name).scope for name in also_read]
