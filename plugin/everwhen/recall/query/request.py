"""The checked arguments of a recall."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self, get_args

from everwhen.model import checks, limits
from everwhen.model.errors import InvalidArgumentError
from everwhen.model.results import HitKind
from everwhen.model.times import When, now_micros, optional_time

_FIELDS = ("kind", "role", "speaker", "session", "source")


@dataclass(frozen=True)
class Request:
    """Times are in microseconds. `where` and `metadata` list the values that a field may have."""

    query: str | None
    now: int
    as_of: int | None
    known_at: int | None
    where: dict[str, list[Any]]
    metadata: dict[str, list[Any]]
    previous: str | None
    exclude: tuple[str, ...]

    @classmethod
    def checked(
        cls,
        query: str | None,
        now: When | None,
        as_of: When | None,
        known_at: When | None,
        where: Mapping[str, Any] | None,
        previous: str | None,
        exclude: object,
        needs_query: bool = True,
    ) -> Self:
        """Refuse what can't be used."""
        if needs_query:
            query = checks.text(query, "query", limits.QUERY_CHARACTERS)
        elif query is not None:
            query = checks.string(query, "query", limits.QUERY_CHARACTERS)
        anchor, valid = optional_time(now, "now"), optional_time(as_of, "as_of")
        return cls(
            query if query and not query.isspace() else None,
            next(time for time in (anchor, valid, now_micros()) if time is not None),
            valid,
            optional_time(known_at, "known_at"),
            *_filters(where),
            None if previous is None else checks.string(previous, "previous"),
            checks.names(exclude, "exclude"),
        )

    @property
    def is_narrowed(self) -> bool:
        """Whether much of the scope may be out of sight."""
        return bool(self.where or self.metadata) or (self.as_of, self.known_at) != (None, None)


def _filters(where: object) -> tuple[dict[str, list[Any]], dict[str, list[Any]]]:
    if where is None:
        return {}, {}
    if not isinstance(where, Mapping):
        raise InvalidArgumentError(f"where must be a dict, not {type(where).__name__}.")
    if unknown := [name for name in where if name not in (*_FIELDS, "metadata")]:
        raise InvalidArgumentError(
            f"where has no field {unknown[0]!r:.80}. It takes {', '.join(_FIELDS)} and metadata, "
            'as in {"metadata": {"project": "atlas"}}.'
        )
    fields = {name: _any_of(where[name]) for name in _FIELDS if name in where}
    for name, values in fields.items():
        if not all(value is None or isinstance(value, str) for value in values):
            raise InvalidArgumentError(f"where[{name!r}] must be a string or a list of strings.")
    if not set(fields.get("kind", ())) <= set(get_args(HitKind)):
        raise InvalidArgumentError(f"where['kind'] must be among {', '.join(get_args(HitKind))}.")
    wanted = where.get("metadata", {})
    if isinstance(wanted, Mapping):
        wanted = {key: _any_of(value) for key, value in wanted.items()}
    return fields, checks.json_object(wanted, "where['metadata']", limits.METADATA_CHARACTERS)


def _any_of(value: object) -> list[Any]:
    return list(value) if isinstance(value, list | tuple | set | frozenset) else [value]
