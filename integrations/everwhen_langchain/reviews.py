"""Find the tool calls that really ran, where a person edited them in HumanInTheLoopMiddleware.

That middleware leaves the model's own call in the history. It keeps the edit in the state until the
next reply, or only in a note that opens the tool's result.
"""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, ToolMessage

EDITED_CALLS = "hitl_edited_tool_calls"

_NOTE = re.compile(
    r"[^\n]* Executed instead: (?P<name>\S+) with arguments (?P<args>\{[^\n]*\})\."
    r"(?:\n\nTool response:\n?|\Z)"
)


def as_run(messages: Sequence[BaseMessage], edited: Mapping[str, Any]) -> list[BaseMessage]:
    """The messages with each edited call as it ran, and its result without the note."""
    found = list(messages)
    replies = [place for place, message in enumerate(found) if isinstance(message, AIMessage)]
    for asking, end in zip(replies, [*replies[1:], len(found)], strict=False):
        edits = dict(edited) if asking == replies[-1] else {}
        for place in range(asking + 1, end):
            result = found[place]
            if isinstance(result, ToolMessage) and (noted := _noted(result)):
                edits[result.tool_call_id], found[place] = noted
        reply = found[asking]
        if edits and isinstance(reply, AIMessage):
            calls = [{**call, **edits.get(call["id"] or "", {})} for call in reply.tool_calls]
            found[asking] = reply.model_copy(update={"tool_calls": calls})
    return found


def _noted(result: ToolMessage) -> tuple[dict[str, Any], ToolMessage] | None:
    """The call that a result's note names, and the result without that note."""
    if (note := _NOTE.match(result.text)) is None:
        return None
    try:
        call = {"name": note["name"], "args": json.loads(note["args"])}
    except ValueError:
        return None
    rest = result.content[note.end() if isinstance(result.content, str) else 1 :]
    return call, result.model_copy(update={"content": rest, "name": note["name"]})
