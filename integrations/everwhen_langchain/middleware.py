"""Give a LangChain agent long-term memory: recall before the model, and record each turn."""

import asyncio
import logging
import re
from collections.abc import Awaitable, Callable, Collection, Hashable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, Literal, NamedTuple

from langchain.agents.middleware import AgentMiddleware, AgentState, ModelRequest, ModelResponse
from langchain_core.callbacks import adispatch_custom_event, dispatch_custom_event
from langchain_core.language_models import LanguageModelInput
from langchain_core.messages import AIMessage, BaseMessage, convert_to_messages
from langchain_core.runnables import RunnableConfig
from langgraph.runtime import Runtime

from everwhen import Conversation, InvalidArgumentError, Memory, Prompt
from everwhen_langchain import notices, pii
from everwhen_langchain.caching import CacheableRequest
from everwhen_langchain.history import history_of
from everwhen_langchain.messages import as_shown, hidden_words, said_in, waits_for_tools
from everwhen_langchain.reviews import EDITED_CALLS
from everwhen_langchain.runs import AlsoRead, Run, RunScope, checked_also_read
from everwhen_langchain.tools import namesakes
from everwhen_langchain.turns import OpenTurns, Turn, turn_key

Placement = Literal["message", "system"]

_EVENT = "everwhen_recall"

_log = logging.getLogger("everwhen.langchain")


class _Prepared(NamedTuple):
    prompt: Prompt
    turn: Turn
    news: dict[str, Any] | None  # For callbacks that have yet to hear of this recall.

    @property
    def messages(self) -> list[BaseMessage]:
        return convert_to_messages(self.prompt.messages)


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
        self._scope = RunScope(memory, scope_key)
        self._also_read = checked_also_read(also_read)
        self._conversation = partial(
            Conversation,
            budget=budget,
            profile=profile,
            placement=placement,
            ignore_tools=ignore_tools,
        )
        self._conversation(memory.scoped(memory.scope))  # A bad argument is refused here.
        self._placement = placement
        self._label = re.sub(r"\W", "_", scope_key or memory.scope)
        self._turns = OpenTurns()

    @property
    def name(self) -> str:
        """Differs with the scope, since an agent refuses two middlewares of one name."""
        return f"{type(self).__name__}[{self._label}]"

    def recall(
        self, messages: LanguageModelInput, config: RunnableConfig | None = None
    ) -> list[BaseMessage]:
        """The prompt for a model: these messages with what is remembered. The turn is recorded."""
        return _announced(self._prepare(Run(config=config), _as_messages(messages))).messages

    async def arecall(
        self, messages: LanguageModelInput, config: RunnableConfig | None = None
    ) -> list[BaseMessage]:
        """As `recall`, off the event loop."""
        window, run = _as_messages(messages), Run(config=config)
        return (await _aannounced(await asyncio.to_thread(self._prepare, run, window))).messages

    def record(self, messages: LanguageModelInput, config: RunnableConfig | None = None) -> None:
        """Record what is new in the newest turn. A reply at its end is given the citations."""
        window = _as_messages(messages)
        key, turn = self._take_turn(Run(config=config), window, is_agent=False)
        with _reporting_failure():
            turn.conversation.record(said_in(window))
        if turn.context is not None:
            notices.stamp(window[-1:], turn.citations, has_failed=False)
        if window and waits_for_tools(window[-1]):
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
        prepared = _announced(self._prepare(run, request.state["messages"], request))
        with notices.watching() as attempts:
            response = handler(self._request(request, prepared))
        return _noted(response, prepared.turn, attempts)

    async def awrap_model_call(
        self,
        request: ModelRequest[Any],
        handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]],
    ) -> ModelResponse[Any]:
        """As `wrap_model_call`, off the event loop."""
        run = Run(request.runtime.context)
        prepared = await asyncio.to_thread(self._prepare, run, request.state["messages"], request)
        await _aannounced(prepared)
        with notices.watching() as attempts:
            response = await handler(self._request(request, prepared))
        return _noted(response, prepared.turn, attempts)

    def after_agent(self, state: AgentState[Any], runtime: Runtime[Any]) -> None:
        """Record the answer, as other middleware has left it."""
        self._finish(Run(runtime.context), state)

    async def aafter_agent(self, state: AgentState[Any], runtime: Runtime[Any]) -> None:
        """As `after_agent`, off the event loop."""
        await asyncio.to_thread(self._finish, Run(runtime.context), state)

    def _take_turn(
        self,
        run: Run,
        window: Sequence[BaseMessage],
        *,
        is_agent: bool,
        tools: Sequence[object] = (),
    ) -> tuple[Hashable, Turn]:
        memory = self._scope.memory(run)
        key = turn_key(memory.scope, run, window)
        if held := self._turns.take(key):
            held.run = run
            return key, held
        turn = Turn(run)
        turn.conversation = self._conversation(
            memory,
            session=run.session,
            also_read=lambda: turn.run.shared(self._also_read),
            keep_tools=namesakes(tools),
            now=lambda: turn.run.now,
            history=history_of(memory, run, window, is_agent=is_agent),
            delegated=run.is_delegated,
        )
        return key, turn

    def _prepare(
        self, run: Run, window: Sequence[BaseMessage], request: ModelRequest[Any] | None = None
    ) -> _Prepared:
        tools = request.tools if request else ()
        key, turn = self._take_turn(run, window, is_agent=request is not None, tools=tools)
        messages, edited = list(window), None
        turn.shown, turn.reply = window, None
        if request:
            # The state holds what was said, and the request what other middleware made of it.
            messages = [*filter(None, [request.system_message]), *request.messages]
            turn.shown = as_shown(window, request.messages)
            turn.hidden = hidden_words(window, request.messages)
            edited = _edited_calls(request.state)
        with _reporting_failure():
            prompt = turn.conversation.prepare(
                messages,
                said=said_in(turn.shown, edited),
                redact=pii.redactor(run.config, for_model=True),
            )
        is_new, turn.context = prompt.context is not turn.context, prompt.context
        self._turns.keep(key, turn)
        if not is_new or getattr(run.config.get("callbacks"), "parent_run_id", None) is None:
            return _Prepared(prompt, turn, None)
        hits = [hit.model_dump(mode="json") for hit in prompt.context.hits]
        news = {"citations": turn.citations, "hits": hits, "tokens": prompt.context.tokens}
        return _Prepared(prompt, turn, news)

    def _request(self, request: ModelRequest[Any], prepared: _Prepared) -> ModelRequest[Any]:
        messages: list[Any] = prepared.messages
        is_added = any(isinstance(one, dict) for one in prepared.prompt.messages[:1])
        system = messages.pop(0) if request.system_message or is_added else None
        request = request.override(system_message=system, messages=messages)
        if self._placement == "system":  # The history then follows text that changes every turn.
            return request
        return CacheableRequest.of(request, prepared.prompt)

    def _finish(self, run: Run, state: AgentState[Any]) -> None:
        _, turn = self._take_turn(run, state["messages"], is_agent=True)
        if ending := turn.ending(state["messages"]):
            with _reporting_failure():
                turn.conversation.record(said_in(ending, _edited_calls(state)))


