"""Tell from a hosted model's exception what went wrong, whichever client raised it."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress

from everwhen.model.errors import EverwhenError

_TOO_MANY_REQUESTS = 429
_BAD_INPUT = (400, 413, 422)
_MOST_CAUSES = 8

# For a client or a wrapper that keeps only the words.
_THROTTLED = re.compile(
    r"\b429\b(?! tokens)|rate.?limit|too many requests|throttl|resource.?exhausted|per min",
    re.IGNORECASE,
)
_OVERSIZED = re.compile(
    r"too (long|large)|too many (tokens|texts|inputs)|context length|batch size", re.IGNORECASE
)


def is_throttled(error: EverwhenError) -> bool:
    """Whether the service asks for a pause."""
    if (status := status_of(error)) is not None:
        return status == _TOO_MANY_REQUESTS
    return _says(error, _THROTTLED)


def blames_the_input(error: EverwhenError) -> bool:
    """Whether the service says that the same call would fail again."""
    return not is_throttled(error) and (status_of(error) in _BAD_INPUT or _says(error, _OVERSIZED))


def seconds_asked(error: EverwhenError) -> float:
    """The pause that a Retry-After header asks for, or 0."""
    for source in _sources(error):
        headers = getattr(source, "headers", None) or {}
        with suppress(AttributeError, TypeError, ValueError):  # It may be absent, or a date.
            return float(headers.get("retry-after") or headers.get("Retry-After", ""))
    return 0.0


def status_of(error: EverwhenError) -> int | None:
    """The HTTP status of the reply, if there was one."""
    for source in _sources(error):
        if isinstance(source, Mapping):  # botocore's response.
            found = [source.get("ResponseMetadata", {}).get("HTTPStatusCode")]
        else:
            found = [getattr(source, name, None) for name in ("status_code", "status", "code")]
        for status in found:
            if isinstance(status, int) and 400 <= status < 600:
                return status
    return None


def _says(error: EverwhenError, pattern: re.Pattern[str]) -> bool:
    return any(pattern.search(f"{type(cause).__name__} {cause}") for cause in _causes(error))


def _sources(error: EverwhenError) -> Iterator[object]:
    """Clients keep the facts of a reply on the exception, or on its `response`."""
    for cause in _causes(error):
        yield cause
        yield getattr(cause, "response", None)


def _causes(error: EverwhenError) -> Iterator[BaseException]:
    """What the client raised, and whatever it had wrapped in that."""
    cause = error.__cause__
    for _ in range(_MOST_CAUSES):
        if cause is None:
            return
        yield cause
        cause = cause.__cause__ or cause.__context__
