"""A LlamaIndex assistant that minds an allergy and an instruction months after it was told."""

import asyncio
from tempfile import TemporaryDirectory

from llama_index.core.agent.workflow import FunctionAgent
from llama_index.core.llms import ChatMessage, MockFunctionCallingLLM

from everwhen import Memory
from everwhen_llamaindex import EverwhenMemory

prompts = []


def stand_in(messages, **_):
    """Keeps what a model is sent."""
    prompts.append(messages)
    return ChatMessage(role="assistant", content="Noted.")


llm = MockFunctionCallingLLM(response_generator=stand_in)  # Change this line for a real model.
agent = FunctionAgent(llm=llm, system_prompt="You are a helpful assistant.")

YEAR = {
    "2026-01-12T19:00": "I'm allergic to peanuts.",
    "2026-02-03T08:30": "From now on, always give measurements in metric.",
    "2026-04-20T12:10": "What is the capital of Peru?",
    "2026-09-04T17:45": "Give me a recipe for a noodle salad.",
}


async def main(user):
    for now, words in YEAR.items():
        # A new conversation each time. `now` is here only to let the months pass.
        await agent.run(words, memory=EverwhenMemory.from_memory(user, now=now))
        await user.aflush()


with TemporaryDirectory() as folder, Memory(folder) as memory:
    asyncio.run(main(memory.scoped("alice", timezone="Europe/Lisbon")))

print("In September the model is sent:", *prompts[-1], sep="\n\n")
