"""The memory's tools, as a LlamaIndex tool spec."""

from collections.abc import Collection

from llama_index.core.tools.tool_spec.base import BaseToolSpec

from everwhen import Memory, MemoryTools
from everwhen_llamaindex import checks

TOOL_NAMES = ("recall", "remember", "set_fact", "history", "forget")


class EverwhenToolSpec(MemoryTools, BaseToolSpec):
    """Lets an agent recall, remember, set a fact and read a history. Call `to_tool_list()`.

    Args:
        memory: The one scope that the tools read and write.
        also_read: Further scopes that `recall` searches.
        allow_forget: Whether the agent may also erase a memory.
    """

    def __init__(
        self, memory: Memory, *, also_read: Collection[str] = (), allow_forget: bool = False
    ) -> None:
        super().__init__(checks.memory(memory), also_read=also_read)
        # No async twins are needed: FunctionTool runs a plain function in a worker thread.
        self.spec_functions = [name for name in TOOL_NAMES if allow_forget or name != "forget"]
