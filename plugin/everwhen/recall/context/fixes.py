"""Find the turns that fixed an error."""

from everwhen.index.scope.scope_index import NO_ROW, ScopeIndex
from everwhen.text.english.remarks import FAILS, SUCCEEDS

_MOST_TURNS = 40
_CHANGE_TURNS = 3


def fix_for(index: ScopeIndex, row: int) -> list[int]:
    """For a turn that reports a failure: the next report of success, and what led to that."""
    records = index.records
    if not records[row].flags & FAILS:
        return []
    since: list[int] = []
    turn = row
    for _ in range(_MOST_TURNS):
        if (turn := int(index.after.values[turn])) == NO_ROW:
            break
        record = records[turn]
        is_report = record.role != "assistant"
        is_rerun = (
            record.call is not None
            and record.call == records[row].call
            and not record.flags & FAILS
        )
        if (
            record.flags & SUCCEEDS and (is_report or index.after.values[turn] == NO_ROW)
        ) or is_rerun:
            summary = int(index.after.values[turn])
            return [*since[-_CHANGE_TURNS:][::-1], turn, *([summary] if summary != NO_ROW else [])]
        # What was tried before it failed again was no fix.
        since = [] if record.flags & FAILS and is_report else [*since, turn]
    return []
