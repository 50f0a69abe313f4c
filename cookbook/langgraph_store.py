"""A LangGraph graph that keeps each user's notes in a durable, searchable, erasable store."""

import tempfile
import uuid

from langchain_core.language_models import ParrotFakeChatModel
from langgraph.graph import START, MessagesState, StateGraph

from everwhen import Memory
from everwhen_langchain import EverwhenStore

# It needs no key, and repeats its prompt.
model = ParrotFakeChatModel()  # For a real model, change this line to any LangChain chat model.


def reply(state, runtime):
    namespace = ("users", runtime.context["user_id"], "notes")
    text = str(state["messages"][-1].text)
    if not text.endswith("?"):
        runtime.store.put(namespace, uuid.uuid4().hex, {"text": text})
        return {"messages": [("assistant", "Noted.")]}
    notes = [item.value["text"] for item in runtime.store.search(namespace, query=text, limit=1)]
    answer = model.invoke(f"Notes: {notes}\nQuestion: {text}")
    return {"messages": [("assistant", answer.text)]}


with tempfile.TemporaryDirectory() as folder, Memory(folder) as memory:
    store = EverwhenStore(memory, scope_from=lambda namespace: namespace[1])
    graph = StateGraph(MessagesState).add_node(reply).add_edge(START, "reply").compile(store=store)

    def say(user, text):
        result = graph.invoke({"messages": [("user", text)]}, context={"user_id": user})
        return result["messages"][-1].text

    say("ana", "I cycle to work.")
    say("ana", "My favourite food is ramen.")
    say("ben", "My favourite food is paella.")
    print(say("ana", "What food do I like?"))

    memory.scoped("ana").forget_scope()
    assert store.search(("users", "ana")) == []
    assert len(store.search(("users", "ben"))) == 1
