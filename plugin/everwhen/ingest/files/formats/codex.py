"""Read a line of a Codex transcript, which Codex calls a rollout."""

import functools
import itertools
from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from everwhen.ingest.files.formats.injected import user_blocks
from everwhen.ingest.files.turns import LeftOut, LineReader, Read, Turn, as_object, objects, project

_BOOKKEEPING = ("session_meta", "turn_context", "event_msg", "world_state")
_ROLES = {
    "user_message": "user",
    "UserMessage": "user",
    "agent_message": "assistant",
    "AgentMessage": "assistant",
}
# Of the lines that hold one message, the best is kept.
_ITEM, _EVENT, _COMPLETED = range(3)
_NEARBY_LINES = 64


class _Spoken(NamedTuple):
    source: int
    role: object
    text: str
    lines: list[str]
    when: object

    def repeats(self, other: "_Spoken") -> bool:
        """The screen may show less than the model wrote, so the first line decides."""
        is_lesser = self.source > other.source and self.role == other.role
        return is_lesser and self.lines[0] in other.lines


def line_reader(record: dict[str, Any]) -> LineReader | None:
    """The reader for a file that has this among its first lines, if Codex wrote it."""
    about = as_object(record.get("payload"))
    if record.get("type") != "session_meta" or not about.get("id"):
        return None
    return functools.partial(_read_line, about)


def without_repeats(records: Iterable[object]) -> Iterator[object]:
    """The records, with each event emptied that only repeats a nearby line for the screen.

    The line that it repeats gets the event's time as `shown`, since an import that ran between the
    two has stored the event.
    """
    waiting: deque[tuple[object, _Spoken | None]] = deque()
    passed: deque[_Spoken | None] = deque(maxlen=_NEARBY_LINES)

    def next_record() -> object:
        record, spoken = waiting.popleft()
        if spoken and isinstance(record, dict):
            above = [other for _, other in waiting if other]
            nearby = itertools.chain(above, filter(None, reversed(passed)))
            if spoken.source != _ITEM and any(map(spoken.repeats, nearby)):
                record = {"type": "event_msg"}
            elif copy := _copy_above(spoken, above):
                record = record | {"shown": copy.when}
        passed.append(spoken)
        return record

    for record in records:
        waiting.append((record, _spoken(as_object(record))))
        if len(waiting) > _NEARBY_LINES:
            yield next_record()
    while waiting:
        yield next_record()


def _copy_above(spoken: _Spoken, above: list[_Spoken]) -> _Spoken | None:
    """The event for this line among those just before it. Past another's turn, none is."""
    run = itertools.takewhile(lambda other: other.role == spoken.role, above)
    return next((other for other in run if other.repeats(spoken)), None)


def _spoken(record: dict[str, Any]) -> _Spoken | None:
    item, source = as_object(record.get("payload")), _EVENT
    if record.get("type") == "response_item":
        role, source = item.get("role"), _ITEM
    elif record.get("type") == "event_msg":
        if item.get("type") == "item_completed":
            item, source = as_object(item.get("item")), _COMPLETED
        role = _ROLES.get(str(item.get("type")))
    else:
        return None
    blocks = [block.get("text") for block in objects(item.get("content"))]
    texts = [item.get("message"), item.get("content"), *blocks]
    text = "\n".join(one for one in texts if isinstance(one, str)).strip()
    lines = [line.strip() for line in text.split("\n")]
    return _Spoken(source, role, text, lines, record.get("timestamp")) if role and text else None


def _read_line(about: dict[str, Any], record: dict[str, Any], place: str) -> Iterator[Read]:
    kind, item = record.get("type"), as_object(record.get("payload"))
    if kind == "event_msg" and (spoken := _spoken(record)):
        kind, item = "response_item", {"role": spoken.role, "content": spoken.text}
    if kind == "compacted":
        item = {"role": "system", "content": item.get("message")}
    elif kind != "response_item":
        yield LeftOut("bookkeeping" if kind in _BOOKKEEPING else f"unknown line {kind!r:.60}")
        return
    elif item.get("role") in ("developer", "system"):
        yield LeftOut("injected context")
        return
    elif item.get("role") == "user":
        blocks = list(user_blocks(item.get("content")))
        yield from (one for one in blocks if isinstance(one, LeftOut))
        # A sub-agent's task was written by the agent that started it.
        role = "assistant" if "subagent" in as_object(about.get("source")) else "user"
        item = {"role": role, "content": [one for one in blocks if isinstance(one, dict)]}
    said = item | {"metadata": project(about.get("cwd"))}
    yield Turn(
        place, said, str(about["id"]), None, record.get("timestamp"), shown_when=record.get("shown")
    )
