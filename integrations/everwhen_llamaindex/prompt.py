"""Lay out the window and the recalled text as the messages that an LLM is sent."""

from typing import Any, Literal, Self

from llama_index.core.base.llms.types import ChatMessage, TextBlock

from everwhen_llamaindex.messages import copied
from everwhen_llamaindex.recaller import Recalled

InsertMethod = Literal["system", "user"]
Placement = Literal["message", "system"]

# ReActAgent throws away the first message if it is a system message, so this one goes first.
PREFACE = "You have a long-term memory of earlier conversations."
TODAY = r"\[Today is \w+ \d+-\d\d-\d\d\.\]"


class _Verbatim(TextBlock):
    """Text whose braces stay text. The context chat engines use the history as a template."""

    def get_template_vars(self) -> list[str]:
        return []

    def format_vars(self, **kwargs: Any) -> Self:
        return self


class _BeforeFirstQuestion(list[ChatMessage]):
    """Memories for a chat that has no history yet.

    The condense engines take any message for history, and spend a call of the LLM on rewriting the
    first question by it. They go by the length, and then iterate over the messages for the answer.
    """

    def __len__(self) -> int:
        return 0


def lay_out(
    instructions: list[ChatMessage],
    window: list[ChatMessage],
    recalled: Recalled,
    placement: Placement,
    method: InsertMethod,
    question_at: int | None,
) -> list[ChatMessage]:
    """The caller's instructions, what does not change, and the window with what does.

    `question_at` is the question's place in the window. A context chat engine has not put it there
    yet, and adds it after these messages.
    """
    first, rest = list(map(copied, instructions)), list(map(_verbatim, window))
    context, today = recalled
    date = f"[Today is {today:%A %Y-%m-%d}.]" if today else ""
    # Not `context.text`, which has a date too. Ours is what marks the text when it comes back.
    whole = _joined(date, context.standing, context.recalled)
    if method == "user" and (question_at is not None or (placement == "message" and date)):
        system, user = "", whole
    elif placement == "message" and date:
        system, user = context.standing, _joined(date, context.recalled)
    else:
        system, user = whole, ""
    if system:
        first = first or [ChatMessage(role="system", content=PREFACE)]
        first.append(ChatMessage(role="system", blocks=[_Verbatim(text=system)]))
    if user and question_at is not None:
        rest[question_at].blocks.insert(0, _Verbatim(text=user))
    elif user:
        # Not a system message: some providers move those to the top, ahead of the history.
        rest.append(ChatMessage(role="user", blocks=[_Verbatim(text=user)]))
    is_opening = not instructions and not window
    return _BeforeFirstQuestion(first + rest) if is_opening and today else first + rest


def _joined(*parts: str) -> str:
    return "\n".join(filter(None, parts))


def _verbatim(message: ChatMessage) -> ChatMessage:
    message = copied(message)
    for place, block in enumerate(message.blocks):
        if isinstance(block, TextBlock) and block.get_template_vars():
            message.blocks[place] = _Verbatim(text=block.text)
    return message
