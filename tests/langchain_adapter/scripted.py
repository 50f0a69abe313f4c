"""A chat model that follows a script and keeps its prompts, and short ways to run an agent."""

import re

from langchain.agents import create_agent
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, AIMessageChunk
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, ChatResult
from langchain_core.tools import tool
from pydantic import Field

from everwhen_langchain import EverwhenMiddleware


class ScriptedModel(BaseChatModel):
    """Gives each of `replies` in turn, raising those that are errors, and then "Noted."."""

    replies: list = Field(default_factory=list)
    prompts: list = Field(default_factory=list)

    @property
    def _llm_type(self):
        return "scripted"

    def bind_tools(self, tools, **options):
        return self

    def system(self, call=-1):
        """The system prompt of one call, as text."""
        return "".join(str(m.text) for m in self.prompts[call] if m.type == "system")

    def added(self, call=-1):
        """All that was put into the prompt of one call: the date and the blocks of memories."""
        text = "\n".join(str(m.text) for m in self.prompts[call] if m.type in ("system", "human"))
        return "\n".join(re.findall(r"^Today is [^\n]*|^<memory>$.*?^</memory>", text, re.M | re.S))

    def _generate(self, messages, stop=None, run_manager=None, **options):
        return ChatResult(generations=[ChatGeneration(message=self._reply(messages))])

    def _stream(self, messages, stop=None, run_manager=None, **options):
        reply = self._reply(messages)
        first = AIMessageChunk(reply.content[:3], tool_calls=reply.tool_calls)
        yield ChatGenerationChunk(message=first)
        yield ChatGenerationChunk(message=AIMessageChunk(reply.content[3:]))

    def _reply(self, messages):
        self.prompts.append(messages)
        reply = self.replies.pop(0) if self.replies else "Noted."
        if isinstance(reply, Exception):
            raise reply
        return AIMessage(reply) if isinstance(reply, str) else reply


@tool
def weather(city: str) -> str:
    """Tell the weather in a city."""
    return f"Drizzle in {city}"


def calling(name, **arguments):
    """A reply with one tool call and no text. Its id never changes, as with some providers."""
    return AIMessage("", tool_calls=[{"name": name, "args": arguments, "id": "call_1"}])


def build(memory, *replies, before=(), after=(), options=None, **agent_options):
    """A real agent with the middleware, and its model."""
    model = ScriptedModel(replies=list(replies))
    middleware = [*before, EverwhenMiddleware(memory, **(options or {})), *after]
    return create_agent(model, middleware=middleware, **agent_options), model


def config(user="ana", thread="t1"):
    return {"configurable": {"user_id": user, **({} if thread is None else {"thread_id": thread})}}


def chat(*texts):
    """Input whose messages alternate between the user and the assistant, and have no ids."""
    roles = ("user", "assistant")
    return {"messages": [{"role": roles[i % 2], "content": text} for i, text in enumerate(texts)]}


def recorded(memory, user="ana"):
    """The text of every message in a user's log, revisions included."""
    return [event.text for event in memory.scoped(user).events(kind="message")]


def current(memory, user="ana"):
    """The text of each message that is remembered as current."""
    events = memory.scoped(user).events(kind="message", current=True)
    return [event.text for event in events if "abandoned" not in event.metadata]


def roles(memory, user="ana"):
    return [event.role for event in memory.scoped(user).events(kind="message")]
