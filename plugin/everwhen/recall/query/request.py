"""The checked arguments of a recall."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, Self

from everwhen.model import checks, limits
from everwhen.model.times import Clock, When
from everwhen.recall.query.filters import Filters


@dataclass(frozen=True)
class Request:
    """`now` is local time. `as_of` and `known_at` are in microseconds."""

    clock: Clock
    now: datetime
    query: str | None = None
    as_of: int | None = None
    known_at: int | None = None
    filters: Filters = field(default_factory=Filters)
    previous: str | None = None
    exclude: tuple[str, ...] = ()

    @classmethod
    def checked(
        cls,
        clock: Clock,
        query: str | None = None,
        now: When | None = None,
        as_of: When | None = None,
        known_at: When | None = None,
        where: Mapping[str, Any] | None = None,
        previous: str | None = None,
        exclude: object = (),
    ) -> Self:
        """Refuse what can't be used. A blank query is none."""
        if query is not None:
            query = checks.string(query, "query", limits.QUERY_CHARACTERS)
        return cls(
            clock,
            clock.moment(as_of, "as_of") if now is None else clock.moment(now, "now"),
            query if query and not query.isspace() else None,
            clock.micros(as_of, "as_of"),
            clock.micros(known_at, "known_at"),
            Filters.checked(where, clock),
            None if previous is None else checks.string(previous, "previous"),
            checks.names(exclude, "exclude"),
        )

    @property
    def is_narrowed(self) -> bool:
        """Whether much of the scope may be out of sight."""
        return bool(self.filters) or self.is_dated

    @property
    def is_dated(self) -> bool:
        """Whether it asks how things were, or what was known, at some time."""
        return (self.as_of, self.known_at) != (None, None)

    @property
    def unfiltered(self) -> Self:
        """The same, of the whole scope."""
        return replace(self, filters=Filters(), exclude=())
