"""Read a turn as the first releases did, to find the key that they stored it under.

A turn with no id is known by a digest of what was read from it. A better reader would give it
another key, and a second import would then store it again, even if it had been forgotten.
"""

import re
from collections import Counter
from typing import Any

from everwhen.ingest.files.turns import Turn
from everwhen.ingest.shapes import Message, as_json, written_messages
from everwhen.model.errors import InvalidArgumentError

# What was cut from a tool's result in a transcript: any such element, and not only our own.
ANY_MEMORY_BLOCK = re.compile(r"<memory>(?:\n|\\n)(?:(?!</?memory>).)*+</memory>", re.DOTALL)

_UNREAD_FIELDS = frozenset(
    "citations annotations transcript executable_code code_execution_result".split()
)
_UNREAD_BLOCKS = frozenset("toolResult guardContent citationsContent document searchResult".split())
_DEEPEST = 3


def former_messages(turn: Turn, written: list[Message]) -> list[Message | None]:
    """What each of a turn's messages was read as, or None for one that was not read."""
    if turn.former is None:
        return [None] * len(written)
    message = _as_understood(turn.message | turn.former, 0)
    if message == turn.message:
        return list(written)
    try:
        earlier = written_messages(message | {"id": turn.id or None}, Counter())
    except InvalidArgumentError:
        return [None] * len(written)
    # The author's own words are matched with their own, and each result with a result.
    own = iter([one for one in earlier if "tool_calls" in one])
    others = iter([one for one in earlier if "tool_calls" not in one])
    return [next(own if "tool_calls" in one else others, None) for one in written]


def _as_understood(holder: dict[str, Any], depth: int) -> dict[str, Any]:
    """A message or a tool's result, less what those releases passed over in its blocks."""
    in_result = bool(depth) or holder.get("role") in (None, "tool")
    changed = {
        name: [_block(block, in_result, depth) for block in blocks]
        for name in ("content", "output")
        if depth < _DEEPEST and isinstance(blocks := holder.get(name), list)
    }
    return holder | changed


def _block(block: object, in_result: bool, depth: int) -> object:
    if not isinstance(block, dict):
        return block
    kind = block.get("type")
    if kind == "resource":
        return as_json(block) if in_result else {"type": "media"}
    if kind is None and "toolUse" in block:
        return {"type": "tool_use"}
    if kind is None and not in_result and not _UNREAD_BLOCKS.isdisjoint(block):
        return {"type": "media"}
    if kind is not None and (not in_result or kind == "text"):
        block = {name: value for name, value in block.items() if name not in _UNREAD_FIELDS}
    return _as_understood(block, depth + 1)
