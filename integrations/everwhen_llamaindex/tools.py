"""The memory's tools, as a LlamaIndex tool spec."""

import functools
from collections.abc import Callable

from llama_index.core.tools.tool_spec.base import BaseToolSpec

from everwhen import Conversation, Memory, MemoryTools
from everwhen_llamaindex.options import AlsoRead, Now

TOOL_NAMES = (
    "recall",
    "remember",
    "set_fact",
    "history",
    "profile",
    "add_instruction",
    "end_fact",
    "upcoming",
    "sessions",
    "forget",
)


class EverwhenToolSpec(MemoryTools, BaseToolSpec):
    """Lets an agent look things up in the memory, and save them. Call `to_tool_list()`.

    Args:
        memory: The one scope that the tools read and write.
        also_read: Further scopes that `recall` searches, or a function that gives them.
        allow_forget: Whether the agent may also erase a memory.
        now: Stands in for the present. It may be a function.
        timezone: The user's IANA zone, if it is not `memory`'s.
    """

    def __init__(
        self,
        memory: Memory,
        *,
        also_read: AlsoRead = (),
        allow_forget: bool = False,
        now: Now = None,
        timezone: str | None = None,
    ) -> None:
        user = Conversation(memory, also_read=also_read, now=now, timezone=timezone)
        super().__init__(user.memory)
        for name in TOOL_NAMES:
            setattr(self, name, _for_each_run(getattr(self, name), user))
        # No async twins are needed: FunctionTool runs a plain function in a worker thread.
        self.spec_functions = [name for name in TOOL_NAMES if allow_forget or name != "forget"]


def _for_each_run(tool: Callable[..., str], user: Conversation) -> Callable[..., str]:
    @functools.wraps(tool)
    def call(*given: object, **named: object) -> str:
        return str(getattr(user.tools, tool.__name__)(*given, **named))

    return call
