"""Store what was appended to a coding agent's transcript since the last import.

A transcript only grows, so it is read from its end back to the last message that the log has. The
log is then the only bookmark: nothing else has to be kept, exported or erased.
"""

import itertools
import json
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

from everwhen.ingest.files.formats import claude_code, codex
from everwhen.ingest.files.formats.injected import without_reminders
from everwhen.ingest.files.identity import content_key
from everwhen.ingest.files.json_values import json_values
from everwhen.ingest.files.rows import Row, batches, checked_rows, split_turn
from everwhen.ingest.files.timestamps import read_time
from everwhen.ingest.files.turns import BadFileError, LeftOut, LineReader
from everwhen.ingest.writer import Writer

_FORMATS = (claude_code.line_reader, codex.line_reader)
_HINTS = ('"parentUuid"', '"session_meta"')
_OPENING_LINES = 50
_BLOCK = 65_536
# What the agent recalled from everwhen: a copy of it would outlive a `forget`.
_RECALLED = re.compile(r"<memory>(?:\n|\\n)(?:(?!</?memory>).)*+</memory>", re.DOTALL)


class Transcript(NamedTuple):
    """A transcript's reader, and its records from the last to the first."""

    read_line: LineReader
    newest_first: Iterable[object]


class _Keyed(NamedTuple):
    session: str
    key: str
    row: Row


def from_file(file: Path) -> Transcript | None:
    """The transcript in a file that is as its agent wrote it. Only its opening is read yet."""
    with file.open("rb") as opened:
        reader = _reader(_parsed(line) for line in opened if line.strip())
    return Transcript(reader, _records_backwards(file)) if reader else None


def from_text(text: str) -> Transcript | None:
    """The transcript in a file that was saved again, such as in an array or as UTF-16."""
    if not any(hint in text for hint in _HINTS):
        return None
    reader = _reader(value for _, _, value in json_values(text))
    return reader and Transcript(reader, [value for _, _, value in json_values(text)][::-1])


def store_transcript(writer: Writer, transcript: Transcript, left_out: Counter[str]) -> int:
    """Write the new messages, oldest first. Return how many were read."""
    last: dict[str, str | None] = {}
    new: list[_Keyed] = []
    for record in transcript.newest_first:
        counts: Counter[str] = Counter()
        try:
            found = list(_keyed(writer, transcript.read_line, record, counts))
        except BadFileError:
            # A crash leaves half a line, and that must not hold up the rest for good.
            found, counts = [], Counter(["unreadable line"])
        if found:
            session, key, _ = found[-1]
            if session not in last:
                is_known = writer.has_key(session, key)
                last[session] = key if is_known else writer.last_key(session)
            if key == last[session]:
                break
        new += reversed(found)
        left_out.update(counts)
    # In the file's order, so that an import that is cut short leaves no gap behind it.
    for session, run in itertools.groupby(reversed(new), key=lambda one: one.session):
        _, keys, rows = zip(*run, strict=True)
        for batch in batches(rows, keys):
            writer.add_messages(batch, session=session)
    return len(new)


def _keyed(
    writer: Writer, read_line: LineReader, record: object, left_out: Counter[str]
) -> Iterator[_Keyed]:
    if not isinstance(record, dict):
        raise BadFileError("the line is not a JSON object.")
    for turn in read_line(record, ""):
        if isinstance(turn, LeftOut):
            left_out[turn.kind] += 1
            continue
        messages = split_turn(turn, left_out)
        for message in messages:
            if message["role"] == "tool" and isinstance(text := message["content"], str):
                message["content"], recalled = _RECALLED.subn("", without_reminders(text))
                left_out.update(["recalled memory"] * recalled)
        at = read_time(turn.when, None) if turn.when else None
        for row in checked_rows(writer, messages, "", at):
            calls = [call["id"] for call in row.message.get("tool_calls", ())]
            said = row.said._replace(id=f"{row.message.get('tool_call_id')}{calls}")
            yield _Keyed(str(turn.chat), row.said.id or content_key(said), row)


def _reader(records: Iterable[object]) -> LineReader | None:
    for record in itertools.islice(records, _OPENING_LINES):
        if not isinstance(record, dict) or "type" not in record:
            break
        for line_reader in _FORMATS:
            if reader := line_reader(record):
                return reader
    return None


def _parsed(line: bytes) -> object:
    try:
        return json.loads(line.decode("utf-8-sig"))
    except (ValueError, RecursionError):
        return None


def _records_backwards(file: Path) -> Iterator[object]:
    with file.open("rb") as opened:
        yield from (_parsed(line) for line in _lines_backwards(opened) if line.strip())


def _lines_backwards(opened: BinaryIO) -> Iterator[bytes]:
    end = opened.seek(0, os.SEEK_END)
    later: list[bytes] = []
    while end:
        start = opened.seek(max(0, end - _BLOCK))
        first, *whole = opened.read(end - start).split(b"\n")
        for line in reversed(whole):
            yield b"".join([line, *reversed(later)])
            later = []
        later.append(first)
        end = start
    yield b"".join(reversed(later))
