"""Say what a conversation's LangChain messages really are: who said each, and in which words."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, ChatMessage

from everwhen_langchain.notices import is_notice
from everwhen_langchain.reviews import as_run

Said = BaseMessage | dict[str, Any]

_ROLES = ("human", "user", "ai", "assistant", "tool", "function")
_SHOWN = ("content", "tool_calls")
_WORD = re.compile(r"\w(?:[\w@.+-]*\w)?")


def said_in(
    messages: Sequence[BaseMessage], edited_calls: Mapping[str, Any] | None = None
) -> list[Said]:
    """The messages as a `Conversation` is to record them."""
    return list(map(_said, as_run(messages, edited_calls or {})))


def as_shown(state: Sequence[BaseMessage], shown: Sequence[BaseMessage]) -> list[BaseMessage]:
    """The state's messages, with no more in them than a request lets the model see.

    Middleware may have redacted or dropped any of them, and added text of its own.
    """
    by_id = {message.id: message for message in shown if message.id}
    state_ids = {message.id for message in state}
    rebuilt = [message for message in shown if message.id is None or message.id not in state_ids]
    start = turn_start(state)
    found = []
    for place, message in enumerate(state):
        seen = by_id.get(message.id or "")
        if seen is None and place >= start:
            seen = _likeliest(message, rebuilt)
        if seen is message:
            found.append(message)
        elif seen is None or (place < start and message.text not in seen.text):
            # An earlier turn that is cut short to save room has not been edited.
            found.append(as_notice(message))
        elif message.text in seen.text and message.text != seen.text:  # It was only added to.
            found.append(message)
        else:
            kept = {name: value for name, value in vars(seen).items() if name in _SHOWN}
            found.append(message.model_copy(update=kept))
    return found


def hidden_words(state: Sequence[BaseMessage], shown: Sequence[BaseMessage]) -> set[str]:
    """The user's words that middleware took out of their messages, in this turn or before."""
    ids, same = {message.id for message in shown}, set(map(id, shown))
    changed = (
        message
        for message in state
        if message.type == "human" and id(message) not in same
        if message.id in ids or None in ids
    )
    words = {word for message in changed for word in _words(message)}
    return words and words.difference(*map(_words, shown))


def without_words(message: BaseMessage, hidden: set[str], reply: BaseMessage | None) -> BaseMessage:
    """A message less the hidden words that were put back into it after the model's `reply`."""
    returned = hidden - _words(reply) if reply else hidden
    if not returned or not returned & _words(message):
        return message
    text = _WORD.sub(lambda word: "[hidden]" if word[0] in returned else word[0], message.text)
    return message.model_copy(update={"content": text})


def as_notice(message: BaseMessage) -> BaseMessage:
    """A copy that keeps its place in the conversation, and is not recorded."""
    return message.model_copy(update={"response_metadata": {"everwhen": {"notice": True}}})


def turn_start(messages: Sequence[BaseMessage]) -> int:
    """Where the user's latest messages start."""
    start = len(messages)
    while start and messages[start - 1].type != "human":
        start -= 1
    while start and messages[start - 1].type in ("human", "system"):
        start -= 1
    return start


def waits_for_tools(message: BaseMessage) -> bool:
    """Whether a reply calls a tool."""
    return isinstance(message, AIMessage) and bool(message.tool_calls)


def _said(message: BaseMessage) -> Said:
    extras = dict(message.additional_kwargs)
    source = extras.pop("lc_source", None)
    is_stranger = isinstance(message, ChatMessage) and message.role not in _ROLES
    if source == "summarization" or is_stranger:
        return {"role": "system", "content": ""}
    # A reviewer's answer to a call has a source too, and is that call's result.
    is_unspoken = is_notice(message) or (source is not None and message.type != "tool")
    if source is None and not is_unspoken:
        return message
    return {**vars(message), "additional_kwargs": extras, "notice": is_unspoken}


def _likeliest(message: BaseMessage, rebuilt: Sequence[BaseMessage]) -> BaseMessage | None:
    """Of messages that middleware made anew, without their ids, the one that stands for this."""
    marks = _marks(message)
    alike = [one for one in reversed(rebuilt) if one.type == message.type and marks & _marks(one)]
    return max(
        alike, key=lambda one: len(marks & _marks(one)) / len(marks | _marks(one)), default=None
    )


def _marks(message: BaseMessage) -> set[str]:
    fields = vars(message)
    calls = [call["id"] for call in fields.get("tool_calls", ())] or [fields.get("tool_call_id")]
    return set(filter(None, calls)) or _words(message)


def _words(message: BaseMessage) -> set[str]:
    return set(_WORD.findall(message.text))
