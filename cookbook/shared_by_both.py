"""One memory behind a LangChain agent and a LlamaIndex chat engine: each knows what both heard."""

from tempfile import TemporaryDirectory

from langchain.agents import create_agent
from langchain_core.language_models import FakeListChatModel
from llama_index.core.chat_engine import SimpleChatEngine
from llama_index.core.llms import MockLLM

from everwhen import Memory
from everwhen_langchain import EverwhenMiddleware
from everwhen_langchain import EverwhenRetriever as LangChainRetriever
from everwhen_llamaindex import EverwhenMemory

model = FakeListChatModel(responses=["Noted."])  # Change this line for a real LangChain model.
llm = MockLLM(max_tokens=3)  # Change this line for a real LlamaIndex model.

with TemporaryDirectory() as folder, Memory(folder) as memory:
    alice = memory.scoped("alice")

    agent = create_agent(model, middleware=[EverwhenMiddleware(memory)])
    agent.invoke(
        {"messages": [{"role": "user", "content": "I moved to Lisbon last week"}]},
        {"configurable": {"user_id": "alice", "thread_id": "support"}},
    )

    chat = EverwhenMemory.from_memory(alice, session="shop")
    SimpleChatEngine.from_defaults(llm=llm, memory=chat).chat("My bicycle is a green Brompton")
    memory.flush()

    print("LlamaIndex is sent:", *chat.get("Where do I live?"), sep="\n")
    [found] = LangChainRetriever(memory=alice, k=1).invoke("Which bicycle is mine?")
    print("LangChain finds:", found.page_content)
