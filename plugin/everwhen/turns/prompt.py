"""A prompt with its memories, and the forms in which each provider caches it.

A provider stores a prefix only where there is a breakpoint, and puts its own at the very end. That
prefix holds this turn's recalled text, which the next turn won't have. So one more goes just before
the recalled text, and one where the turn before had it.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from everwhen.model import checks
from everwhen.model.results import Context
from everwhen.turns.content import content_of, field, sender, with_content
from everwhen.turns.placing import system_prompt

Api = Literal["anthropic", "bedrock", "openai", "responses"]

_OPENAI_VERSION = re.compile(r"gpt-(\d{1,2})(?:\.(\d+))?")
_FIRST_WITH_BREAKPOINTS = (5, 6)
_AZURE_GPT_3_5 = (35, 0)
_MOST_BREAKPOINTS = 4


@dataclass(frozen=True)
class Prompt:
    """What `Conversation.prepare` returns.

    `messages` are the given ones, or copies of them, with the memories placed. `context` is what
    was recalled, and `added` the text that follows the user's newest words.
    """

    messages: list[Any]
    context: Context
    added: str = ""

    def for_openai(self, model: str, *, responses: bool = False) -> dict[str, Any]:
        """The arguments of `chat.completions.create`, or of `responses.create`."""
        messages = self.with_breakpoints("responses" if responses else "openai", model=model)
        return {"model": model, "input" if responses else "messages": messages}

    def for_anthropic(self, *, cache_control: Mapping[str, Any] | None = None) -> dict[str, Any]:
        """`system` and `messages` for `messages.create`. Give `cache_control` here, not there."""
        messages = self.messages
        arguments: dict[str, Any] = {}
        if cache_control:
            messages = self.with_breakpoints("anthropic", cache_control=cache_control, in_use=1)
            arguments["cache_control"] = cache_control
        system = system_prompt(messages)
        if blocks := [block for one in system for block in _blocks(content_of(one), "text")]:
            arguments["system"] = blocks
        return arguments | {"messages": messages[len(system) :]}

    def with_breakpoints(
        self,
        api: Api,
        *,
        model: str = "",
        cache_control: Mapping[str, Any] | None = None,
        in_use: int = 0,
    ) -> list[Any]:
        """The messages, marked so that the next turn reads their history from the cache.

        Args:
            api: "anthropic", "bedrock" (Converse), "openai" (Chat Completions) or "responses".
            model: OpenAI's models take breakpoints from gpt-5.6 on. The others need none.
            cache_control: The request's own setting, for Anthropic and Bedrock.
            in_use: How many breakpoints the request has outside its messages.
        """
        checks.choice(api, "api", ("anthropic", "bedrock", "openai", "responses"))
        messages = list(self.messages)
        if (mark := _mark(api, model, cache_control or {"type": "ephemeral"})) is None:
            return messages
        [name] = mark
        blocks = (block for one in messages for block in _blocks(content_of(one), "text"))
        free = _MOST_BREAKPOINTS - in_use - sum(field(one, name) is not None for one in blocks)
        # OpenAI passes over the oldest breakpoints, where the others refuse a fifth.
        count = 2 if api in ("openai", "responses") else max(0, min(2, free))
        requests = [place for place in range(len(messages)) if _is_request(messages[place])]
        for place in requests[::-1][:count]:
            kind = "input_text" if api == "responses" else "text"
            messages[place] = _marked(messages[place], self.added, mark, kind)
        return messages


def _mark(api: Api, model: str, control: Mapping[str, Any]) -> dict[str, Any] | None:
    if api == "anthropic":
        return {"cache_control": control}
    if api == "bedrock":
        is_long = control.get("ttl", "5m") != "5m" and "amazon.nova" not in model
        return {"cachePoint": {"type": "default", **({"ttl": control["ttl"]} if is_long else {})}}
    named = _OPENAI_VERSION.match(model)
    version = (int(named[1]), int(named[2] or 0)) if named else (0, 0)
    if version < _FIRST_WITH_BREAKPOINTS or version == _AZURE_GPT_3_5:
        return None
    return {"prompt_cache_breakpoint": {"mode": "explicit"}}


def _blocks(content: str | Sequence[Any], kind: str) -> list[Any]:
    parts = [content] if isinstance(content, str) else content
    return [{"type": kind, "text": one} if isinstance(one, str) else one for one in parts if one]


def _has_words(block: object) -> bool:
    return isinstance(block, Mapping) and bool(str(block.get("text") or "").strip())


def _is_request(message: object) -> bool:
    return sender(message) == "user" and any(map(_has_words, _blocks(content_of(message), "text")))


def _marked(message: Any, added: str, mark: Mapping[str, Any], kind: str) -> Any:
    """A user's message with a breakpoint after their own last words."""
    content, tail = content_of(message), f"\n\n{added}"
    if added and isinstance(content, str) and content.endswith(tail):
        content = [content.removesuffix(tail), tail]
    blocks = _blocks(content, kind)
    own = [n for n, one in enumerate(blocks) if _has_words(one) and one["text"] != tail]
    if not own or any(field(block, name) for block in blocks for name in mark):
        return message
    if "cachePoint" in mark:
        blocks.insert(own[-1] + 1, mark)
    else:
        blocks[own[-1]] = {**blocks[own[-1]], **mark}
    return with_content(message, blocks)
