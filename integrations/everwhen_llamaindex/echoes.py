"""Take the memory's own output out of a chat, so that a copy can't outlive a `forget`."""

import re

from llama_index.core.base.llms.types import ChatMessage, TextBlock, ToolCallBlock

from everwhen import Conversation
from everwhen_llamaindex.messages import (
    Call,
    answered_call,
    as_call,
    calls_of,
    copied,
    role_of,
    text_of,
)
from everwhen_llamaindex.prompt import PREFACE, TODAY

_DATE = re.compile(rf"{TODAY}\n?")
_BEFORE_A_QUESTION = re.compile(rf"{TODAY}(?:\n<memory>\n.*?</memory>)*\n?", re.DOTALL)

_Results = dict[str | None, str]


class EchoFilter:
    """Removes recalled context, and the memory tools' calls and results, from a run of messages."""

    def __init__(self, conversation: Conversation) -> None:
        self._conversation = conversation
        # A result may be put later than its call.
        self._unanswered: list[str] = []

    def clean(self, messages: list[ChatMessage]) -> list[ChatMessage]:
        """Copies of the messages without echoes, less the results of memory tools."""
        results = {answered_call(one): text_of(one) for one in messages if answered_call(one)}
        return [kept for one in messages if (kept := self._clean(one, results))]

    def _clean(self, message: ChatMessage, results: _Results) -> ChatMessage | None:
        if (answered := answered_call(message)) in self._unanswered:
            self._unanswered.remove(answered)
            return None
        message = copied(message)
        self._drop_own_calls(message, results)
        _drop_context(message)
        return message

    def _drop_own_calls(self, message: ChatMessage, results: _Results) -> None:
        own = [call for call in calls_of(message) if self._is_own(call, results)]
        if not own:
            return
        # Providers that give a call no id answer it by the tool's name.
        self._unanswered += [call.id or call.name for call in own]
        message.blocks = [
            block
            for block in message.blocks
            if not (isinstance(block, ToolCallBlock) and as_call(block) in own)
        ]
        listed = message.additional_kwargs.pop("tool_calls", None) or []
        if others := [call for call in listed if not self._is_own(as_call(call), results)]:
            message.additional_kwargs["tool_calls"] = others

    def _is_own(self, call: Call, results: _Results) -> bool:
        result = results.get(call.id or call.name)
        if result is None and not call.arguments:  # Nothing tells it from an application's tool.
            return False
        return self._conversation.is_memory_call(call.name, call.arguments, result)


def _drop_context(message: ChatMessage) -> None:
    texts = [block for block in message.blocks if isinstance(block, TextBlock)]
    if role_of(message) == "user":
        # What the user typed stays as typed. Only what was put before it is ours.
        for first in texts[:1]:
            if ours := _BEFORE_A_QUESTION.match(first.text):
                first.text = first.text[ours.end() :]
            elif len(message.blocks) > 1 and not Conversation.without_memories(first.text):
                first.text = ""
    else:
        for block in texts:
            # A ReAct agent keeps its tools' results inside its reply.
            text = _DATE.sub("", "" if block.text == PREFACE else block.text)
            kept = Conversation.without_memories(text)
            block.text = text if kept == text.strip() else kept
    message.blocks = [one for one in message.blocks if not isinstance(one, TextBlock) or one.text]
