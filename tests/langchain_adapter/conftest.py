"""Fixtures for the LangChain adapter's tests."""

import asyncio

import pytest


def pytest_configure(config):
    # langchain-tests uses this mark on import, and the plugin that declares it is switched off.
    config.addinivalue_line("markers", "benchmark: used inside langchain-tests")


async def _drain(stream):
    return [chunk async for chunk in stream]


_WAYS = {
    "invoke": lambda agent, *args, **options: agent.invoke(*args, **options),
    "ainvoke": lambda agent, *args, **options: _run(agent.ainvoke(*args, **options)),
    "stream": lambda agent, *args, **options: list(
        agent.stream(*args, stream_mode="messages", **options)
    ),
    "astream": lambda agent, *args, **options: _run(
        _drain(agent.astream(*args, stream_mode="messages", **options))
    ),
}


def _run(coroutine):
    # With a loop factory the thread's current loop, which pytest-asyncio owns, is left alone.
    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        return runner.run(coroutine)


@pytest.fixture(params=_WAYS)
def run(request):
    """Runs an agent: sync and async, whole and token by token."""
    return _WAYS[request.param]
