"""Read a line of a Codex transcript, which Codex calls a rollout."""

import functools
from collections.abc import Iterator
from typing import Any

from everwhen.ingest.files.formats.injected import user_blocks
from everwhen.ingest.files.turns import LeftOut, LineReader, Read, Turn, as_object, project

# An event repeats, for the screen, what a response item holds.
_BOOKKEEPING = ("session_meta", "turn_context", "event_msg", "world_state")


def line_reader(record: dict[str, Any]) -> LineReader | None:
    """The reader for a file that has this among its first lines, if Codex wrote it."""
    about = as_object(record.get("payload"))
    if record.get("type") != "session_meta" or not about.get("id"):
        return None
    return functools.partial(_read_line, about)


def _read_line(about: dict[str, Any], record: dict[str, Any], place: str) -> Iterator[Read]:
    kind, item = record.get("type"), as_object(record.get("payload"))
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
    yield Turn(place, said, str(about["id"]), None, record.get("timestamp"))
