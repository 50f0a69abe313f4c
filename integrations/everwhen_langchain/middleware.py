"""Give a LangChain agent long-term memory: recall before the model, and record each turn."""

import asyncio
import logging
import re
from collections.abc import Awaitable, Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any, NamedTuple, cast, get_args

from langchain.agents.middleware import AgentMiddleware, AgentState, ModelRequest, ModelResponse
from langchain_core.callbacks import adispatch_custom_event, dispatch_custom_event
from langchain_core.language_models import LanguageModelInput
from langchain_core.messages import AIMessage, BaseMessage, SystemMessage, convert_to_messages
from langchain_core.runnables import RunnableConfig
from langgraph.runtime import Runtime

from everwhen import InvalidArgumentError, Memory
from everwhen_langchain.arguments import checked_count, checked_names
from everwhen_langchain.caching import CacheableRequest
from everwhen_langchain.messages import calls_of
from everwhen_langchain.prompt import DATE_TOKENS, Placement, with_memories, without_memories
from everwhen_langchain.recalling import Calendar, Recollection, request_of
from everwhen_langchain.recording import Recording
from everwhen_langchain.runs import AlsoRead, Run, RunScope, checked_also_read
from everwhen_langchain.tools import memory_tool_names
from everwhen_langchain.turns import OpenTurns, Turn, turn_key

_EVENT = "everwhen_recall"

_log = logging.getLogger("everwhen.langchain")


class _Prepared(NamedTuple):
    prompt: list[BaseMessage]
    recollection: Recollection
    is_news: bool  # Whether there are callbacks that have yet to hear of it.


class EverwhenMiddleware(AgentMiddleware[AgentState[Any], Any, Any]):
    """Adds what is remembered to the prompt, and records the conversation.

    A thread is a session, and a run may give `timezone` and `now`. A failed recall is logged and
    the run goes on; a failed write raises. Outside `create_agent`, call `recall` and `record`.

    Args:
        scope_key: The field of the run's context or config that names the scope. A run without
            it raises. None uses the memory's own scope.
        budget: The most tokens to add to the prompt.
        also_read: Shared scopes to recall from too, or a function from the run's fields to them.
            Writes go to the user's alone.
        ignore_tools: Names of tools whose calls and results are not recorded.
        profile: Adds the standing part after the system prompt, as in `Memory.context`.
        placement: Where the recalled part goes: after the user's newest "message", with today's
            date, or at the end of the "system" prompt.
    """

    def __init__(
        self,
        memory: Memory,
        *,
        scope_key: str | None = "user_id",
        budget: int = 1000,
        also_read: AlsoRead = (),
        ignore_tools: Collection[str] = (),
        profile: bool | float = True,
        placement: Placement = "message",
    ) -> None:
        if not isinstance(profile, int | float) or not 0 <= profile <= 1:
            raise InvalidArgumentError(
                f"profile must be True, False or a share from 0 to 1, not {profile!r:.80}."
            )
        if placement not in get_args(Placement):
            raise InvalidArgumentError(
                f'placement must be "message" or "system", not {placement!r:.80}.'
            )
        self._scope = RunScope(memory, scope_key)
        self._budget = checked_count(budget, "budget", least=1)
        self._also_read = checked_also_read(also_read)
        self._ignore_tools = set(checked_names(ignore_tools, "ignore_tools"))
        self._profile, self._placement = profile, placement
        self._label = re.sub(r"\W", "_", scope_key or memory.scope)
        self._turns = OpenTurns()
        self._calendar = Calendar(memory)

    @property
    def name(self) -> str:
        """Differs with the scope, since an agent refuses two middlewares of one name."""
        return f"{type(self).__name__}[{self._label}]"

    def recall(
        self, messages: LanguageModelInput, config: RunnableConfig | None = None
    ) -> list[BaseMessage]:
        """The prompt for a model: these messages with what is remembered. The turn is recorded."""
        window, run = _as_messages(messages), Run(config=config)
        return _announced(self._prepare(run, window, window, ()), run).prompt

    async def arecall(
        self, messages: LanguageModelInput, config: RunnableConfig | None = None
    ) -> list[BaseMessage]:
        """As `recall`, off the event loop."""
        window, run = _as_messages(messages), Run(config=config)
        prepared = await asyncio.to_thread(self._prepare, run, window, window, ())
        return (await _aannounced(prepared, run)).prompt

    def record(self, messages: LanguageModelInput, config: RunnableConfig | None = None) -> None:
        """Record what is new in the newest turn. A reply at its end is given the citations."""
        window, run = _as_messages(messages), Run(config=config)
        memory = self._scope.memory(run)
        key = turn_key(memory.scope, run, window)
        with _reporting_failure():
            turn = self._turns.take(key) or Turn(Recording(memory, run, window))
            turn.recording.write(window, self._ignore_tools | turn.memory_tools)
        if turn.recollection:
            _cite(window[-1:], turn.recollection)
        if window and calls_of(window[-1]):
            self._turns.keep(key, turn)

    async def arecord(
        self, messages: LanguageModelInput, config: RunnableConfig | None = None
    ) -> None:
        """As `record`, off the event loop."""
        await asyncio.to_thread(self.record, messages, config)

    def wrap_model_call(
        self,
        request: ModelRequest[Any],
        handler: Callable[[ModelRequest[Any]], ModelResponse[Any]],
    ) -> ModelResponse[Any]:
        """Record the turn so far, after PII is removed and before the model can fail."""
        run = Run(request.runtime.context)
        prepared = _announced(self._prepare_request(run, request), run)
        response = handler(_with_prompt(request, prepared))
        _cite(response.result, prepared.recollection)
        return response

    async def awrap_model_call(
        self,
        request: ModelRequest[Any],
        handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]],
    ) -> ModelResponse[Any]:
        """As `wrap_model_call`, off the event loop."""
        run = Run(request.runtime.context)
        prepared = await asyncio.to_thread(self._prepare_request, run, request)
        response = await handler(_with_prompt(request, await _aannounced(prepared, run)))
        _cite(response.result, prepared.recollection)
        return response

    def after_agent(self, state: AgentState[Any], runtime: Runtime[Any]) -> None:
        """Record the answer, as other middleware has left it."""
        self._finish(Run(runtime.context), state["messages"])

    async def aafter_agent(self, state: AgentState[Any], runtime: Runtime[Any]) -> None:
        """As `after_agent`, off the event loop."""
        await asyncio.to_thread(self._finish, Run(runtime.context), state["messages"])

    def _prepare_request(self, run: Run, request: ModelRequest[Any]) -> _Prepared:
        # The state holds what was said; the request may hold another middleware's additions.
        system = [request.system_message] if request.system_message else []
        prompt = [*system, *request.messages]
        return self._prepare(run, request.state["messages"], prompt, request.tools)

    def _prepare(
        self,
        run: Run,
        window: Sequence[BaseMessage],
        prompt: Sequence[BaseMessage],
        tools: Iterable[object],
    ) -> _Prepared:
        memory, shared = self._scope.memory(run), run.shared(self._also_read)
        key = turn_key(memory.scope, run, window)
        with _reporting_failure():
            turn = self._turns.take(key) or Turn(Recording(memory, run, window))
            turn.memory_tools = memory_tool_names(tools)
            turn.recording.write(window, self._ignore_tools | turn.memory_tools)
        before = found = turn.recollection
        try:
            if found is None or turn.shared != shared or found.cites_forgotten(memory):
                turn.shared = shared
                found = self._recollect(memory, run, turn, window, prompt)
        except Exception:
            _log.warning("Recall failed, so this turn goes on without memories.", exc_info=True)
            found = Recollection()
        turn.recollection = found
        self._turns.keep(key, turn)
        is_in_run = getattr(run.config.get("callbacks"), "parent_run_id", None) is not None
        prompt = turn.thinking.valid_in(with_memories(prompt, found, self._placement))
        return _Prepared(prompt, found, is_in_run and found is not before)

    def _recollect(
        self,
        memory: Memory,
        run: Run,
        turn: Turn,
        window: Sequence[BaseMessage],
        prompt: Sequence[BaseMessage],
    ) -> Recollection:
        transcript, began = turn.recording.transcript, datetime.now(UTC)
        query, previous = request_of(window, transcript, run)
        is_dated = self._placement == "message"
        context = memory.context(
            query,
            budget=max(self._budget - DATE_TOKENS * is_dated, 1),
            now=run.now,
            previous=previous,
            exclude=transcript.event_ids(prompt),
            also_read=turn.shared,
            profile=self._profile,
        )
        today = self._calendar.today(run) if context and is_dated else None
        return Recollection(context, today, began)

    def _finish(self, run: Run, window: Sequence[BaseMessage]) -> None:
        memory = self._scope.memory(run)
        with _reporting_failure():
            turn = self._turns.take(turn_key(memory.scope, run, window))
            if turn is None:
                turn = Turn(Recording(memory, run, window))
                if turn.recording.lacks_question:  # A guardrail ended the turn before the model.
                    return
            turn.recording.finish(window, self._ignore_tools | turn.memory_tools)


