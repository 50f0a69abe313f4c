"""LangChain's own embedding and chat model objects work as the memory's embedder and distiller."""

import json

from langchain_core.embeddings import Embeddings
from langchain_core.language_models import FakeListChatModel

from everwhen import Memory
from everwhen_langchain import EverwhenRetriever
from tests.doubles import WordEmbedder
from tests.langchain_adapter.scripted import build, chat, config


class WordEmbeddings(Embeddings):
    def embed_documents(self, texts):
        return WordEmbedder().embed(texts)

    def embed_query(self, text):
        return self.embed_documents([text])[0]


def test_langchain_embeddings_find_what_words_alone_cannot(folder):
    with Memory(folder, embedder=WordEmbeddings()) as memory:
        memory.add("The automobile is parked")
        memory.add("Lunch was soup")
        memory.flush()
        [document] = EverwhenRetriever(memory=memory, k=1).invoke("car")

    assert document.page_content == "The automobile is parked"


def test_a_chat_model_distils_an_agent_s_conversation_outside_its_stream(folder):
    fact = {"turn": 1, "quote": "the hives", "kind": "fact", "predicate": "keeps", "value": "hives"}
    distiller = FakeListChatModel(responses=[json.dumps({"statements": [fact]})])
    with Memory(folder, embedder=None, extract="rules", distiller=distiller) as memory:
        agent, model = build(memory)
        stream = agent.stream(chat("Checked the hives"), config(), stream_mode="messages")
        streamed = "".join(str(chunk.text) for chunk, _ in stream)
        memory.flush()
        agent.invoke(chat("What do I keep?"), config(thread="t2"))

    assert streamed == "Noted."
    assert "keeps: hives" in model.system()
