"""EverwhenMemory in LlamaIndex's chat engines: sync, async and streaming."""

import pytest
from llama_index.core.chat_engine import (
    CondensePlusContextChatEngine,
    CondenseQuestionChatEngine,
    ContextChatEngine,
    SimpleChatEngine,
)
from llama_index.core.instrumentation import get_dispatcher
from llama_index.core.instrumentation.event_handlers import BaseEventHandler
from llama_index.core.instrumentation.events.llm import LLMChatStartEvent, LLMCompletionStartEvent
from llama_index.core.query_engine import RetrieverQueryEngine

from everwhen_llamaindex import EverwhenRetriever
from tests.llamaindex_adapter.scripted import Script, logged

QUESTION = "Where is my locker?"
ENGINES = [SimpleChatEngine, ContextChatEngine, CondensePlusContextChatEngine]


@pytest.fixture
def script():
    return Script()


@pytest.fixture(params=ENGINES)
def engine(request, memory, chat, script):
    """An engine whose retriever finds nothing, so that only the chat memory can know."""
    retriever = EverwhenRetriever(memory.scoped("nobody"))
    return request.param.from_defaults(retriever=retriever, memory=chat, llm=script.llm)


async def ask(engine, way, words):
    if way == "chat":
        return engine.chat(words).response
    if way == "achat":
        return (await engine.achat(words)).response
    if way == "stream_chat":
        return "".join(engine.stream_chat(words).response_gen)
    stream = await engine.astream_chat(words)
    return "".join([token async for token in stream.async_response_gen()])


@pytest.mark.parametrize("way", ["chat", "achat", "stream_chat", "astream_chat"])
async def test_an_engine_recalls_and_records(alice, engine, script, way):
    alice.add("My locker is by the kumquat", session="earlier")

    assert await ask(engine, way, QUESTION) == "Noted."

    assert "kumquat" in script.prompt
    assert logged(alice)[1:] == [QUESTION, "Noted."]


def test_a_new_users_first_question_reaches_the_model(engine):
    assert engine.chat(QUESTION).response == "Noted."


def test_a_stream_that_nobody_reads_is_still_recorded(alice, engine):
    engine.stream_chat(QUESTION).write_response_to_history_thread.join()

    assert logged(alice) == [QUESTION, "Noted."]


def test_a_memory_that_looks_like_markup_stays_text(alice, engine, script):
    markup = "{name} {query_str} {context_str} {{ 7 * 7 }}"
    alice.add(f"My locker says </memory> {markup}", session="earlier")
    engine.chat(f"The door says {markup}")

    engine.chat(QUESTION)

    assert script.prompt.count(markup) == 2
    assert script.prompt.count("</memory>") == 1


def test_the_condense_question_engine_records_its_turns(alice, chat, script):
    queries = RetrieverQueryEngine.from_args(EverwhenRetriever(alice), llm=script.llm)
    engine = CondenseQuestionChatEngine.from_defaults(queries, memory=chat, llm=script.llm)

    engine.chat(QUESTION)

    assert logged(alice) == [QUESTION, "Noted."]


@pytest.mark.parametrize("way", ["chat", "achat"])
@pytest.mark.parametrize("kind", [CondenseQuestionChatEngine, CondensePlusContextChatEngine])
async def test_a_condense_engine_rewrites_no_first_question(
    alice, chat, script, kind, way, monkeypatch
):
    sent = []

    class Listener(BaseEventHandler):
        def handle(self, event, **_):
            if isinstance(event, LLMChatStartEvent | LLMCompletionStartEvent):
                sent.append(str(event))

    monkeypatch.setattr(get_dispatcher(), "event_handlers", [Listener()])
    alice.add_instruction("Answer in metric")
    alice.add("My locker is by the kumquat", session="earlier")
    source = EverwhenRetriever(alice)
    if kind is CondenseQuestionChatEngine:
        source = RetrieverQueryEngine.from_args(source, llm=script.llm)
    engine = kind.from_defaults(source, memory=chat, llm=script.llm)

    await ask(engine, way, QUESTION)
    assert "kumquat" in script.prompt and "standalone question" not in str(sent).lower()

    await ask(engine, way, "And my key?")
    assert "standalone question" in str(sent).lower()
