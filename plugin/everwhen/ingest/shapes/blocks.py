"""Split content into its author's words and calls, and what tools and attachments said.

A block is Anthropic's, LangChain's or LlamaIndex's, a Gemini part, or an OpenAI Responses item.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from everwhen.ingest.shapes.calls import plain_call
from everwhen.ingest.shapes.values import UNKNOWN, Message, as_json, fields_of, first
from everwhen.model import checks
from everwhen.model.errors import InvalidArgumentError

_Block = Mapping[str, Any]

_TEXT = ("text", "input_text", "output_text", "refusal", "audio_transcription")
_ATTACHED = ("document", "search_result", "text-plain", "citable", "citation")
# Frameworks list these under the message's tool_calls too.
_CALLS = ("tool_use", "tool_call", "function_call", "custom_tool_call", "invalid_tool_call")
_OTHER_CALLS = ("program", "executable_code", "mcp_approval_request")
_CODE_RESULT = "code_execution_result"
_RESULTS = ("function_response", "tool_response", _CODE_RESULT)
_LEFT_OUT = {
    kind: label
    for label, kinds in {
        "reasoning": "reasoning thinking redacted_thinking reasoning_content thought_signature",
        "media": "image image_url input_image audio input_audio video video_url file input_file "
        "inline_data file_data media computer_screenshot container_upload",
        "bookkeeping": "cache cache_point compaction compaction_trigger item_reference "
        "tool_reference mcp_list_tools mcp_approval_response additional_tools",
    }.items()
    for kind in kinds.split()
}
# A Gemini part has no type: the one field that is set says what it is.
_PARTS = (
    "function_call function_response tool_call tool_response executable_code "
    "code_execution_result inline_data file_data audio_transcription"
).split()
_CAPITAL = re.compile("[A-Z]")
_DEEPEST = 8


def is_known(kind: str) -> bool:
    """Whether this type of block may also stand alone, as a Responses item does."""
    return _is_call(kind) or _is_result(kind) or kind in _LEFT_OUT


def split(role: str, content: object, has_calls: bool, left_out: Counter[str]) -> list[Message]:
    """The messages in content, in order. `has_calls` says that its calls are listed elsewhere."""
    if content is not None and not isinstance(content, str | list | tuple):
        raise InvalidArgumentError(
            f"content must be text, a list of blocks or None, not {type(content).__name__}."
        )
    messages: list[Message] = []
    own: Message | None = None
    for block in [content] if isinstance(content, str) else content or ():
        for piece in _pieces(role, *_typed(block), has_calls, left_out):
            if "role" in piece:
                messages.append(piece)
                own = None
                continue
            if own is None:
                own = {"role": role, "content": [], "tool_calls": []}
                messages.append(own)
            for name, value in piece.items():
                own[name].append(value)
    for message in messages:
        if isinstance(message["content"], list):
            message["content"] = "\n".join(message["content"])
    return messages


def _pieces(
    role: str, kind: str, block: _Block, has_calls: bool, left_out: Counter[str]
) -> Iterator[Message]:
    """A piece with no role is part of the author's own message."""
    if kind in _TEXT:
        text = first(block, "text", "refusal") or ""
        yield {"content": checks.string(text, "a text block's text")}
    elif _is_call(kind):
        call = plain_call(block, kind)
        if not (has_calls and kind in _CALLS):
            yield {"tool_calls": call}
        # A tool that the provider ran has its result in the call.
        if outcome := first(block, "output", "outputs", "results", "error"):
            yield _result({"call_id": call["id"], "output": outcome}, left_out)
    elif _is_result(kind):
        yield _result(block, left_out)
    elif role == "tool":
        yield {"content": _block_text(kind, block, left_out, 0)}
    elif kind in _ATTACHED:
        # An attached letter is not the user's own words, so no facts about them may come from it.
        text = _block_text(kind, block, left_out, 0)
        if kind == "citation":
            yield {"content": text}
        elif text:
            yield {"role": "tool", "name": block.get("title") or "attachment", "content": text}
    else:
        left_out[_LEFT_OUT.get(kind) or f"{UNKNOWN} block {kind!r:.60}"] += 1


def _typed(value: object) -> tuple[str, _Block]:
    if isinstance(value, str):
        return "text", {"text": value}
    block = fields_of(value)
    if block is None:
        raise InvalidArgumentError(f"content holds a block of type {type(value).__name__}.")
    if block.get("thought"):
        return "reasoning", block
    if block.get("type") == "non_standard" and (inner := fields_of(block.get("value"))):
        block = inner
    if kind := first(block, "type", "block_type"):
        return str(kind), block
    named = {
        _CAPITAL.sub(r"_\g<0>", str(name)).lower(): item
        for name, item in block.items()
        if item is not None
    }
    for name in _PARTS:
        if (part := fields_of(named.get(name))) is not None:
            return name, {**part, "name": "executable_code"} if name == _CODE_RESULT else part
    return "text" if "text" in named else next(iter(named), "text"), block


def _is_call(kind: str) -> bool:
    return kind.endswith(("_call", "tool_use")) or kind in _OTHER_CALLS


def _is_result(kind: str) -> bool:
    return kind.endswith(("tool_result", "_output")) or kind in _RESULTS


def _result(block: _Block, left_out: Counter[str]) -> Message:
    outcome = first(block, "content", "output", "result", "tools")
    if block.get("response") is not None:
        outcome = as_json(block["response"])  # Gemini's is the tool's own data, never blocks.
    return {
        "role": "tool",
        "name": block.get("name"),
        "content": _result_text(outcome, left_out, 0),
        "tool_call_id": first(block, "tool_use_id", "call_id", "tool_call_id", "id"),
        "is_error": bool(block.get("is_error")) or block.get("status") == "error",
    }


def _result_text(value: object, left_out: Counter[str], depth: int) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    if depth > _DEEPEST:
        raise InvalidArgumentError("a tool's result is nested too deeply.")
    items = value if isinstance(value, list | tuple) else [value]
    blocks = [{"type": "text", "text": one} if isinstance(one, str) else one for one in items]
    typed = [fields for one in blocks if (fields := fields_of(one)) and _is_block(fields)]
    if len(typed) < len(blocks):
        return as_json(value)
    texts = (_block_text(*_typed(block), left_out, depth + 1) for block in typed)
    return "\n".join(filter(None, texts))


def _is_block(fields: _Block) -> bool:
    return isinstance(first(fields, "type", "block_type"), str)


def _block_text(kind: str, block: _Block, left_out: Counter[str], depth: int) -> str:
    """What a block in a tool's result says. One that is not known may be the result itself."""
    if kind in _TEXT and isinstance(text := first(block, "text", "refusal") or "", str):
        return text
    if kind in _ATTACHED or kind == "web_fetch_result":
        source = fields_of(block.get("source")) or {}
        written = source.get("data") if source.get("type") == "text" else source.get("content")
        inner = written or first(block, "text", "content", "cited_content")
        if not inner:
            left_out["media"] += 1
        return _result_text(inner, left_out, depth + 1)
    if kind in _LEFT_OUT:
        left_out[_LEFT_OUT[kind]] += 1
        return ""
    return as_json(block)
