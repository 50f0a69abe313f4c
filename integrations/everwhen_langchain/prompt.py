"""Put recalled text at the end of the system prompt, where it leaves a cached prefix intact."""

from itertools import takewhile
from typing import Any

from langchain.agents.middleware import ModelRequest
from langchain_core.messages import BaseMessage, SystemMessage


def with_context(request: ModelRequest[Any], text: str) -> ModelRequest[Any]:
    """A copy of the request that holds `text`. The agent's state never sees it."""
    if not text:
        return request
    # A caller may send the system prompt as the first message instead of configuring it.
    sent = list(takewhile(lambda message: isinstance(message, SystemMessage), request.messages))
    if sent:
        rest = request.messages[len(sent) :]
        return request.override(messages=[*sent[:-1], _extended(sent[-1], text), *rest])
    if request.system_message is None:
        return request.override(system_message=SystemMessage(text))
    return request.override(system_message=_extended(request.system_message, text))


def _extended(message: BaseMessage, text: str) -> Any:
    blocks = message.content
    if isinstance(blocks, str):
        blocks = [{"type": "text", "text": blocks}] if blocks else []
    added = {"type": "text", "text": f"\n\n{text}" if blocks else text}
    return message.model_copy(update={"content": [*blocks, added]})
