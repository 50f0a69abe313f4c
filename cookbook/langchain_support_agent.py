"""One LangChain support agent that remembers each of many customers, and shares a handbook."""

import tempfile

from langchain.agents import create_agent
from langchain_core.language_models import SimpleChatModel

from everwhen import Memory
from everwhen_langchain import EverwhenMiddleware


class ShowsItsPrompt(SimpleChatModel):
    """Needs no key: it answers a question with its prompt, to show what a model gets."""

    _llm_type = "shows-its-prompt"

    def _call(self, messages, *args, **kwargs):
        prompt = "\n\n".join(f"{message.type}: {message.text}" for message in messages)
        return prompt if messages[-1].text.partition("\n")[0].endswith("?") else "Noted."


model = ShowsItsPrompt()  # For a real model, change this line: model = "openai:gpt-5"

with tempfile.TemporaryDirectory() as folder, Memory(folder) as memory:
    memory.scoped("handbook").add_document(
        "A kettle can be returned within 30 days.", source="returns.md"
    )
    agent = create_agent(
        model,
        system_prompt="You are a shop's support agent.",
        middleware=[EverwhenMiddleware(memory, also_read=["handbook"])],
    )

    def say(customer, thread, text):
        config = {"configurable": {"user_id": customer, "thread_id": thread}}
        return agent.invoke({"messages": [("user", text)]}, config)["messages"][-1].text

    say("ana", "monday", "My kettle from order ORD-2041 leaks.")
    say("ben", "monday", "My kettle from order ORD-7733 arrived dented.")

    # New threads: each prompt holds the handbook and that customer's own order, and no other.
    for customer in ("ana", "ben"):
        print(f"--- {customer}\n{say(customer, 'friday', 'Can I return the kettle I ordered?')}\n")
