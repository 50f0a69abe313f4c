"""A LangChain assistant that minds an allergy and an instruction months after it heard them."""

import tempfile

from langchain.agents import create_agent
from langchain_core.language_models import SimpleChatModel

from everwhen import Memory
from everwhen_langchain import EverwhenMiddleware


class KeepsItsPrompt(SimpleChatModel):
    """Needs no key: it keeps its last prompt, to show what a model gets."""

    _llm_type = "keeps-its-prompt"
    prompt: str = ""

    def _call(self, messages, *args, **kwargs):
        self.prompt = "\n\n".join(f"{message.type}: {message.text}" for message in messages)
        return "Noted."


model = KeepsItsPrompt()  # For a real model, give create_agent a name such as "openai:gpt-5".

with tempfile.TemporaryDirectory() as folder, Memory(folder) as memory:
    agent = create_agent(
        model,
        system_prompt="You are a helpful assistant.",
        middleware=[EverwhenMiddleware(memory)],
    )

    def say(day, text):
        # Each day is a new thread. An application leaves "now" out, and gets the present.
        run = {
            "user_id": "ana",
            "thread_id": day,
            "timezone": "Europe/Lisbon",
            "now": f"{day}T19:00",
        }
        reply = agent.invoke({"messages": [("user", text)]}, {"configurable": run})["messages"][-1]
        memory.flush()  # Months pass here in no time, so wait for the background reader.
        return reply

    say("2025-01-12", "I'm allergic to peanuts.")
    say("2025-02-03", "From now on, always give me measurements in metric units.")
    say("2025-04-20", "What is the capital of Australia?")
    reply = say("2025-09-05", "Give me a recipe for a Thai dinner.")

    print(model.prompt, "\n\nThe reply's prompt drew on:")
    for citation in reply.response_metadata["everwhen"]["citations"]:
        print(citation, memory.scoped("ana").get(citation).text)
