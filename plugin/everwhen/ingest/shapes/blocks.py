"""Split content into its author's words and calls, and what tools and attachments said.

A block is Anthropic's, Bedrock's, MCP's, LangChain's or LlamaIndex's, a Gemini part or step, or an
OpenAI item.
"""

from collections import Counter
from collections.abc import Iterator

from everwhen.ingest.shapes.calls import plain_call
from everwhen.ingest.shapes.kinds import CODE_RESULT, LEFT_OUT, Block, is_call, is_result, typed
from everwhen.ingest.shapes.values import UNKNOWN, Message, as_json, fields_of, first
from everwhen.model import checks
from everwhen.model.errors import InvalidArgumentError

_TEXT = ("text", "input_text", "output_text", "refusal", "audio_transcription")
_ATTACHED = ("document", "search_result", "text-plain", "citable", "citation")
# Frameworks list these under the message's tool_calls too.
_CALLS = ("tool_use", "tool_call", "function_call", "custom_tool_call", "invalid_tool_call")
_FAILED = ("OUTCOME_FAILED", "OUTCOME_DEADLINE_EXCEEDED")
_DEEPEST = 8


def split(role: str, content: object, has_calls: bool, left_out: Counter[str]) -> list[Message]:
    """The messages in content, in order. `has_calls` says that its calls are listed elsewhere."""
    if not isinstance(content, str) and (single := fields_of(content)) and _is_block(single):
        content = [content]  # An MCP message has one block, and no list.
    if content is not None and not isinstance(content, str | list | tuple):
        raise InvalidArgumentError(
            f"content must be text, a list of blocks or None, not {type(content).__name__}."
        )
    messages: list[Message] = []
    own: Message | None = None
    for block in [content] if isinstance(content, str) else content or ():
        for piece in _pieces(role, *typed(block), has_calls, left_out):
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
            message["content"] = _joined(message["content"])
    return messages


def _pieces(
    role: str, kind: str, block: Block, has_calls: bool, left_out: Counter[str]
) -> Iterator[Message]:
    """A piece with no role is part of the author's own message."""
    if kind in _TEXT:
        text = first(block, "text", "refusal") or ""
        yield {"content": (checks.string(text, "a text block's text"), _is_cited(block))}
    elif is_call(kind):
        call = plain_call(block, kind)
        if not (has_calls and kind in _CALLS):
            yield {"tool_calls": call}
        # A tool that the provider ran has its result in the call.
        if outcome := first(block, "output", "outputs", "results", "error"):
            yield _result({"call_id": call["id"], "output": outcome}, left_out)
    elif is_result(kind):
        yield _result(block, left_out)
    elif role == "tool":
        yield {"content": (_block_text(kind, block, left_out, 0), False)}
    elif kind in _ATTACHED:
        # An attached letter is not the user's own words, so no facts about them may come from it.
        text = _block_text(kind, block, left_out, 0)
        if kind == "citation":
            yield {"content": (text, False)}
        elif text:
            title = first(block, "title", "name") or "attachment"
            yield {"role": "tool", "name": title, "content": text}
    else:
        left_out[LEFT_OUT.get(kind) or f"{UNKNOWN} block {kind!r:.60}"] += 1


def _is_cited(block: Block) -> bool:
    notes = block.get("annotations")
    return bool(block.get("citations")) or (
        isinstance(notes, list)
        and any(isinstance(note, dict) and note.get("type") == "citation" for note in notes)
    )


def _joined(texts: list[tuple[str, bool]]) -> str:
    """Each block is a line, but a provider cuts a sentence in two around the words it cites."""
    parts, after_cited = [], True
    for text, is_cited in texts:
        parts += ["" if is_cited or after_cited else "\n", text]
        after_cited = is_cited
    return "".join(parts)


def _result(block: Block, left_out: Counter[str]) -> Message:
    outcome = first(block, "content", "output", "result", "tools", CODE_RESULT)
    if block.get("response") is not None:
        outcome = as_json(block["response"])  # Gemini's is the tool's own data, never blocks.
    elif "toolUseId" in block and isinstance(outcome, list):
        outcome = list(map(_with_type, outcome))
    has_failed = block.get("status") == "error" or block.get("outcome") in _FAILED
    return {
        "role": "tool",
        "name": block.get("name"),
        "content": _result_text(outcome, left_out, 0),
        "tool_call_id": first(block, "tool_use_id", "call_id", "tool_call_id", "toolUseId", "id"),
        "is_error": has_failed or bool(first(block, "is_error", "isError")),
    }


def _with_type(value: object) -> Block:
    """Bedrock's blocks have no type, so they would pass for a tool's own data."""
    kind, block = typed(value)
    return {**block, "type": kind}


def _result_text(value: object, left_out: Counter[str], depth: int) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    if depth > _DEEPEST:
        raise InvalidArgumentError("a tool's result is nested too deeply.")
    items = value if isinstance(value, list | tuple) else [value]
    blocks = [{"type": "text", "text": one} if isinstance(one, str) else one for one in items]
    known = [fields for one in blocks if (fields := fields_of(one)) and _is_block(fields)]
    if len(known) < len(blocks):
        return as_json(value)
    texts = (_block_text(*typed(block), left_out, depth + 1) for block in known)
    return "\n".join(filter(None, texts))


def _is_block(fields: Block) -> bool:
    return isinstance(first(fields, "type", "block_type"), str)


def _block_text(kind: str, block: Block, left_out: Counter[str], depth: int) -> str:
    """What a block in a tool's result says. One that is not known may be the result itself."""
    if kind in _TEXT and isinstance(text := first(block, "text", "refusal") or "", str):
        return text
    if kind in _ATTACHED or kind == "web_fetch_result":
        source = fields_of(block.get("source")) or {}
        is_text = source.get("type") == "text"
        written = source.get("data") if is_text else first(source, "content", "text")
        inner = written or first(block, "text", "content", "cited_content")
        if not inner:
            left_out["media"] += 1
        elif isinstance(inner, list):
            inner = list(map(_with_type, inner))
        return _result_text(inner, left_out, depth + 1)
    if kind == "json" and "json" in block:
        return as_json(block["json"])
    if kind in LEFT_OUT:
        left_out[LEFT_OUT[kind]] += 1
        return ""
    return as_json(block)
