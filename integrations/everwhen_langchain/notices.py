"""Tell a model's answer from the notice that middleware gives in its place.

A retry or a call limit ends a run with an AIMessage such as "Model call failed after 3 attempts".
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.tracers.context import register_configure_hook

_OURS = "everwhen"


class Attempts(BaseCallbackHandler):
    """Hears how the calls of a model end, which inner middleware may hide."""

    run_inline = True
    has_failed = False

    def on_llm_end(self, *args: Any, **details: Any) -> None:
        """The latest call succeeded."""
        self.has_failed = False

    def on_llm_error(self, *args: Any, **details: Any) -> None:
        """The latest call failed."""
        self.has_failed = True


_attempts: ContextVar[Attempts | None] = ContextVar("everwhen_attempts", default=None)
register_configure_hook(_attempts, inheritable=False)


@contextmanager
def watching() -> Iterator[Attempts]:
    """Listen to every model that is called within."""
    attempts = Attempts()
    token = _attempts.set(attempts)
    try:
        yield attempts
    finally:
        _attempts.reset(token)


def stamp(replies: Sequence[BaseMessage], citations: Sequence[str], has_failed: bool) -> None:
    """Give each reply its citations, and no text: it is checkpointed and outlives a `forget`."""
    for reply in replies:
        if not isinstance(reply, AIMessage):
            continue
        if has_failed or is_notice(reply):
            reply.response_metadata[_OURS] = {"citations": [], "notice": True}
        else:
            others = reply.response_metadata.get(_OURS, {}).get("citations", [])
            reply.response_metadata[_OURS] = {"citations": [*dict.fromkeys([*citations, *others])]}


def is_notice(message: BaseMessage) -> bool:
    """Whether a message is known not to be anyone's words."""
    return bool(message.response_metadata.get(_OURS, {}).get("notice"))


def is_from_model(reply: BaseMessage) -> bool:
    """Whether a reply bears the marks of a model's, or ours."""
    has_marks = bool(reply.response_metadata) or (reply.id or "").startswith("lc_run")
    return has_marks and not is_notice(reply)
