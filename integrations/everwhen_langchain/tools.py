"""Offer the core's memory tools to a LangChain model."""

import inspect
from collections.abc import Iterable

from langchain_core.tools import (
    BaseTool,
    StructuredTool,
    ToolException,
    create_schema_from_function,
)

from everwhen import InvalidArgumentError, Memory, MemoryTools
from everwhen_langchain import pii
from everwhen_langchain.runs import AlsoRead, Run, RunScope, checked_also_read

_NAMES = (
    "recall",
    "remember",
    "set_fact",
    "history",
    "forget",
    "end_fact",
    "add_instruction",
    "profile",
    "upcoming",
    "sessions",
)
# The arguments that a tool stores.
_SAVED = {"remember": ["text"], "add_instruction": ["text"], "set_fact": ["subject", "value"]}
_MARK = "everwhen"


def memory_tools(
    memory: Memory,
    *,
    scope_key: str | None = "user_id",
    also_read: AlsoRead = (),
    allow_forget: bool = False,
) -> list[BaseTool]:
    """A tool for each method of `MemoryTools`. A model never chooses the scope.

    Args:
        scope_key: The field of the run's context or config that names the scope. None uses the
            memory's own scope.
        also_read: Shared scopes that `recall` searches too, or a function from the run to them.
        allow_forget: Adds `forget`, with which the model can erase a memory for good.
    """
    scope = RunScope(memory, scope_key)
    shared = checked_also_read(also_read)

    def tool(name: str) -> BaseTool:
        def call(**arguments: object) -> str:
            run = Run()  # A ToolRuntime parameter would break the tool's JSON schema.
            # Outside the try: a missing user is the caller's mistake, not the model's to correct.
            tools = MemoryTools(scope.memory(run), also_read=run.shared(shared), now=run.now)
            redact = pii.redactor(run.config, for_model=False)
            for saved in arguments.keys() & _SAVED.get(name, ()):
                arguments[saved] = redact(str(arguments[saved]))
            try:
                result = str(getattr(tools, name)(**arguments))
            except InvalidArgumentError as error:
                raise ToolException(str(error)) from error
            return pii.redactor(run.config, for_model=True)(result)

        method = getattr(MemoryTools(memory), name)
        return StructuredTool(
            name=name,
            description=inspect.getdoc(method) or "",
            args_schema=create_schema_from_function(name, method),
            func=call,
            handle_tool_error=True,
            metadata={_MARK: True},
        )

    return [tool(name) for name in _NAMES if allow_forget or name != "forget"]


def namesakes(offered: Iterable[object]) -> set[str]:
    """The names of memory tools that an agent has given to tools of its own."""
    own = (tool for tool in offered if isinstance(tool, BaseTool))
    return {tool.name for tool in own if _MARK not in (tool.metadata or {})} & set(_NAMES)
