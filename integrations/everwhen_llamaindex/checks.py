"""Refuse a bad argument when an adapter is made, rather than in the middle of a chat."""

from collections.abc import Collection
from contextlib import suppress
from datetime import date, datetime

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


def choice(value: object, name: str, choices: tuple[str, ...]) -> None:
    """One of a few words."""
    if value not in choices:
        listed = " or ".join(f'"{one}"' for one in choices)
        raise InvalidArgumentError(f"{name} must be {listed}, not {value!r:.80}.")


def profile(value: object) -> bool | float:
    """Whether there is a standing part, or its share of the budget."""
    if isinstance(value, bool) or (isinstance(value, int | float) and 0 <= value <= 1):
        return value
    raise InvalidArgumentError(
        f"profile must be True, False or a share from 0 to 1, not {value!r:.80}."
    )


def moment(now: object) -> datetime | None:
    """What stands in for the present. It has a zone only if it was given one."""
    if now is None or isinstance(now, datetime):
        return now
    if isinstance(now, date | str):
        with suppress(ValueError):
            return datetime.fromisoformat(str(now).strip())
    raise InvalidArgumentError(
        f"now must be a datetime, a date or an ISO date such as 2025-03-01, not {now!r:.80}."
    )


def scopes(store: Memory, also_read: Collection[str]) -> list[str]:
    """The names of further scopes to read."""
    if isinstance(also_read, str) or not isinstance(also_read, Collection):
        raise InvalidArgumentError(
            f'also_read must be a list of scopes, such as ["handbook"], not {also_read!r:.80}.'
        )
    return [store.scoped(name).scope for name in also_read]
