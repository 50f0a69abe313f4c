"""A LlamaIndex agent that is told something in one conversation and knows it in the next."""

import asyncio
from tempfile import TemporaryDirectory

from llama_index.core.agent.workflow import FunctionAgent
from llama_index.core.llms import ChatMessage, MockFunctionCallingLLM

from everwhen import Memory
from everwhen_llamaindex import EverwhenMemory, EverwhenToolSpec


def stand_in(messages, **_):
    """Prints what a model is sent."""
    print(*messages, sep="\n", end="\n\n")
    return ChatMessage(role="assistant", content="Noted.")


llm = MockFunctionCallingLLM(response_generator=stand_in)  # Change this line for a real model.


async def chat(user, session, words):
    print(f"--- {user.scope}, {session}")
    agent = FunctionAgent(llm=llm, tools=EverwhenToolSpec(user).to_tool_list())
    return await agent.run(words, memory=EverwhenMemory.from_memory(user, session=session))


with TemporaryDirectory() as folder, Memory(folder) as memory:
    asyncio.run(chat(memory.scoped("alice"), "monday", "I moved to Lisbon last week"))
    memory.flush()
    asyncio.run(chat(memory.scoped("alice"), "friday", "Where do I live?"))
    asyncio.run(chat(memory.scoped("ben"), "friday", "Where do I live?"))
