"""Say what kind a block is, also where its provider gives it no type."""

import re
from collections.abc import Mapping
from typing import Any

from everwhen.ingest.shapes.values import fields_of, first
from everwhen.model.errors import InvalidArgumentError

Block = Mapping[str, Any]

CODE_CALL, CODE_RESULT = "executable_code", "code_execution_result"
LEFT_OUT = {
    kind: label
    for label, kinds in {
        "reasoning": "reasoning thinking redacted_thinking reasoning_content thought_signature",
        "media": "image image_url input_image audio input_audio output_audio video video_url file "
        "input_file inline_data file_data media computer_screenshot container_upload",
        "bookkeeping": "cache cache_point compaction compaction_trigger item_reference "
        "tool_reference mcp_list_tools mcp_approval_response additional_tools tool_addition "
        "tool_removal",
    }.items()
    for kind in kinds.split()
}
_OTHER_CALLS = ("program", CODE_CALL, "mcp_approval_request")
# A search_result is an attachment, so not every kind that ends in _result is a tool's.
_OTHER_RESULTS = (
    "function_response tool_response code_execution_result function_result file_search_result "
    "google_maps_result google_search_result processing_result retrieval_result "
    "tool_search_result url_context_result"
).split()
# In a Gemini part or a Bedrock block, the one field that is set says what it is.
_NAMING_FIELDS = (
    "function_call function_response tool_call tool_response executable_code "
    "code_execution_result inline_data file_data audio_transcription "
    "tool_use tool_result guard_content citations_content document search_result"
).split()
_CAPITAL = re.compile("[A-Z]")


def typed(value: object) -> tuple[str, Block]:
    """A block's kind, and the fields that hold what it says."""
    if isinstance(value, str):
        return "text", {"text": value}
    block = fields_of(value)
    if block is None:
        raise InvalidArgumentError(f"content holds a block of type {type(value).__name__}.")
    if block.get("thought") or block.get("type") == "thought":
        return "reasoning", block
    if block.get("type") == "non_standard" and (inner := fields_of(block.get("value"))):
        block = inner
    if kind := first(block, "type", "block_type"):
        return _unwrapped(str(kind), block)
    named = {
        _CAPITAL.sub(r"_\g<0>", str(name)).lower(): item
        for name, item in block.items()
        if item is not None
    }
    for name in _NAMING_FIELDS:
        if (part := fields_of(named.get(name))) is not None:
            return _unwrapped(name, {**part, "name": CODE_CALL} if name == CODE_RESULT else part)
    return "text" if "text" in named else next(iter(named), "text"), block


def is_call(kind: str) -> bool:
    """Whether this kind of block calls a tool."""
    return kind.endswith(("_call", "tool_use")) or kind in _OTHER_CALLS


def is_result(kind: str) -> bool:
    """Whether this kind of block is what a tool gave back."""
    return kind.endswith(("tool_result", "_output")) or kind in _OTHER_RESULTS


def _unwrapped(kind: str, block: Block) -> tuple[str, Block]:
    """Some blocks only wrap a text or an attachment."""
    if kind in ("audio", "input_audio", "output_audio") and block.get("transcript"):
        return "text", {"text": block["transcript"]}
    if kind == "guard_content":
        guarded = block if isinstance(block.get("text"), str) else fields_of(block.get("text"))
        if guarded is None:
            return "image", block
        is_source = "grounding_source" in (guarded.get("qualifiers") or ())
        return "document" if is_source else "text", guarded
    if kind == "citations_content":
        spans = (fields_of(span) or {} for span in block.get("content") or ())
        return "text", {"text": "".join(str(s.get("text") or "") for s in spans), "citations": True}
    if kind == "resource" and (resource := fields_of(block.get("resource"))):
        return "document", {"title": str(resource.get("uri") or ""), "text": resource.get("text")}
    return kind, block
