"""Check a turn as it would be stored, and write checked turns in batches."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from everwhen.ingest.files.former import former_messages
from everwhen.ingest.files.identity import Said
from everwhen.ingest.files.timestamps import in_utc
from everwhen.ingest.files.turns import BadFileError, Turn
from everwhen.ingest.messages import is_blank
from everwhen.ingest.shapes import Message, without_inline, written_messages
from everwhen.ingest.writer import Writer
from everwhen.model import checks, limits
from everwhen.model.errors import InvalidArgumentError
from everwhen.model.events import REDACTED


class Piece(NamedTuple):
    """A message with one author, and what the first releases read it as."""

    message: Message
    former: Message | None


class Row(NamedTuple):
    """A checked piece. `at` is its time as written, and `said.at` that time in UTC."""

    place: str
    message: Message
    said: Said
    former: Said | None
    at: datetime | None


def split_turn(turn: Turn, left_out: Counter[str]) -> list[Piece]:
    """The messages that a turn holds."""
    try:
        if isinstance(turn.chat, str):
            checks.name(turn.chat, "session")
        written = written_messages({**turn.message, "id": turn.id or None}, left_out)
    except InvalidArgumentError as error:
        raise BadFileError(str(error), turn.place) from None
    messages = (without_inline(message, left_out) for message in written)
    return list(map(Piece, messages, former_messages(turn, written)))


def checked_rows(
    writer: Writer, pieces: Sequence[Piece], place: str, at: datetime | None
) -> Iterator[Row]:
    """Those of a turn's messages that say something."""
    for message, earlier in pieces:
        try:
            said = _said(writer.check, message, at)
            if said is None:
                continue
            is_redacted = REDACTED in said.text or REDACTED in said.calls
            if earlier == message and not is_redacted:
                former: Said | None = said
            else:
                former = _said(writer.check_as_formerly, earlier, at) if earlier else None
        except InvalidArgumentError as error:
            raise BadFileError(str(error), place) from None
        yield Row(place, message, said, former, at)


def _said(
    check: Callable[[Message], dict[str, Any]], message: Message, at: datetime | None
) -> Said | None:
    payload = check(message | {"id": None, "at": None})
    if is_blank(payload):
        return None
    calls = "".join(call["name"] + call["arguments"] for call in payload.get("tool_calls", ()))
    words = payload["role"], payload.get("speaker"), payload["text"], calls
    return Said(message["id"], at and in_utc(at), *words)


def batches(rows: Sequence[Row], keys: Sequence[str]) -> Iterator[list[dict[str, Any]]]:
    """What `add_messages` takes, within its limits."""
    batch: list[dict[str, Any]] = []
    size = 0
    # An undated turn among dated ones happened beside them, not at the time of the import.
    at = next((row.at for row in rows if row.at), None)
    for row, key in zip(rows, keys, strict=True):
        length = len(row.said.text) + len(row.said.calls)
        at, size = row.at or at, size + length
        if len(batch) == limits.BATCH_MESSAGES or size > limits.BATCH_CHARACTERS:
            yield batch
            batch, size = [], length
        batch.append({**row.message, "id": key, "at": at})
    yield batch