def _as_messages(messages: LanguageModelInput) -> list[BaseMessage]:
    if isinstance(messages, dict | BaseMessage):
        raise InvalidArgumentError(
            'messages must be a list such as state["messages"], a prompt value or a string, '
            f"not {type(messages).__name__}."
        )
    return convert_to_messages([messages] if isinstance(messages, str) else messages)


def _edited_calls(state: AgentState[Any]) -> dict[str, Any]:
    edited = state.get(EDITED_CALLS)
    return edited if isinstance(edited, dict) else {}


def _announced(prepared: _Prepared) -> _Prepared:
    if prepared.news:
        dispatch_custom_event(_EVENT, prepared.news, config=prepared.turn.run.config)
    return prepared


async def _aannounced(prepared: _Prepared) -> _Prepared:
    if prepared.news:
        await adispatch_custom_event(_EVENT, prepared.news, config=prepared.turn.run.config)
    return prepared


def _noted(
    response: ModelResponse[Any], turn: Turn, attempts: notices.Attempts
) -> ModelResponse[Any]:
    notices.stamp(response.result, turn.citations, attempts.has_failed)
    # A copy, since outer middleware may rewrite the reply in place.
    replies = (one.model_copy(deep=True) for one in response.result if isinstance(one, AIMessage))
    turn.reply = next(replies, None)
    return response


@contextmanager
def _reporting_failure() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        # Raising is not enough: a retry middleware turns an error into an ordinary reply.
        _log.error("This turn could not be recorded: %s", error)
        raise
