"""Give a LangChain agent long-term memory: recall before the model, and record each turn."""

import asyncio
import logging
import re
from collections.abc import Awaitable, Callable, Collection, Iterator
from contextlib import contextmanager
from typing import Any

from langchain.agents.middleware import AgentMiddleware, AgentState, ModelRequest, ModelResponse
from langgraph.runtime import Runtime

from everwhen import Context, Memory
from everwhen_langchain.arguments import checked_count, checked_names
from everwhen_langchain.messages import from_user, text_of, turn_start
from everwhen_langchain.prompt import with_context
from everwhen_langchain.recording import Recording
from everwhen_langchain.scopes import RunScope
from everwhen_langchain.tools import memory_tool_names
from everwhen_langchain.transcript import Transcript
from everwhen_langchain.turns import OpenTurns, Turn, turn_key

_log = logging.getLogger("everwhen.langchain")


class EverwhenMiddleware(AgentMiddleware[AgentState[Any], Any, Any]):
    """Adds what is remembered to the system prompt, and records the conversation.

    A thread is a session. A failed recall is logged and the run goes on; a failed write raises.

    Args:
        scope_key: The field of the run's context or config that names the scope. A run without
            it raises. None uses the memory's own scope.
        budget: The most tokens to add to the prompt.
        also_read: Shared scopes to recall from too. Writes go to the user's alone.
        ignore_tools: Names of tools whose calls and results are not recorded.
    """

    def __init__(
        self,
        memory: Memory,
        *,
        scope_key: str | None = "user_id",
        budget: int = 1000,
        also_read: Collection[str] = (),
        ignore_tools: Collection[str] = (),
    ) -> None:
        self._scope = RunScope(memory, scope_key)
        self._budget = checked_count(budget, "budget", least=1)
        self._also_read = checked_names(also_read, "also_read")
        self._ignore_tools = set(checked_names(ignore_tools, "ignore_tools"))
        self._label = re.sub(r"\W", "_", scope_key or memory.scope)
        self._turns = OpenTurns()

    @property
    def name(self) -> str:
        """Differs with the scope, since an agent refuses two middlewares of one name."""
        return f"{type(self).__name__}[{self._label}]"

    def wrap_model_call(
        self,
        request: ModelRequest[Any],
        handler: Callable[[ModelRequest[Any]], ModelResponse[Any]],
    ) -> ModelResponse[Any]:
        """Record the turn so far, after PII is removed and before the model can fail."""
        return handler(self._prepare(request))

    async def awrap_model_call(
        self,
        request: ModelRequest[Any],
        handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]],
    ) -> ModelResponse[Any]:
        """As `wrap_model_call`, off the event loop."""
        return await handler(await asyncio.to_thread(self._prepare, request))

    def after_agent(self, state: AgentState[Any], runtime: Runtime[Any]) -> None:
        """Record the answer, as other middleware has left it."""
        self._finish(state, runtime)

    async def aafter_agent(self, state: AgentState[Any], runtime: Runtime[Any]) -> None:
        """As `after_agent`, off the event loop."""
        await asyncio.to_thread(self._finish, state, runtime)

    def _prepare(self, request: ModelRequest[Any]) -> ModelRequest[Any]:
        memory, session = self._whose(request.runtime)
        # The state holds what was said; the request may hold another middleware's additions.
        window = request.state["messages"]
        key = turn_key(memory.scope, session, window)
        with _reporting_failure():
            turn = self._turns.take(key) or Turn(Recording(memory, session, window))
            turn.memory_tools = memory_tool_names(request.tools)
            turn.recording.write(window, self._ignore_tools | turn.memory_tools)
        try:
            if turn.context is None or _cites_forgotten(memory, turn.context):
                turn.context = self._recall(memory, session, request)
        except Exception:
            _log.warning("Recall failed, so this turn goes on without memories.", exc_info=True)
            turn.context = Context()
        self._turns.keep(key, turn)
        return with_context(request, turn.context.text)

    def _finish(self, state: AgentState[Any], runtime: Runtime[Any]) -> None:
        memory, session = self._whose(runtime)
        window = state["messages"]
        with _reporting_failure():
            turn = self._turns.take(turn_key(memory.scope, session, window))
            if turn is None:
                turn = Turn(Recording(memory, session, window))
                if turn.recording.lacks_question:  # A guardrail ended the turn before the model.
                    return
            turn.recording.finish(window, self._ignore_tools | turn.memory_tools)

    def _recall(self, memory: Memory, session: str | None, request: ModelRequest[Any]) -> Context:
        window = request.state["messages"]
        transcript = Transcript(memory, session, window)
        said = [text_of(message) for message in from_user(window)]
        if session is not None and len(said) < 2:
            # A summary, or a caller that sends no history, has left these to the log alone.
            logged = [event.text for event in transcript.questions()]
            said = [*logged[:-1], *said] if said else logged
        asked = len(from_user(window[turn_start(window) :])) or 1
        return memory.context(
            "\n".join(said[-asked:]).strip() or None,
            budget=self._budget,
            previous=(said[-asked - 1] or None) if len(said) > asked else None,
            exclude=transcript.event_ids(request.messages),
            also_read=self._also_read,
        )

    def _whose(self, runtime: Runtime[Any]) -> tuple[Memory, str | None]:
        thread = runtime.execution_info.thread_id if runtime.execution_info else None
        session = None if thread is None else str(thread) or None
        return self._scope.memory(runtime.context), session


def _cites_forgotten(memory: Memory, context: Context) -> bool:
    return any(memory.scoped(hit.scope).get(hit.event_id) is None for hit in context.hits)


@contextmanager
def _reporting_failure() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        # Raising is not enough: a retry middleware turns an error into an ordinary reply.
        _log.error("This turn could not be recorded: %s", error)
        raise
