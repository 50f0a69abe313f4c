"""Find whose memory a run belongs to."""

from collections.abc import Mapping
from uuid import UUID

from langchain_core.runnables import ensure_config

from everwhen import InvalidArgumentError, Memory
from everwhen_langchain.arguments import checked_memory


class RunScope:
    """Chooses the scope anew for every run, so that one object can serve many users at once."""

    def __init__(self, memory: Memory, key: str | None) -> None:
        if key is not None and not (isinstance(key, str) and key):
            raise InvalidArgumentError(
                f'scope_key must name a field, such as "user_id", or be None, not {key!r:.80}.'
            )
        self._memory = checked_memory(memory)
        self._key = key

    def memory(self, context: object) -> Memory:
        """The scope that the run's context names, or else its config. There is no fallback."""
        if self._key is None:
            return self._memory
        if isinstance(context, Mapping):
            name = context.get(self._key)
        else:
            name = getattr(context, self._key, None)
        if name is None:
            name = ensure_config().get("configurable", {}).get(self._key)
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
        return self._memory.scoped(name if isinstance(name, str) else str(name))
