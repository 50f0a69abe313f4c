"""Keep signed thinking out of a prompt whose earlier part is not what it was thought after.

Anthropic binds a thinking block to all that came before it, and refuses it once that has changed.
"""

from collections.abc import Sequence
from typing import Any

from langchain_core.messages import BaseMessage


class Thinking:
    """The thinking of one turn. It is sent back only while each prompt extends the one before."""

    def __init__(self) -> None:
        self._sent: list[object] = []
        self._kept_from = 0

    def valid_in(self, prompt: Sequence[BaseMessage]) -> list[BaseMessage]:
        """The prompt, less the thinking that was not made after this very beginning."""
        contents: list[object] = [message.content for message in prompt]
        replies = sum(message.type == "ai" for message in prompt[len(self._sent) :])
        # A second new reply was made by another process, with memories of its own.
        if not self._sent or contents[: len(self._sent)] != self._sent or replies > 1:
            self._kept_from = len(prompt)
        self._sent = contents
        return [*map(_without_thinking, prompt[: self._kept_from]), *prompt[self._kept_from :]]


def _without_thinking(message: BaseMessage) -> BaseMessage:
    provider = str(message.response_metadata.get("model_provider"))
    if isinstance(message.content, str) or provider.startswith("google"):
        return message
    kept = [block for block in message.content if not _is_signed(block)]
    return message.model_copy(update={"content": kept})


def _is_signed(block: Any) -> bool:
    if not isinstance(block, dict):
        return False
    if block.get("type") == "non_standard":
        return _is_signed(block.get("value"))
    if block.get("type") == "reasoning":
        return "signature" in block.get("extras", {})
    return block.get("type") in ("thinking", "redacted_thinking", "reasoning_content")
