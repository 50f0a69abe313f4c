"""Check a file's turns, put them in order, and store them one conversation at a time."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

from everwhen.ingest.files.identity import identify
from everwhen.ingest.files.rows import Row, batches, checked_rows, split_turn
from everwhen.ingest.files.timestamps import read_times
from everwhen.ingest.files.turns import BadFileError, Turn
from everwhen.ingest.writer import Writer


def store_turns(
    writers: Sequence[Writer],
    turns: Sequence[Turn],
    day_first: bool | None,
    left_out: Counter[str],
    advance: Callable[[float], None],
) -> int:
    """Check every turn, and only then write each with its writer. Return how many say something.

    `advance` is told the share that is stored.
    """
    chats: dict[tuple[Writer, str | int], list[Row]] = defaultdict(list)
    for writer, turn, at in zip(writers, turns, read_times(turns, day_first), strict=True):
        for row in checked_rows(writer, split_turn(turn, left_out), turn.place, at):
            chats[writer, turn.chat].append(row)
    if not chats:
        raise BadFileError("it holds no messages.")
    done, total = 0, sum(map(len, chats.values()))
    for (writer, chat), unordered in chats.items():
        rows = _oldest_first(unordered)
        name = chat if isinstance(chat, str) else None
        session, keys = identify(
            name, [row.said for row in rows], [row.former for row in rows], writer
        )
        for batch in batches(rows, keys):
            writer.add_messages(batch, session=session)
            done += len(batch)
            advance(done / total)
    return total


def _oldest_first(rows: list[Row]) -> list[Row]:
    times = [row.said.at for row in rows if row.said.at]
    is_backwards = len(times) == len(rows) and times[0] > times[-1]
    if not is_backwards or any(one < two for one, two in itertools.pairwise(times)):
        return rows
    # A prompt and its response come from one place, and keep their order.
    groups = [list(group) for _, group in itertools.groupby(rows, key=lambda row: row.place)]
    return [row for group in reversed(groups) for row in group]
