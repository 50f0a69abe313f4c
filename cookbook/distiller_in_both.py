"""Your own model reads the chats, in LangChain and in LlamaIndex. It reads any language."""

import json
from tempfile import TemporaryDirectory

from langchain.agents import create_agent
from langchain_core.language_models import FakeListChatModel
from llama_index.core.chat_engine import SimpleChatEngine
from llama_index.core.llms import CompletionResponse, MockLLM

from everwhen import Distiller, Memory
from everwhen_langchain import EverwhenMiddleware
from everwhen_llamaindex import EverwhenMemory


def answer(quote, predicate, value):
    """What a real model would reply to the distiller's prompt."""
    noted = {"turn": 1, "quote": quote, "kind": "fact", "predicate": predicate, "value": value}
    return json.dumps({"statements": [noted | {"essential": True}]})


class ScriptedLLM(MockLLM):
    def complete(self, prompt, **_):
        return CompletionResponse(text=answer("Calço 39", "shoe_size", "39"))


# Change these lines for real models. The one that chats can be the one that reads.
model, llm = FakeListChatModel(responses=["Anotado."]), MockLLM(max_tokens=3)
reading_model = FakeListChatModel(responses=[answer("Moro em Braga", "lives_in", "Braga")])
reading_llm = ScriptedLLM()

with TemporaryDirectory() as folder:
    with Memory(folder, distiller=reading_model) as memory:
        agent = create_agent(model, middleware=[EverwhenMiddleware(memory)])
        agent.invoke(
            {"messages": [("user", "Moro em Braga. Vai chover amanhã?")]},
            {"configurable": {"user_id": "alice", "thread_id": "monday"}},
        )
        memory.flush()  # Otherwise it is read once the conversation has gone quiet.
        print("Read by LangChain's model:", memory.scoped("alice").context().text, sep="\n")

    distiller = Distiller(reading_llm, attributes={"shoe_size": "in EU sizes"}, never=["money"])
    with Memory(folder, distiller=distiller) as memory:
        alice = memory.scoped("alice")
        chat = EverwhenMemory.from_memory(alice, session="friday")
        SimpleChatEngine.from_defaults(llm=llm, memory=chat).chat("Calço 39. Há botas?")
        memory.flush()
        print("And by LlamaIndex's:", alice.context().text, sep="\n")
