"""Put memories into a prompt so that a provider's cached prefix, history included, stays valid."""

from collections.abc import Callable, Sequence
from itertools import takewhile
from typing import Any, Literal

from everwhen.turns.content import content_of, field, sender, with_content
from everwhen.turns.echoes import without_additions, without_standing
from everwhen.turns.said import Said

Placement = Literal["message", "system"]


def newest_request(messages: Sequence[Any], window: Sequence[Said]) -> int | None:
    """The place of the user's newest message, or else of the summary or task that stands for it."""
    places = [said.place for said in window if said.is_question]
    places = places or [place for place, one in enumerate(messages) if sender(one) == "user"]
    return places[-1] if places else None


def with_standing(messages: Sequence[Any], text: str) -> list[Any]:
    """The messages, with text at the end of their system prompt."""
    prompt, leading = list(messages), len(system_prompt(messages))
    if not text:
        return prompt
    if not leading:
        return [{"role": "system", "content": text}, *prompt]
    prompt[leading - 1] = extended(prompt[leading - 1], text)
    return prompt


def system_prompt(messages: Sequence[Any]) -> list[Any]:
    """The system messages that open a prompt."""
    return list(takewhile(lambda message: sender(message) == "system", messages))


def extended(message: Any, text: str) -> Any:
    """A copy with text after its own. A string stays a string, and a list gains a block."""
    own = content_of(message)
    added = f"\n\n{text}" if own else text
    if isinstance(own, str):
        return with_content(message, own + added)
    # OpenAI's Responses API has its own name for each kind of block.
    is_input = any(str(field(block, "type")).startswith("input_") for block in own)
    block = {"type": "input_text" if is_input else "text", "text": added}
    return with_content(message, [*own, block])


def was_extended(message: object) -> bool:
    """Whether this is a user's message out of an earlier prompt, with the text added to it."""
    return sender(message) == "user" and _cut(message, without_additions) is not message


def without_added(messages: Sequence[Any]) -> list[Any]:
    """An earlier prompt as it was given, so that what was recalled then is not shown for ever."""
    cuts = {"user": without_additions, "system": without_standing}
    plain = (_cut(one, cuts[sender(one)]) if sender(one) in cuts else one for one in messages)
    return [message for message in plain if sender(message) != "system" or content_of(message)]


def _cut(message: Any, cut: Callable[[str], str]) -> Any:
    content = content_of(message)
    if isinstance(content, str):
        return message if (own := cut(content)) == content else with_content(message, own)
    last = field(content[-1], "text")
    is_added = isinstance(last, str) and last and not cut(last)
    return with_content(message, content[:-1]) if is_added else message
