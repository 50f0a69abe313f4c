"""Offer the core's memory tools to a LangChain model."""

import inspect
from collections.abc import Collection, Iterable

from langchain_core.tools import (
    BaseTool,
    StructuredTool,
    ToolException,
    create_schema_from_function,
)
from langgraph.runtime import get_runtime

from everwhen import InvalidArgumentError, Memory, MemoryTools
from everwhen_langchain.arguments import checked_names
from everwhen_langchain.scopes import RunScope

_NAMES = ("recall", "remember", "set_fact", "history", "forget")
_MARK = "everwhen"


def memory_tools(
    memory: Memory,
    *,
    scope_key: str | None = "user_id",
    also_read: Collection[str] = (),
    allow_forget: bool = False,
) -> list[BaseTool]:
    """The tools `recall`, `remember`, `set_fact` and `history`. A model never chooses the scope.

    Args:
        scope_key: The field of the run's context or config that names the scope. None uses the
            memory's own scope.
        also_read: Shared scopes that `recall` searches too.
        allow_forget: Adds `forget`, with which the model can erase a memory for good.
    """
    scope = RunScope(memory, scope_key)
    shared = checked_names(also_read, "also_read")

    def tool(name: str) -> BaseTool:
        def run(**arguments: object) -> str:
            # Outside the try: a missing user is the caller's mistake, not the model's to correct.
            tools = MemoryTools(scope.memory(_run_context()), also_read=shared)
            try:
                return str(getattr(tools, name)(**arguments))
            except InvalidArgumentError as error:
                raise ToolException(str(error)) from error

        method = getattr(MemoryTools(memory), name)
        return StructuredTool(
            name=name,
            description=inspect.getdoc(method) or "",
            args_schema=create_schema_from_function(name, method),
            func=run,
            handle_tool_error=True,
            metadata={_MARK: True},
        )

    return [tool(name) for name in _NAMES if allow_forget or name != "forget"]


def memory_tool_names(offered: Iterable[object] = ()) -> set[str]:
    """The names that stand for memory tools, less any that the agent gave to a tool of its own."""
    return set(_NAMES) - {
        tool.name
        for tool in offered
        if isinstance(tool, BaseTool) and _MARK not in (tool.metadata or {})
    }


def _run_context() -> object:
    # A ToolRuntime parameter would give the same, but breaks the tool's JSON schema.
    return getattr(get_runtime(), "context", None)
