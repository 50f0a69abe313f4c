"""Keep signed thinking out of a prompt whose earlier part is not what it was thought after.

Anthropic binds a thinking block to all that came before it, and refuses it once that has changed.
"""

import hashlib

from llama_index.core.base.llms.types import ChatMessage, ThinkingBlock
from workflows import Context
from workflows.errors import WorkflowRuntimeError

from everwhen_llamaindex.messages import text_of
from everwhen_llamaindex.recaller import Recalled
from everwhen_llamaindex.transcript import Entry

_SCRATCHPAD = "scratchpad"
_PROMPT = "everwhen_prompt"


class Thinking:
    """The thinking in a window. It is sent back only while all that comes before it stands."""

    def __init__(self) -> None:
        self._recalled: Recalled | None = None
        self._sent: list[str] = []
        self._kept_from = 0

    def valid_in(self, window: list[Entry], recalled: Recalled) -> list[ChatMessage]:
        """The window's messages, less the thinking that was made after another prompt."""
        ids = [entry.event_id for entry in window]
        if recalled is not self._recalled or ids[: len(self._sent)] != self._sent:
            self._kept_from = len(window)
        self._recalled, self._sent = recalled, ids
        messages = [entry.message for entry in window]
        return [*map(_without_thinking, messages[: self._kept_from]), *messages[self._kept_from :]]


def _without_thinking(message: ChatMessage) -> ChatMessage:
    """A message less its signed thinking. Other providers' reasoning stays."""
    kept = [
        block
        for block in message.blocks
        if not (isinstance(block, ThinkingBlock) and block.additional_information.get("signature"))
    ]
    return message.model_copy(update={"blocks": kept})


async def mend_scratchpad(prompt: list[ChatMessage]) -> None:
    """Drop the running agent's thinking, if its prompt has changed since it last read the memory.

    An agent keeps the turn in progress in its Context, and sends that after the memory's messages.
    """
    try:
        store = Context.get_step_context().store
    except WorkflowRuntimeError:
        return
    digest = hashlib.sha256(ascii(list(map(text_of, prompt))).encode()).hexdigest()
    if await store.get(_PROMPT, default=None) == digest:
        return
    await store.set(_PROMPT, digest)
    steps = await store.get(_SCRATCHPAD, default=None)
    if isinstance(steps, list) and all(isinstance(step, ChatMessage) for step in steps):
        await store.set(_SCRATCHPAD, list(map(_without_thinking, steps)))
