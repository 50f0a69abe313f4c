"""Spans and metrics go only to the application's own provider, and hold no text and no name.

A process sets its providers once, so each test has a process of its own.
"""

import asyncio
import json
from contextlib import suppress

from everwhen import InvalidArgumentError, Memory
from tests.doubles import WordEmbedder
from tests.guarantees.processes import Child, run_script


def observe(pipe, folder):
    from opentelemetry import metrics, trace
    from opentelemetry.sdk.metrics import MeterProvider
    from opentelemetry.sdk.metrics.export import InMemoryMetricReader
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import SimpleSpanProcessor
    from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

    spans, reader, provider = InMemorySpanExporter(), InMemoryMetricReader(), TracerProvider()
    provider.add_span_processor(SimpleSpanProcessor(spans))
    with Memory(folder / "quorblat", embedder=WordEmbedder(), scope="quorblat") as memory:
        memory.add("Before any provider")
        trace.set_tracer_provider(provider)
        metrics.set_meter_provider(MeterProvider([reader]))
        memory.add("My quorblat is blue", session="quorblat", metadata={"quorblat": 1})
        memory.flush()
        with trace.get_tracer("app").start_as_current_span("request"):
            context = asyncio.run(memory.acontext("What colour is my quorblat?", gate=False))
        memory.scoped("no quorblat").context("quorblat")
        with suppress(InvalidArgumentError):
            memory.recall("quorblat", now="quorblat")
        memory.forget_session("quorblat")
    finished = [json.loads(span.to_json()) for span in spans.get_finished_spans()]
    return finished, json.loads(reader.get_metrics_data().to_json()), context.tokens


def test_a_provider_gets_numbers_and_the_names_of_operations_and_errors(tmp_path):
    with Child(observe, tmp_path) as child:
        spans, data, tokens = child.receive()

    assert "quorblat" not in json.dumps([spans, data])
    _, context, request, _, failed, _ = spans
    names = "add context request context recall forget_session".split()
    assert [span["name"].removeprefix("everwhen.") for span in spans] == names
    assert context["parent_id"] == request["context"]["span_id"]
    assert context["attributes"]["everwhen.tokens"] == tokens > 0
    assert failed["attributes"] == {"error.type": "InvalidArgumentError"}
    assert failed["status"]["status_code"] == "ERROR"

    [scope] = data["resource_metrics"][0]["scope_metrics"]
    points = {metric["name"]: metric["data"]["data_points"] for metric in scope["metrics"]}
    assert sum(point["count"] for point in points["everwhen.operation.duration"]) == 5
    assert points["everwhen.context.tokens"][0]["sum"] == tokens
    assert points["everwhen.context.empty"][0]["value"] == 1
    assert {"everwhen.job": "encode"} in [one["attributes"] for one in points["everwhen.backlog"]]


UNOBSERVED = """
import sys
from everwhen import Memory
from tests.doubles import WordEmbedder

with Memory(sys.argv[1], embedder=None, extract="rules") as memory:
    memory.add("hello")
    memory.context("hello")
assert "opentelemetry.trace" not in sys.modules

with Memory(sys.argv[1], embedder=WordEmbedder()) as memory:
    memory.flush()
    memory.recall("hello")
from opentelemetry import metrics, trace
print(type(trace.get_tracer_provider()).__name__, type(metrics.get_meter_provider()).__name__)
"""


def test_without_a_provider_none_is_set_up(folder):
    assert [name.count("Proxy") for name in run_script(UNOBSERVED, folder).split()] == [1, 1]
