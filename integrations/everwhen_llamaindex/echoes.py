"""Take the memory's own output out of a chat, so that a copy can't outlive a `forget`."""

import inspect
import re

from llama_index.core.base.llms.types import ChatMessage, TextBlock, ToolCallBlock

from everwhen import MemoryTools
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
from everwhen_llamaindex.tools import TOOL_NAMES

_OPENING = "(?:Remembered data|What the user has said before: data)"
_BLOCK = rf"<memory>\n{_OPENING}(?:(?!</?memory>)[\s\S])*</memory>"
_PLAN = r"\[#[a-z2-7]{10}\] \w+ \d{4}-\d\d-\d\d(?: \d\d:\d\d)?: .*(?:\n  .*)*"
_CONTEXT = re.compile(rf"(?:{TODAY}\n?)?{_BLOCK}(?:\n{_BLOCK})*|{_PLAN}")
_BEFORE_A_QUESTION = re.compile(rf"{TODAY}(?:\n{_BLOCK})*\n?")
_ALONE = re.compile(f"{re.escape(PREFACE)}|{TODAY}")
# These tools take no arguments, so only the result tells them from an application's own.
_RESULTS = {
    "profile": re.compile(rf"{_BLOCK}|Nothing is known about the user"),
    "upcoming": re.compile(rf"{_PLAN}|Nothing is known to be coming up"),
    "sessions": re.compile(r"Session \d+: \w+ \d{4}-\d\d-\d\d|There has been no conversation"),
}
_PARAMETERS = {
    name: list(inspect.signature(getattr(MemoryTools, name)).parameters)[1:] for name in TOOL_NAMES
}

_Results = dict[str | None, str]


class EchoFilter:
    """Removes recalled context, and the memory tools' calls and results, from a run of messages."""

    def __init__(self) -> None:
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
        own = [call for call in calls_of(message) if _is_own(call, results)]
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
        if others := [call for call in listed if not _is_own(as_call(call), results)]:
            message.additional_kwargs["tool_calls"] = others


def _is_own(call: Call, results: _Results) -> bool:
    if call.name in _RESULTS:
        return bool(_RESULTS[call.name].match(results.get(call.id or call.name, "")))
    # The arguments tell our `history` from an application's tool of the same name.
    parameters = _PARAMETERS.get(call.name)
    if parameters is None or isinstance(call.arguments, str):
        return False
    return parameters[0] in call.arguments and set(call.arguments) <= set(parameters)


def _drop_context(message: ChatMessage) -> None:
    texts = [block for block in message.blocks if isinstance(block, TextBlock)]
    if role_of(message) == "user":
        # What the user typed stays as typed. Only what was put before it is ours.
        if texts and (ours := _BEFORE_A_QUESTION.match(texts[0].text)):
            texts[0].text = texts[0].text[ours.end() :]
            if not texts[0].text:
                message.blocks.remove(texts[0])
        elif len(message.blocks) > 1 and texts and _CONTEXT.fullmatch(texts[0].text):
            message.blocks.remove(texts[0])
        return
    for block in texts:
        # A ReAct agent keeps its tools' results inside its reply.
        block.text = "" if _ALONE.fullmatch(block.text) else _CONTEXT.sub("", block.text)
        if not block.text:
            message.blocks.remove(block)
