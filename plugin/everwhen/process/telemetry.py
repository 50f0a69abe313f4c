"""OpenTelemetry spans and metrics, for an application that has set up a provider.

They hold numbers and the names of operations and errors: never a user's text or a scope's name.
"""

import functools
import sys
import time
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

from everwhen.model.results import Context

_P = ParamSpec("_P")
_R = TypeVar("_R")


def observed(method: Callable[_P, _R]) -> Callable[_P, _R]:
    """Report each call of a method."""
    operation = {"everwhen.operation": method.__name__}

    @functools.wraps(method)
    def run(*args: _P.args, **kwargs: _P.kwargs) -> _R:
        if not _is_set_up():
            return method(*args, **kwargs)
        from opentelemetry import trace

        started, labels = time.perf_counter(), dict(operation)
        # An error's message may quote its input, so only its type is recorded.
        with trace.get_tracer("everwhen").start_as_current_span(
            f"everwhen.{method.__name__}", record_exception=False, set_status_on_exception=False
        ) as span:
            try:
                result = method(*args, **kwargs)
                span.set_attributes(_figures(result))
                return result
            except Exception as error:
                labels["error.type"] = type(error).__name__
                span.set_attribute("error.type", labels["error.type"])
                span.set_status(trace.StatusCode.ERROR)
                raise
            finally:
                _instruments()["duration"].record(time.perf_counter() - started, labels)

    return run


def report_backlog(job: str, events: int) -> None:
    """Say how many events of the scope in hand a job has yet to read."""
    if _is_set_up():
        _instruments()["backlog"].record(events, {"everwhen.job": job})


def _is_set_up() -> bool:
    """An application that has set up a provider has imported the API, so we never have to."""
    trace, metrics = (sys.modules.get(f"opentelemetry.{name}") for name in ("trace", "metrics"))
    getters = (
        getattr(trace, "get_tracer_provider", None),
        getattr(metrics, "get_meter_provider", None),
    )
    return any(get and "Proxy" not in type(get()).__name__ for get in getters)


def _figures(result: object) -> dict[str, int]:
    if isinstance(result, Context):
        _instruments()["tokens"].record(result.tokens)
        _instruments()["empty"].add(int(not result))
        return {"everwhen.hits": len(result.hits), "everwhen.tokens": result.tokens}
    return {"everwhen.results": len(result)} if isinstance(result, list) else {}


@functools.cache
def _instruments() -> dict[str, Any]:
    from opentelemetry import metrics

    meter, seconds = metrics.get_meter("everwhen"), [0.001 * 2**n for n in range(15)]
    return {
        "duration": meter.create_histogram(
            "everwhen.operation.duration", "s", explicit_bucket_boundaries_advisory=seconds
        ),
        "tokens": meter.create_histogram("everwhen.context.tokens", "{token}"),
        "empty": meter.create_counter("everwhen.context.empty", "{context}"),
        "backlog": meter.create_histogram("everwhen.backlog", "{event}"),
    }
