"""A scripted LLM that keeps its prompts, and short ways to write messages."""

import pytest
from llama_index.core.base.llms.types import ChatMessage, ToolCallBlock
from llama_index.core.llms.mock import MockFunctionCallingLLM

# Making an agent reads every attribute of a pydantic model, the deprecated ones too.
MAKES_AGENTS = pytest.mark.filterwarnings("ignore::pydantic.PydanticDeprecationWarning")


class Script:
    """Gives its replies in order, then "Noted." for ever. An exception among them is raised."""

    def __init__(self, *replies):
        self.replies = list(replies)
        self.prompts = []
        self.llm = MockFunctionCallingLLM(response_generator=self._reply, is_chat_model=True)

    @property
    def prompt(self):
        """The text of the latest prompt."""
        return text(self.prompts[-1])

    def _reply(self, messages, **_):
        self.prompts.append([message.model_copy(deep=True) for message in messages])
        reply = self.replies.pop(0) if self.replies else "Noted."
        if isinstance(reply, Exception):
            raise reply
        return assistant(reply) if isinstance(reply, str) else reply


def user(content):
    return ChatMessage(role="user", content=content)


def assistant(content):
    return ChatMessage(role="assistant", content=content)


def call(name, id="call-1", **arguments):
    return assistant([ToolCallBlock(tool_call_id=id, tool_name=name, tool_kwargs=arguments)])


def result(content, id="call-1"):
    return ChatMessage(role="tool", content=content, additional_kwargs={"tool_call_id": id})


def text(messages):
    return "\n".join(message.content or "" for message in messages)


def window(messages):
    """The prompt without what the memory added."""
    own = [
        message.model_copy(update={"blocks": [b for b in message.blocks if not is_added(b)]})
        for message in messages
        if message.role != "system"
    ]
    return [message for message in own if message.blocks]


def recalled(messages):
    return "\n".join(b.text for message in messages for b in message.blocks if is_added(b))


def is_added(block):
    return getattr(block, "text", "").startswith(("[Today is", "<memory>"))


def logged(memory):
    return [event.text for event in memory.events(kind="message")]
