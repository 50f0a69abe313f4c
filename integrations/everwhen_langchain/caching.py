"""Keep a thread's history in Anthropic's prompt cache.

Anthropic stores a prefix only where there is a breakpoint, and its middleware puts one at the very
end. That prefix holds this turn's recalled text, which the next turn won't have. So one more goes
just before the recalled text.
"""

from dataclasses import fields
from typing import Any

from langchain.agents.middleware import ModelRequest

from everwhen_langchain.prompt import with_breakpoint

_MOST_BREAKPOINTS = 4


class CacheableRequest(ModelRequest[Any]):
    """Adds the breakpoint once caching is on, whether that middleware is listed before or after."""

    @classmethod
    def of(cls, request: ModelRequest[Any]) -> "CacheableRequest":
        """The same request."""
        return cls(**{one.name: getattr(request, one.name) for one in fields(ModelRequest)})

    def override(self, **overrides: Any) -> ModelRequest[Any]:
        """A copy with other values, as each middleware makes."""
        request = super().override(**overrides)
        control = request.model_settings.get("cache_control")
        if not control or _breakpoints(request) >= _MOST_BREAKPOINTS:
            return request
        return ModelRequest.override(request, messages=with_breakpoint(request.messages, control))


def _breakpoints(request: ModelRequest[Any]) -> int:
    messages = filter(None, (request.system_message, *request.messages))
    blocks = [block for one in messages if isinstance(one.content, list) for block in one.content]
    tools = [tool if isinstance(tool, dict) else tool.extras for tool in request.tools]
    parts = (request.model_settings, *blocks, *tools)
    return sum(isinstance(part, dict) and "cache_control" in part for part in parts)
