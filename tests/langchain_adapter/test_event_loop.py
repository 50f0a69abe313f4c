"""No async form reads or writes the memory on the event loop."""

import asyncio
import threading

import pytest

from everwhen import Memory
from everwhen_langchain import EverwhenRetriever, EverwhenStore, memory_tools
from tests.doubles import WordEmbedder
from tests.langchain_adapter.scripted import build, chat, config

CALLS = {
    "middleware": lambda memory: build(memory)[0].ainvoke(chat("Where are my bees?"), config()),
    "retriever": lambda memory: EverwhenRetriever(memory=memory).ainvoke("Where are my bees?"),
    "tool": lambda memory: memory_tools(memory)[0].ainvoke({"query": "My bees?"}, config()),
    "store": lambda memory: EverwhenStore(memory).asearch(("notes",), query="My bees?"),
}


def waiting_for_a_heartbeat(function, beats):
    """A slow `function`, which goes on once the loop has run something else, or gives up."""
    loop = asyncio.get_running_loop()

    def slow(*args, **options):
        beat = threading.Event()
        loop.call_soon_threadsafe(beat.set)
        beats.append(beat.wait(10))
        return function(*args, **options)

    return slow


@pytest.mark.parametrize("call", CALLS)
async def test_the_loop_keeps_time_beside_a_slow_embedder(folder, call):
    embedder, beats = WordEmbedder(), []
    with Memory(folder, scope="ana", embedder=embedder) as memory:
        memory.add("I keep bees")
        EverwhenStore(memory).put(("notes",), "k", {"text": "I keep bees"})
        memory.flush()
        embedder.embed = waiting_for_a_heartbeat(embedder.embed, beats)
        await CALLS[call](memory)

        assert beats and all(beats)


async def test_the_loop_keeps_time_beside_the_middleware_s_writes(memory, monkeypatch):
    beats = []
    monkeypatch.setattr(Memory, "add_messages", waiting_for_a_heartbeat(Memory.add_messages, beats))
    await CALLS["middleware"](memory)

    assert beats == [True, True]
