"""Hold what the memory adds and saves to the rules of the running agent's PIIMiddleware."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from langchain_core.runnables import RunnableConfig

if TYPE_CHECKING:
    from langchain.agents.middleware import PIIMiddleware

Redact = Callable[[str], str]


def redactor(config: RunnableConfig, *, for_model: bool) -> Redact:
    """Applies the agent's rules: all of them, or those that keep something from the model."""
    guards = [
        guard
        for guard in _guards(config)
        if not for_model or guard.apply_to_input or guard.apply_to_tool_results
    ]

    def redact(text: str) -> str:
        for guard in guards:
            text = _apply(guard, text)
        return text

    return redact


def _guards(config: RunnableConfig) -> list["PIIMiddleware[Any, Any]"]:
    """The PIIMiddleware of the agent that is running.

    No hook tells a middleware or a tool of the others, so they are found among the graph's nodes.
    """
    call = config.get("configurable", {}).get("__pregel_call")
    if call is None:
        return []
    try:
        from langchain.agents.middleware import PIIMiddleware
    except ImportError:  # A graph without `langchain` has none.
        return []
    nodes = call.keywords["schedule_task"].__self__.nodes.values()
    owners = (getattr(getattr(node.bound, "func", None), "__self__", None) for node in nodes)
    return list(dict.fromkeys(owner for owner in owners if isinstance(owner, PIIMiddleware)))


def _apply(guard: "PIIMiddleware[Any, Any]", text: str) -> str:
    from langchain.agents.middleware import RedactionRule

    # To block on a memory would fail every later run of that user's, whatever they said.
    strategy = "redact" if guard.strategy == "block" else guard.strategy
    rule = RedactionRule(guard.pii_type, strategy=strategy, detector=guard.detector)
    return rule.resolve().apply(text)[0]
