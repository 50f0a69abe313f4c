"""A chat on OpenAI's own SDK that remembers across conversations. It needs `pip install openai`."""

import json
import tempfile

import httpx2
from openai import OpenAI

from everwhen import Conversation, Memory


def mock_api(request):
    """Needs no key: it prints what a model would be sent."""
    for message in json.loads(request.content)["messages"]:
        content = message["content"]
        text = content if isinstance(content, str) else "".join(part["text"] for part in content)
        print(f"{message['role']}: {text}")
    reply = {"role": "assistant", "content": "Noted."}
    return httpx2.Response(200, json={"choices": [{"message": reply}]})


# For the real API: client = OpenAI()
client = OpenAI(api_key="none", http_client=httpx2.Client(transport=httpx2.MockTransport(mock_api)))

with tempfile.TemporaryDirectory() as folder, Memory(folder) as memory:

    def say(user, session, words):
        print(f"\n--- {user}, {session}")
        messages = [{"role": "user", "content": words}]
        chat = Conversation(memory.scoped(user), session=session)
        completion = client.chat.completions.create(**chat.prepare(messages).for_openai("gpt-5.6"))
        chat.record([*messages, completion.choices[0].message])

    say("alice", "monday", "I moved to Lisbon last week.")
    memory.flush()  # Days pass here in no time, so wait for the background reader.
    say("alice", "friday", "Where do I live?")
    say("ben", "friday", "Where do I live?")
