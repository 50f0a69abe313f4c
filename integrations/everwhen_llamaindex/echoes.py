"""Take the memory's own output out of a chat, so that a copy can't outlive a `forget`."""

import inspect
import re

from llama_index.core.base.llms.types import ChatMessage, TextBlock, ToolCallBlock

from everwhen import MemoryTools
from everwhen_llamaindex.messages import Call, answered_call, as_call, calls_of, copied, role_of
from everwhen_llamaindex.prompt import PREFACE
from everwhen_llamaindex.tools import TOOL_NAMES

_CONTEXT = re.compile(r"<memory>\nRemembered data(?:(?!</?memory>).)*</memory>", re.DOTALL)
_PARAMETERS = {
    name: list(inspect.signature(getattr(MemoryTools, name)).parameters)[1:] for name in TOOL_NAMES
}


class EchoFilter:
    """Removes recalled context, and the memory tools' calls and results, from a run of messages."""

    def __init__(self) -> None:
        # A result may be put later than its call.
        self._unanswered: list[str] = []

    def clean(self, message: ChatMessage) -> ChatMessage | None:
        """A copy of the message without echoes, or None if it is the result of a memory tool."""
        if (answered := answered_call(message)) in self._unanswered:
            self._unanswered.remove(answered)
            return None
        message = copied(message)
        self._drop_own_calls(message)
        _drop_context(message)
        return message

    def _drop_own_calls(self, message: ChatMessage) -> None:
        own = [call for call in calls_of(message) if _is_own(call)]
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
        if others := [call for call in listed if not _is_own(as_call(call))]:
            message.additional_kwargs["tool_calls"] = others


def _is_own(call: Call) -> bool:
    # The arguments tell our `history` from an application's tool of the same name.
    parameters = _PARAMETERS.get(call.name)
    if parameters is None or isinstance(call.arguments, str):
        return False
    return parameters[0] in call.arguments and set(call.arguments) <= set(parameters)


def _drop_context(message: ChatMessage) -> None:
    texts = [block for block in message.blocks if isinstance(block, TextBlock)]
    if role_of(message) == "user":
        # What the user typed stays as typed. Only a whole block put before it is ours.
        if len(message.blocks) > 1 and texts and _CONTEXT.fullmatch(texts[0].text):
            message.blocks.remove(texts[0])
        return
    for block in texts:
        # A ReAct agent keeps its tools' results inside its reply.
        block.text = "" if block.text == PREFACE else _CONTEXT.sub("", block.text)
        if not block.text:
            message.blocks.remove(block)
