"""Find the turns that fixed an error."""

from everwhen.index.scope.scope_index import NO_ROW, ScopeIndex
from everwhen.recall.query.search import Search
from everwhen.text.english.remarks import FAILS, SUCCEEDS

_MOST_TURNS = 40
_SHORT_EPISODE = 16
_CHANGE_TURNS = 5
_RETOLD = 0.4  # The share of a request's words.


def fix_for(search: Search, row: int) -> list[int]:
    """The turns that led to the end of a failure, which a row reports or the request says it does.

    It ends at a report of success. People put that in endless ways, and then mostly leave, so the
    end of a short conversation counts too.
    """
    index = search.view.index
    if not (
        search.question.is_trouble or index.records[row].flags & FAILS or _retells(search, row)
    ):
        return []
    later = [row]
    while len(later) <= _MOST_TURNS and (turn := int(index.after.values[later[-1]])) != NO_ROW:
        later.append(turn)
    ends = [n for n, turn in enumerate(later) if n and _succeeds(index, row, turn)][:1]
    ends += [len(later) - 1] if len(later) <= _SHORT_EPISODE else []
    found = (
        turn for end in ends for turn in later[max(end - _CHANGE_TURNS + 1, 1) : end + 2][::-1]
    )
    return list(dict.fromkeys(found))


def _retells(search: Search, row: int) -> bool:
    """Whether the request says again, and does not ask about, what opened a conversation."""
    if search.question.is_inquiry or search.view.index.before.values[row] != NO_ROW:
        return False
    held = zip(search.terms, search.trusts.tolist(), strict=True)
    return bool(sum(trust for term, trust in held if row in term.rows) >= _RETOLD)


def _succeeds(index: ScopeIndex, failure: int, turn: int) -> bool:
    record = index.records[turn]
    is_rerun = record.call is not None and record.call == index.records[failure].call
    return bool(record.flags & SUCCEEDS and record.role != "assistant") or (
        is_rerun and not record.flags & FAILS
    )
