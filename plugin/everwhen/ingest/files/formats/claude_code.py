"""Read a line of a Claude Code transcript."""

from collections.abc import Iterator
from typing import Any

from everwhen.ingest.files.formats.injected import user_blocks
from everwhen.ingest.files.turns import LeftOut, LineReader, Read, Turn, as_object, project

_BOOKKEEPING = (
    "summary system progress attachment file-history-snapshot queue-operation custom-title "
    "ai-title tag last-prompt permission-mode agent-name agent-setting pr-link mode"
).split()


def line_reader(record: dict[str, Any]) -> LineReader | None:
    """The reader for a file that has this among its first lines, if Claude Code wrote it."""
    is_entry = {"type", "uuid", "parentUuid", "sessionId"} <= record.keys()
    is_marker = record.get("type") == "file-history-snapshot" or "leafUuid" in record
    return _read_line if is_entry or is_marker else None


def _read_line(record: dict[str, Any], place: str) -> Iterator[Read]:
    kind, message = record.get("type"), as_object(record.get("message"))
    queued = as_object(record.get("attachment"))
    if queued.get("type") == "queued_command":
        # What was typed while the agent worked is recorded only here.
        record, kind, message = record | queued, "user", {"content": queued.get("prompt")}
    if kind not in ("user", "assistant"):
        yield LeftOut("bookkeeping" if kind in _BOOKKEEPING else f"unknown line {kind!r:.60}")
        return
    if not isinstance(session := record.get("sessionId"), str) or "content" not in message:
        yield LeftOut("unreadable line")
        return
    if record.get("isMeta") or record.get("isApiErrorMessage"):
        yield LeftOut("injected context")
        return
    content = message["content"]
    if kind == "user":
        blocks = list(user_blocks(content))
        yield from (one for one in blocks if isinstance(one, LeftOut))
        kind, content = _author(record), [one for one in blocks if isinstance(one, dict)]
    if record.get("isSidechain"):
        session = f"{session}/{record.get('agentId') or 'side'}"
    said = {"role": kind, "content": content, "metadata": project(record.get("cwd"))}
    own_id = record.get("uuid")
    yield Turn(place, said, session, str(own_id) if own_id else None, record.get("timestamp"))


def _author(record: dict[str, Any]) -> str:
    """Who wrote a line that has the user's role."""
    if record.get("isCompactSummary"):
        return "system"
    if as_object(record.get("origin")).get("kind", "human") != "human":
        return "tool"
    # A sub-agent's task was written by the agent that started it.
    return "assistant" if record.get("isSidechain") or record.get("teamName") else "user"
