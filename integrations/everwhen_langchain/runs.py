"""Read from a run whose memory it uses, what else it may read, and what time it is there."""

import logging
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from datetime import date, datetime
from typing import Any
from uuid import UUID

from langchain_core.runnables import RunnableConfig, ensure_config

from everwhen import InvalidArgumentError, Memory
from everwhen_langchain.arguments import checked_memory, checked_names

AlsoRead = Collection[str] | Callable[[Mapping[str, Any]], Collection[str]]

_log = logging.getLogger("everwhen.langchain")


class Run(Mapping[str, Any]):
    """The fields of the run's context, and behind them those of its config's `configurable`."""

    def __init__(self, context: object = None, config: RunnableConfig | None = None) -> None:
        self.config = ensure_config(config)
        self._configurable = self.config.get("configurable", {})
        self._context = _graph_context() if context is None else context

    def __getitem__(self, name: str) -> Any:
        if isinstance(self._context, Mapping):
            value = self._context.get(name)
        else:
            value = getattr(self._context, name, None)
        if value is None and name not in self._configurable and name in self._context_fields():
            return None
        return self._configurable[name] if value is None else value

    def __iter__(self) -> Iterator[str]:
        return iter({*self._context_fields(), *self._configurable})

    def __len__(self) -> int:
        return len(list(iter(self)))

    @property
    def session(self) -> str | None:
        """The thread."""
        thread = self._configurable.get("thread_id")
        return None if thread is None else str(thread) or None

    @property
    def nodes(self) -> tuple[str, ...]:
        """The node that is running, after those of the graphs around it. Each is "name:task"."""
        return tuple(filter(None, str(self._configurable.get("checkpoint_ns") or "").split("|")))

    @property
    def is_delegated(self) -> bool:
        """Whether a tool call started this run, so that a model wrote its input."""
        in_tool_node = any(parent.startswith("tools:") for parent in self.nodes[:-1])
        return in_tool_node or "lc_tool_call_id" in self.config.get("metadata", {})

    @property
    def now(self) -> datetime | date | None:
        """The time that the run gives as the present."""
        value = self.get("now")
        with suppress(ValueError):
            value = datetime.fromisoformat(value.strip()) if isinstance(value, str) else value
        if value is None or isinstance(value, date):
            return value
        # The application may have a field of this name for a purpose of its own.
        _log.warning('The run\'s "now" is ignored: %.80r is no datetime or ISO time.', value)
        return None

    def in_zone(self, memory: Memory) -> Memory:
        """The same scope, in the zone that the run names."""
        if (zone := self.get("timezone")) is None:
            return memory
        try:
            return memory.scoped(memory.scope, timezone=str(zone))
        except InvalidArgumentError as error:
            _log.warning('The run\'s "timezone" is ignored: %s', error)
            return memory

    def shared(self, also_read: AlsoRead) -> tuple[str, ...]:
        """The further scopes that this run reads."""
        if not callable(also_read):
            return checked_names(also_read, "also_read")
        try:
            return checked_names(also_read(self), "What also_read returns")
        except KeyError as error:
            raise InvalidArgumentError(
                f"also_read looked for {error}, and did not find it. Pass it in the run's "
                "context= or config, also when you resume."
            ) from error

    def _context_fields(self) -> Collection[str]:
        context = self._context
        return context if isinstance(context, Mapping) else getattr(context, "__dict__", {})


class RunScope:
    """Chooses the scope anew for every run, so that one object can serve many users at once."""

    def __init__(self, memory: Memory, key: str | None) -> None:
        if key is not None and not (isinstance(key, str) and key):
            raise InvalidArgumentError(
                f'scope_key must name a field, such as "user_id", or be None, not {key!r:.80}.'
            )
        self._memory = checked_memory(memory)
        self._key = key

    def is_named_by(self, run: Run) -> bool:
        """Whether the run says whose it is."""
        return self._key is not None and run.get(self._key) is not None

    def memory(self, run: Run) -> Memory:
        """The scope that the run names, in the run's zone. There is no fallback."""
        if self._key is None:
            return run.in_zone(self._memory.scoped(self._memory.scope))
        name = run.get(self._key)
        if name is None:
            raise InvalidArgumentError(
                f'This run has no "{self._key}", so everwhen can\'t tell whose memory to use. Pass '
                f'config={{"configurable": {{"{self._key}": ...}}}} or put it in context=, also '
                f"when you resume. For one fixed scope, pass scope_key=None."
            )
        if isinstance(name, bool) or not isinstance(name, str | int | UUID) or name == "":
            raise InvalidArgumentError(
                f'"{self._key}" must be a non-empty string, an int or a UUID, not {name!r:.80}.'
            )
        return run.in_zone(self._memory.scoped(name if isinstance(name, str) else str(name)))


def checked_also_read(also_read: AlsoRead) -> AlsoRead:
    """Names, or a function from a run to names."""
    return also_read if callable(also_read) else checked_names(also_read, "also_read")


def _graph_context() -> object:
    # A chain has no graph around it, and may not have LangGraph installed.
    with suppress(ImportError, RuntimeError, KeyError):
        from langgraph.runtime import get_runtime

        return getattr(get_runtime(), "context", None)
    return None
