"""Lay out the window and the recalled text as the messages that an LLM is sent."""

from typing import Any, Literal, Self

from llama_index.core.base.llms.types import ChatMessage, TextBlock

from everwhen_llamaindex.messages import copied

InsertMethod = Literal["system", "user"]

# ReActAgent throws away the first message if it is a system message, so this one goes first.
PREFACE = "You have a long-term memory of earlier conversations."


class _Verbatim(TextBlock):
    """Text whose braces stay text. The context chat engines use the history as a template."""

    def get_template_vars(self) -> list[str]:
        return []

    def format_vars(self, **kwargs: Any) -> Self:
        return self


def lay_out(
    instructions: list[ChatMessage],
    window: list[ChatMessage],
    recalled: str,
    method: InsertMethod,
    question_at: int | None,
) -> list[ChatMessage]:
    """The caller's instructions, then what was recalled, then the window.

    `question_at` is the question's place in the window. Until a chat engine has put the question
    there, recalled text goes in a system message whatever the method.
    """
    first, rest = list(map(copied, instructions)), list(map(_verbatim, window))
    if recalled and method == "user" and question_at is not None:
        rest[question_at].blocks.insert(0, _Verbatim(text=recalled))
    elif recalled:
        first = first or [ChatMessage(role="system", content=PREFACE)]
        first.append(ChatMessage(role="system", blocks=[_Verbatim(text=recalled)]))
    return first + rest


def _verbatim(message: ChatMessage) -> ChatMessage:
    message = copied(message)
    for place, block in enumerate(message.blocks):
        if isinstance(block, TextBlock) and block.get_template_vars():
            message.blocks[place] = _Verbatim(text=block.text)
    return message
