"""Check a turn as it would be stored, and write checked turns in batches."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from everwhen.ingest.files.identity import Said
from everwhen.ingest.files.timestamps import in_utc
from everwhen.ingest.files.turns import BadFileError, Turn
from everwhen.ingest.messages import is_blank
from everwhen.ingest.shapes import Message, plain_messages
from everwhen.ingest.writer import Writer
from everwhen.model import checks, limits
from everwhen.model.errors import InvalidArgumentError


class Row(NamedTuple):
    """A message with one author. `at` is its time as written, and `said.at` that time in UTC."""

    place: str
    message: Message
    said: Said
    at: datetime | None


def split_turn(turn: Turn, left_out: Counter[str]) -> list[Message]:
    """The messages that a turn holds."""
    message = turn.message if turn.id is None else {**turn.message, "id": turn.id}
    try:
        if isinstance(turn.chat, str):
            checks.name(turn.chat, "session")
        pieces = plain_messages(message, left_out)
    except InvalidArgumentError as error:
        raise BadFileError(str(error), turn.place) from None
    return pieces if turn.id else [piece | {"id": None} for piece in pieces]


def checked_rows(
    writer: Writer, messages: Sequence[Message], place: str, at: datetime | None
) -> Iterator[Row]:
    """Those of a turn's messages that say something."""
    for message in messages:
        try:
            payload = writer.check(message | {"id": None, "at": None})
        except InvalidArgumentError as error:
            raise BadFileError(str(error), place) from None
        if not is_blank(payload):
            calls = "".join(c["name"] + c["arguments"] for c in payload.get("tool_calls", ()))
            words = payload["role"], payload.get("speaker"), payload["text"], calls
            yield Row(place, message, Said(message["id"], at and in_utc(at), *words), at)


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
