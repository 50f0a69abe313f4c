"""Find a message's role, content and calls, wherever its provider or framework keeps them."""

import json
from collections import Counter
from collections.abc import Mapping
from typing import Any

from everwhen.ingest.shapes import blocks, kinds
from everwhen.ingest.shapes.calls import plain_call
from everwhen.ingest.shapes.inline import without_inline
from everwhen.ingest.shapes.values import Message, fields_of, first, listed
from everwhen.model.errors import InvalidArgumentError

_ROLES = {
    word: role
    for role, words in {
        "user": "user human",
        "assistant": "assistant ai model chatbot gpt",
        "system": "system developer",
        "tool": "tool function observation function_response",
    }.items()
    for word in words.split()
}
_CONTENT = ("content", "parts", "blocks", "value", "refusal")
_CALLS = ("tool_calls", "function_call")
# In Gemini's Interactions, a step's type says who speaks.
_STEP_ROLES = {"user_input": "user", "model_output": "assistant", "system_input": "system"}


def plain_messages(value: object, left_out: Counter[str]) -> list[Message]:
    """The messages that one holds: a tool's result never stays under the user's role.

    What is not kept is counted in `left_out`.
    """
    return [without_inline(piece, left_out) for piece in written_messages(value, left_out)]


def written_messages(value: object, left_out: Counter[str]) -> list[Message]:
    """As `plain_messages`, with each text exactly as it was written."""
    message = fields_of(value)
    if message is None:
        raise InvalidArgumentError(
            f'a message must be a dict with "role" and "content", not {type(value).__name__}.'
        )
    if is_item(message):
        message = _from_item(message)
    elif "parts" in message and not any(map(message.get, ("role", "from", "type"))):
        message = {**message, "role": _role_of_parts(message["parts"])}
    elif "role" not in message or "additional_kwargs" in message:
        message = _from_framework(message)
    if message.get("role") == "function_call":
        message = _from_written_call(message)
    if not any(name in message for name in _CONTENT) and not any(map(message.get, _CALLS)):
        keys = ", ".join(map(str, message)) or "none"
        raise InvalidArgumentError(f'"content" is missing. The keys are: {keys:.200}.')
    role, calls = _role(message.get("role")), _calls(message)
    spoken = (fields_of(message.get("audio")) or {}).get("transcript")
    content = first(message, *_CONTENT)
    pieces = blocks.split(role, spoken if content is None else content, bool(calls), left_out)
    own = [piece for piece in pieces if "tool_calls" in piece]
    if not own and (calls or not pieces):
        own = [{"role": role, "content": "", "tool_calls": []}]
        pieces += own
    if calls:
        own[-1]["tool_calls"] += calls
    for piece in own:
        piece |= {name: message.get(name) for name in ("name", "tool_call_id", "is_error")}
    return _sharing(message, pieces, (own or pieces)[0])


def is_item(message: Mapping[str, Any]) -> bool:
    """Whether this stands alone with no role: an OpenAI Responses item, or a Gemini step."""
    kind = message.get("type")
    if not isinstance(kind, str) or kind == "message":
        return False
    if "role" in message:
        return kind == "additional_tools"
    if kind in _STEP_ROLES:
        return isinstance(message.get("content") or [], list) and "text" not in message
    if kind == "thought":
        return "content" not in message and "text" not in message
    return kinds.is_call(kind) or kinds.is_result(kind) or kind in kinds.LEFT_OUT


def _role_of_parts(parts: object) -> str:
    """Gemini takes content with no role for the user's, and its SDK a call for the model's."""
    found = [kinds.typed(part)[0] for part in parts] if isinstance(parts, list | tuple) else []
    is_models = any(kinds.is_call(kind) or kind == "reasoning" for kind in found)
    return "assistant" if is_models else "user"


def _from_item(item: Mapping[str, Any]) -> Message:
    shared = {name: item.get(name) for name in ("id", "at", "metadata")}
    if role := _STEP_ROLES.get(item["type"]):
        return {"role": role, "content": item.get("content"), **shared}
    return {"role": "assistant", "content": [item], **shared}


def _from_framework(given: Mapping[str, Any]) -> Message:
    """LangChain's and LlamaIndex's messages, ShareGPT's, and items that are newer than this."""
    message = dict(fields_of(given.get("data")) or given) if "type" in given else dict(given)
    extra = fields_of(message.get("additional_kwargs")) or {}
    for name in (*_CALLS, "tool_call_id", "name", "refusal"):
        if not message.get(name) and extra.get(name):
            message[name] = extra[name]
    message["is_error"] = message.get("status") == "error"
    kind = str(given.get("type", "")).lower().removesuffix("chunk").removesuffix("message")
    word = first(message, "role", "from") or kind or None
    if kind == "remove":
        return {"role": "system", "content": None}
    if extra.get("lc_source"):
        # Middleware wrote it, such as a summary of the turns that it removed.
        word = "system"
    elif (kind == "chat" or "from" in message) and str(word).lower() not in _ROLES:
        if word != "function_call":
            word, message["name"] = "assistant", word
    elif kind and word == kind and kind not in _ROLES and not first(given, "content", "text"):
        return {"role": "assistant", "content": [{"type": given["type"]}]}
    return message | {"role": word}


def _from_written_call(message: Mapping[str, Any]) -> Message:
    """ShareGPT writes a call, or a list of them, as JSON text."""
    text = first(message, *_CONTENT)
    try:
        written = json.loads(text)
    except (TypeError, ValueError, RecursionError):
        written = None
    calls = written if isinstance(written, list) else [written]
    if not all(isinstance(call, dict) and "name" in call for call in calls):
        return {**message, "role": "assistant"}
    return {**message, "role": "assistant", "content": "", "tool_calls": calls}


def _role(role: object) -> str:
    word = getattr(role, "value", role)
    if not isinstance(word, str) or word.lower() not in _ROLES:
        raise InvalidArgumentError(
            f"role must be user, assistant, system or tool, not {role!r:.80}. "
            "A person's name goes in speaker (in a message dict: name)."
        )
    return _ROLES[word.lower()]


def _calls(message: Mapping[str, Any]) -> list[dict[str, Any]]:
    calls = listed(message.get("tool_calls"), "tool_calls")
    if not calls and message.get("function_call"):
        calls = [message["function_call"]]
    found = [plain_call(call) for call in calls]
    broken = map(plain_call, listed(message.get("invalid_tool_calls"), "invalid_tool_calls"))
    return found + [call for call in broken if call not in found]


def _sharing(message: Mapping[str, Any], pieces: list[Message], main: Message) -> list[Message]:
    """Each piece has the message's time and metadata, and a key made from its id."""
    key, others = message.get("id"), 0
    for piece in pieces:
        others += piece is not main
        piece["id"] = key if piece is main or key is None else f"{key}:{others}"
        piece |= {name: message.get(name) for name in ("at", "metadata")}
    return pieces
