"""Keep signed thinking out of a prompt whose earlier part is not what it was thought after.

Anthropic binds a thinking block to all that came before it, and refuses it once that has changed.
It allows thinking to be taken off the start of a history.
"""

from collections.abc import Sequence
from typing import Any

from everwhen.turns.content import content_of, field, sender, with_content


class Thinking:
    """The thinking of one turn. It is sent back only while each prompt extends the one before."""

    def __init__(self) -> None:
        self._sent: list[object] = []
        self._kept_from = 0

    def valid_in(self, prompt: Sequence[Any]) -> list[Any]:
        """The prompt, less the thinking that was not made after this very beginning."""
        contents: list[object] = list(map(content_of, prompt))
        replies = sum(sender(message) == "assistant" for message in prompt[len(self._sent) :])
        # A second new reply was made by another process, with memories of its own.
        if not self._sent or contents[: len(self._sent)] != self._sent or replies > 1:
            self._kept_from = len(prompt)
        self._sent = contents
        earlier = map(_without_thinking, prompt[: self._kept_from])
        return [*(one for one in earlier if one is not None), *prompt[self._kept_from :]]


def _without_thinking(message: Any) -> Any:
    """None for a reply that was nothing but thinking, since an empty message is refused too."""
    content = content_of(message)
    provider = field(field(message, "response_metadata"), "model_provider")
    # Gemini's blocks look the same in LangChain, and it wants its signatures back.
    if isinstance(content, str) or str(provider).startswith("google"):
        return message
    kept = [block for block in content if not _is_signed(block)]
    if len(kept) == len(content):
        return message
    return with_content(message, kept) if kept or field(message, "tool_calls") else None


def _is_signed(block: object) -> bool:
    match field(block, "type"):
        case "thinking":
            return bool(field(block, "signature"))
        case "redacted_thinking" | "reasoning_content":
            return True
        case "reasoning":
            return bool(field(field(block, "extras"), "signature"))
        case "non_standard":
            return _is_signed(field(block, "value"))
    return False
