"""Add the prompt's cache breakpoints in the form that a request's model takes, if it caches."""

from collections.abc import Mapping
from dataclasses import fields, replace
from typing import Any

from langchain.agents.middleware import ModelRequest
from langchain_core.messages import BaseMessage

from everwhen import Prompt

_OPENAI = ("openai-chat", "azure-openai-chat")
_CONVERSE = "amazon_bedrock_converse_chat"


class CacheableRequest(ModelRequest[Any]):
    """Places the breakpoints anew whenever inner middleware turns caching on or swaps the model."""

    _prompt: Prompt
    _unmarked: dict[int, BaseMessage]  # By the identity of the marked copy.

    @classmethod
    def of(cls, request: ModelRequest[Any], prompt: Prompt) -> "CacheableRequest":
        """The request with its breakpoints."""
        plain = request.messages
        marked = _with_breakpoints(request, replace(prompt, messages=plain))
        given = {one.name: getattr(request, one.name) for one in fields(ModelRequest)}
        given["messages"] = marked
        made = cls(**given)
        unmarked = {id(new): old for new, old in zip(marked, plain, strict=True) if new is not old}
        # A request warns of any assignment.
        vars(made).update(_prompt=prompt, _unmarked=unmarked)
        return made

    def override(self, **overrides: Any) -> ModelRequest[Any]:
        """A copy with other values, as each middleware makes."""
        messages = overrides.get("messages", self.messages)
        overrides["messages"] = [self._unmarked.get(id(one), one) for one in messages]
        return self.of(super().override(**overrides), self._prompt)


def _with_breakpoints(request: ModelRequest[Any], prompt: Prompt) -> list[Any]:
    bound, model = getattr(request.model, "kwargs", {}), getattr(request.model, "bound", None)
    model = model or request.model
    own = getattr(model, "model_kwargs", None) or {}
    settings = {**own, **bound, **request.model_settings}
    kind = getattr(model, "_llm_type", "")
    if kind in _OPENAI:
        options = settings.get("prompt_cache_options", getattr(model, "prompt_cache_options", None))
        if (options or {}).get("mode") == "explicit":  # The application places them all itself.
            return prompt.messages
        return prompt.with_breakpoints("openai", model=getattr(model, "model_name", None) or "")
    if not isinstance(control := settings.get("cache_control"), Mapping):
        return prompt.messages
    is_converse = kind == _CONVERSE or getattr(model, "beta_use_converse_api", False)
    return prompt.with_breakpoints(
        "bedrock" if is_converse else "anthropic",
        model=getattr(model, "model_id", ""),
        cache_control=control,
        in_use=1 + _breakpoints_before_messages(request),
    )


def _breakpoints_before_messages(request: ModelRequest[Any]) -> int:
    system = request.system_message.content if request.system_message else ""
    tools = [tool if isinstance(tool, dict) else tool.extras for tool in request.tools]
    parts = (part for part in (*tools, *system) if isinstance(part, dict))
    return sum("cache_control" in part or "cachePoint" in part for part in parts)
