"""LlamaIndex's own embedding and LLM objects work in the core, and never block the loop."""

import asyncio
import json
import threading

import pytest
from llama_index.core.embeddings import BaseEmbedding
from llama_index.core.llms import CompletionResponse, MockLLM

from everwhen import Memory
from everwhen_llamaindex import EverwhenMemory, EverwhenRetriever, EverwhenToolSpec
from tests.doubles import WordEmbedder
from tests.llamaindex_adapter.scripted import assistant, text, user


class WordEmbedding(BaseEmbedding):
    def _get_text_embedding(self, text):
        return WordEmbedder().embed([text])[0]

    def _get_query_embedding(self, query):
        return self._get_text_embedding(query)

    async def _aget_query_embedding(self, query):
        return self._get_text_embedding(query)


def test_a_llamaindex_embedding_finds_by_meaning(folder):
    with Memory(folder, embedder=WordEmbedding(model_name="words")) as memory:
        memory.add("The puppy sleeps")
        memory.add("The invoice is late")
        memory.flush()

        assert EverwhenRetriever(memory).retrieve("dog")[0].text == "The puppy sleeps"


class Distilling(MockLLM):
    def complete(self, prompt, formatted=False, **kwargs):
        fact = {"turn": 1, "quote": "reeds", "kind": "fact", "predicate": "makes", "value": "reeds"}
        return CompletionResponse(text=json.dumps({"statements": [fact]}))


def test_a_llamaindex_llm_distils_facts_that_are_erased_with_their_turn(folder):
    with Memory(folder, embedder=None, extract="rules", distiller=Distilling()) as memory:
        chat = EverwhenMemory.from_memory(memory.scoped("default"), session="chat")
        chat.put_messages([user("Making reeds again tonight"), assistant("Good luck.")])
        memory.flush()
        assert [fact.value for fact in memory.facts("user", "makes")] == ["reeds"]

        memory.forget_session("chat")

        assert memory.facts() == []


ASKED = "Where does my puppy sleep?"


async def retrieve(memory):
    return (await EverwhenRetriever(memory).aretrieve(ASKED))[0].text


async def get(memory):
    return text(await EverwhenMemory.from_memory(memory.scoped("default")).aget(ASKED))


async def use_tool(memory):
    return (await EverwhenToolSpec(memory.scoped("default")).to_tool_list()[0].acall(ASKED)).content


@pytest.mark.parametrize("recall", [retrieve, get, use_tool])
async def test_the_loop_runs_while_the_embedder_works(folder, embedder, recall):
    loop, beats = asyncio.get_running_loop(), []

    def wait_for_a_heartbeat(texts):
        if texts == [ASKED]:
            beat = threading.Event()
            loop.call_soon_threadsafe(beat.set)
            beats.append(beat.wait(10))
        return embedder.embed(texts)

    async with Memory(folder, embedder=wait_for_a_heartbeat) as memory:
        await memory.aadd("The puppy sleeps")
        await memory.aflush()

        assert "The puppy sleeps" in await recall(memory)
    assert beats == [True]
