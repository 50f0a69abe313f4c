"""A tool loop on Anthropic's own SDK, with the memory's tools. It needs `pip install anthropic`."""

import json
import tempfile

import httpx2
from anthropic import Anthropic

from everwhen import Conversation, Memory


def mock_api(request):
    """Needs no key: it looks up a fact's history, and then says that it has."""
    arguments = {"subject": "user", "predicate": "lives_in"}
    block = {"type": "tool_use", "id": "call_1", "name": "history", "input": arguments}
    if len(json.loads(request.content)["messages"]) > 1:
        block = {"type": "text", "text": "Those are the places."}
    return httpx2.Response(200, json={"role": "assistant", "content": [block]})


# For the real API: client = Anthropic()
transport = httpx2.MockTransport(mock_api)
client = Anthropic(api_key="none", http_client=httpx2.Client(transport=transport))

with tempfile.TemporaryDirectory() as folder, Memory(folder) as memory:
    alice = memory.scoped("alice")
    alice.set_fact("user", "lives_in", "Oslo", valid_from="2021-04-01")
    alice.set_fact("user", "lives_in", "Lisbon", valid_from="2025-03-01")

    chat = Conversation(alice, session="friday")
    messages = [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": "Where have I lived?"},
    ]
    while messages[-1]["role"] == "user":
        reply = client.messages.create(
            model="claude-fable-5-1",
            max_tokens=1000,
            tools=chat.tools.schemas("anthropic"),
            **chat.prepare(messages).for_anthropic(cache_control={"type": "ephemeral"}),
        )
        messages.append({"role": "assistant", "content": reply.content})
        results = []
        for call in (block for block in reply.content if block.type == "tool_use"):
            result = chat.tools.call(call.name, call.input)
            print(f"The model called {call.name}:\n{result}")
            results.append({"type": "tool_result", "tool_use_id": call.id, "content": result})
        if results:
            messages.append({"role": "user", "content": results})
    chat.record(messages)

    print("Recorded:", [event.text for event in alice.events(session="friday")])
