"""Store what was appended to a coding agent's transcript since the last import.

A transcript only grows, so it is read from its end back to the last message that the log has. The
log is then the only bookmark: nothing else has to be kept, exported or erased.
"""

import itertools
import json
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

from everwhen.ingest.files.formats import claude_code, codex
from everwhen.ingest.files.formats.injected import without_reminders
from everwhen.ingest.files.former import ANY_MEMORY_BLOCK
from everwhen.ingest.files.identity import Said, content_key
from everwhen.ingest.files.json_values import json_values
from everwhen.ingest.files.rows import Piece, Row, batches, checked_rows, split_turn
from everwhen.ingest.files.timestamps import in_utc, read_time
from everwhen.ingest.files.turns import BadFileError, LeftOut, LineReader
from everwhen.ingest.writer import Writer
from everwhen.text.echoes import OWN_BLOCK

_HINTS = ('"parentUuid"', '"session_meta"')
_OPENING_LINES = 50
_BLOCK = 65_536


class Transcript(NamedTuple):
    """A transcript's reader, and its records from the last to the first."""

    read_line: LineReader
    newest_first: Iterable[object]


class _Keyed(NamedTuple):
    """A message with its key, and then any others that an earlier import may have given it."""

    session: str
    keys: list[str]
    row: Row


def from_file(file: Path) -> Transcript | None:
    """The transcript in a file that is as its agent wrote it. Only its opening is read yet."""
    with file.open("rb") as opened:
        return _transcript((_parsed(line) for line in opened if line.strip()), _backwards(file))


def from_text(text: str) -> Transcript | None:
    """The transcript in a file that was saved again, such as in an array or as UTF-16."""
    if not any(hint in text for hint in _HINTS):
        return None

    def backwards() -> Iterator[object]:
        yield from reversed([value for _, _, value in json_values(text)])

    return _transcript((value for _, _, value in json_values(text)), backwards())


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
            session, keys, _ = found[-1]
            if session not in last:
                last[session] = _held(writer, session, keys) or writer.last_key(session)
            if last[session] in keys:
                break
        new += reversed(found)
        left_out.update(counts)
    # In the file's order, so that an import that is cut short leaves no gap behind it.
    for session, run in itertools.groupby(reversed(new), key=lambda one: one.session):
        unknown = [one for one in run if not _is_stored(writer, one, bool(last.get(session)))]
        for batch in batches([one.row for one in unknown], [one.keys[0] for one in unknown]):
            writer.add_messages(batch, session=session)
    return len(new)


def _is_stored(writer: Writer, line: _Keyed, is_continued: bool) -> bool:
    """The log would miss a line that it has under another key, and revise one for its metadata."""
    is_in_doubt = is_continued or line.row.former != line.row.said
    return is_in_doubt and _held(writer, line.session, line.keys) is not None


def _held(writer: Writer, session: str, keys: list[str]) -> str | None:
    return next((key for key in keys if writer.has_key(session, key)), None)


def _keyed(
    writer: Writer, read_line: LineReader, record: object, left_out: Counter[str]
) -> Iterator[_Keyed]:
    if not isinstance(record, dict):
        raise BadFileError("the line is not a JSON object.")
    for turn in read_line(record, ""):
        if isinstance(turn, LeftOut):
            left_out[turn.kind] += 1
            continue
        pieces = [_without_recalled(piece, left_out) for piece in split_turn(turn, left_out)]
        at = read_time(turn.when, None) if turn.when else None
        for row in checked_rows(writer, pieces, "", at):
            readings = [row.said, row.former or row.said]
            if turn.shown_when:
                readings.append(row.said._replace(at=in_utc(read_time(turn.shown_when, None))))
            keys = [_key(said, row) for said in dict.fromkeys(readings)]
            yield _Keyed(str(turn.chat), list(dict.fromkeys(keys)), row)


def _key(said: Said, row: Row) -> str:
    calls = [call["id"] for call in row.message.get("tool_calls", ())]
    return said.id or content_key(said._replace(id=f"{row.message.get('tool_call_id')}{calls}"))


def _without_recalled(piece: Piece, left_out: Counter[str]) -> Piece:
    """A copy of what the agent recalled from everwhen would outlive a `forget`."""
    message, former = piece
    if message["role"] != "tool":
        return piece
    text, recalled = OWN_BLOCK.subn("", without_reminders(message["content"]))
    left_out.update(["recalled memory"] * recalled)
    if former:
        former = former | {
            "content": ANY_MEMORY_BLOCK.sub("", without_reminders(former["content"]))
        }
    return Piece(message | {"content": text}, former)


def _transcript(opening: Iterable[object], newest_first: Iterable[object]) -> Transcript | None:
    for record in itertools.islice(opening, _OPENING_LINES):
        if not isinstance(record, dict) or "type" not in record:
            break
        if reader := claude_code.line_reader(record):
            return Transcript(reader, newest_first)
        if reader := codex.line_reader(record):
            return Transcript(reader, codex.without_repeats(newest_first))
    return None


def _parsed(line: bytes) -> object:
    try:
        return json.loads(line.decode("utf-8-sig"))
    except (ValueError, RecursionError):
        return None


def _backwards(file: Path) -> Iterator[object]:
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