def _as_messages(messages: LanguageModelInput) -> list[BaseMessage]:
    if isinstance(messages, dict | BaseMessage):
        raise InvalidArgumentError(
            'messages must be a list such as state["messages"], a prompt value or a string, '
            f"not {type(messages).__name__}."
        )
    given = convert_to_messages([messages] if isinstance(messages, str) else messages)
    return list(map(without_memories, given))


def _with_prompt(request: ModelRequest[Any], prepared: _Prepared) -> ModelRequest[Any]:
    messages, system = list(prepared.prompt), None
    if len(messages) > len(request.messages):
        system = cast("SystemMessage", messages.pop(0))
    return CacheableRequest.of(request).override(system_message=system, messages=messages)


def _announced(prepared: _Prepared, run: Run) -> _Prepared:
    if prepared.is_news:
        dispatch_custom_event(_EVENT, prepared.recollection.report(), config=run.config)
    return prepared


async def _aannounced(prepared: _Prepared, run: Run) -> _Prepared:
    if prepared.is_news:
        await adispatch_custom_event(_EVENT, prepared.recollection.report(), config=run.config)
    return prepared


def _cite(replies: Sequence[BaseMessage], recollection: Recollection) -> None:
    """Citations and no text, since a reply is checkpointed and would outlive a `forget`."""
    for reply in replies:
        if isinstance(reply, AIMessage):
            others = reply.response_metadata.get("everwhen", {}).get("citations", [])
            citations = list(dict.fromkeys([*recollection.citations, *others]))
            reply.response_metadata["everwhen"] = {"citations": citations}


@contextmanager
def _reporting_failure() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        # Raising is not enough: a retry middleware turns an error into an ordinary reply.
        _log.error("This turn could not be recorded: %s", error)
        raise
