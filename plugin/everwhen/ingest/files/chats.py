"""Check a file's turns, put them in order, and store them one conversation at a time."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

from everwhen.ingest.files.identity import Said, identify
from everwhen.ingest.files.timestamps import in_utc, read_times
from everwhen.ingest.files.turns import BadFileError, Turn
from everwhen.ingest.messages import is_blank
from everwhen.ingest.shapes import plain_messages
from everwhen.ingest.writer import Writer
from everwhen.model import checks, limits
from everwhen.model.errors import InvalidArgumentError

_Row = tuple[Turn, Said, datetime | None]


def store_turns(
    writer: Writer, turns: Sequence[Turn], day_first: bool | None, advance: Callable[[float], None]
) -> int:
    """Check every turn, and only then write. Return the number that say something.

    `advance` is told the share that is stored.
    """
    chats: dict[str | int, list[_Row]] = defaultdict(list)
    for turn, at in zip(turns, read_times(turns, day_first), strict=True):
        try:
            for piece in _pieces(turn, Counter()):
                if said := _checked(writer, piece, at):
                    chats[turn.chat].append((piece, said, at))
        except InvalidArgumentError as error:
            raise BadFileError(str(error), turn.place) from None
    if not chats:
        raise BadFileError("it holds no messages.")
    done, total = 0, sum(map(len, chats.values()))
    for chat, unordered in chats.items():
        rows = _oldest_first(unordered)
        name = chat if isinstance(chat, str) else None
        session, keys = identify(name, [said for _, said, _ in rows], writer.messages)
        for batch in _batches(rows, keys):
            writer.add_messages(batch, session=session)
            done += len(batch)
            advance(done / total)
    return total


def _pieces(turn: Turn, left_out: Counter[str]) -> list[Turn]:
    messages = plain_messages({**turn.message, "id": turn.id}, left_out)
    return [replace(turn, id=message.pop("id"), message=message) for message in messages]


def _checked(writer: Writer, turn: Turn, at: datetime | None) -> Said | None:
    if isinstance(turn.chat, str):
        checks.name(turn.chat, "session")
    payload = writer.check(turn.message)
    if is_blank(payload):
        return None
    calls = "".join(f"{call['name']}{call['arguments']}" for call in payload.get("tool_calls", ()))
    utc = in_utc(at) if at else None
    return Said(turn.id, utc, payload["role"], payload.get("speaker"), payload["text"], calls)


def _oldest_first(rows: list[_Row]) -> list[_Row]:
    times = [said.at for _, said, _ in rows if said.at]
    is_backwards = len(times) == len(rows) and times[0] > times[-1]
    if not is_backwards or any(one < two for one, two in itertools.pairwise(times)):
        return rows
    # A prompt and its response come from one place, and keep their order.
    groups = [list(group) for _, group in itertools.groupby(rows, key=lambda row: row[0].place)]
    return [row for group in reversed(groups) for row in group]


def _batches(rows: list[_Row], keys: list[str]) -> Iterator[list[dict[str, Any]]]:
    batch: list[dict[str, Any]] = []
    size = 0
    # An undated turn among dated ones happened beside them, not at the time of the import.
    at = next((own for _, _, own in rows if own), None)
    for (turn, said, own), key in zip(rows, keys, strict=True):
        at, size = own or at, size + len(said.text)
        if len(batch) == limits.BATCH_MESSAGES or size > limits.BATCH_CHARACTERS:
            yield batch
            batch, size = [], len(said.text)
        batch.append({**turn.message, "id": key, "at": at})
    yield batch
