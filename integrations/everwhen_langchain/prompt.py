"""Put memories into a prompt so that a provider's cached prefix, history included, stays valid."""

from collections.abc import Sequence
from itertools import takewhile
from typing import Any, Literal, TypeVar

from langchain_core.messages import BaseMessage, SystemMessage

from everwhen_langchain.messages import role_of
from everwhen_langchain.recalling import Recollection

Placement = Literal["message", "system"]
_Message = TypeVar("_Message", bound=BaseMessage)

DATE_TOKENS = 16
# In a copy's response_metadata, which no provider is sent: the length of its own content.
_OWN_LENGTH = "everwhen_own_length"
_DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


def with_memories(
    messages: Sequence[BaseMessage], recollection: Recollection, placement: Placement
) -> list[BaseMessage]:
    """A whole prompt, with copies in place of the messages that are added to."""
    prompt, context, today = list(messages), recollection.context, recollection.today
    if not context:
        return prompt
    standing = context.text
    if placement == "message":
        dated = f"Today is {_DAYS[today.weekday()]}, {today}." if today else ""
        recalled = "\n".join(filter(None, (dated, context.recalled)))
        if (newest := _newest_request(prompt)) is None:
            standing = "\n".join(filter(None, (context.standing, recalled)))
        else:
            standing, prompt[newest] = context.standing, _extended(prompt[newest], recalled)
    if not standing:
        return prompt
    leading = len(list(takewhile(lambda message: isinstance(message, SystemMessage), prompt)))
    if leading:
        prompt[leading - 1] = _extended(prompt[leading - 1], standing)
        return prompt
    return [_extended(SystemMessage(""), standing), *prompt]


def without_memories(message: _Message) -> _Message:
    """A message as it was before `with_memories`."""
    if _OWN_LENGTH not in message.response_metadata:
        return message
    metadata = dict(message.response_metadata)
    content = message.content[: metadata.pop(_OWN_LENGTH)]
    return message.model_copy(update={"content": content, "response_metadata": metadata})


def with_breakpoint(messages: Sequence[_Message], cache_control: object) -> list[_Message]:
    """The same, with a cache breakpoint between the user's words and what was added to them."""
    return [
        _marked(message, cache_control)
        if _OWN_LENGTH in message.response_metadata and message.type != "system"
        else message
        for message in messages
    ]


def _newest_request(prompt: Sequence[BaseMessage]) -> int | None:
    """The user's newest message, or else the summary or task that stands in for it."""
    places = range(len(prompt) - 1, -1, -1)
    newest = next((i for i in places if role_of(prompt[i]) == "user"), None)
    if newest is None:
        return next((i for i in places if prompt[i].type == "human"), None)
    return newest


def _extended(message: BaseMessage, text: str) -> BaseMessage:
    own = message.content
    added = f"\n\n{text}" if own else text
    content = own + added if isinstance(own, str) else [*own, {"type": "text", "text": added}]
    metadata = {_OWN_LENGTH: len(own), **message.response_metadata}
    return message.model_copy(update={"content": content, "response_metadata": metadata})


def _marked(message: _Message, cache_control: object) -> _Message:
    content, length = message.content, message.response_metadata[_OWN_LENGTH]
    own: list[Any] = [content[:length]] if isinstance(content, str) else content[:length]
    added: list[Any] = [content[length:]] if isinstance(content, str) else content[length:]
    if not length or (isinstance(own[-1], str) and not own[-1].strip()):
        return message
    blocks = [{"type": "text", "text": b} if isinstance(b, str) else b for b in (*own, *added)]
    blocks[len(own) - 1] = {"cache_control": cache_control, **blocks[len(own) - 1]}
    metadata = {**message.response_metadata, _OWN_LENGTH: len(own)}
    return message.model_copy(update={"content": blocks, "response_metadata": metadata})
