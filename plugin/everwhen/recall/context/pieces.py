"""Read rows from the log as pieces of a context, each with its local day and any warning."""

from collections.abc import Iterable

from everwhen.index.analysis.records import UNDATED
from everwhen.log.event_log import EventLog
from everwhen.model.results import Hit
from everwhen.model.times import FOREVER
from everwhen.recall.context.packing import Piece
from everwhen.recall.context.rendering import Setting
from everwhen.recall.hits import read_hits
from everwhen.recall.query.question import Question
from everwhen.recall.query.view import View
from everwhen.recall.rank.ranking import Scored

DOUBTED = "may have changed"

_ECHO = 12  # Terms.


def read_pieces(
    log: EventLog, view: View, scored: Iterable[Scored | int], question: Question | None = None
) -> dict[int, Piece]:
    """The pieces by row, in the given order."""
    about_reply = bool(question and question.about_reply)
    day_matters = bool(question and question.tells_days_apart)
    hits = read_hits(log, view, [Scored(one, 0) if isinstance(one, int) else one for one in scored])
    return {
        row: Piece(
            hit,
            row,
            _setting(view, row, hit),
            hit.kind == "message" and hit.role != "user" and not about_reply,
            day_matters,
        )
        for row, hit in hits.items()
    }


def echoed(view: View, row: int) -> int:
    """The message that a short reply may only repeat, as "Got it, 180 days" does; else the row."""
    record, before = view.index.records[row], int(view.index.before.values[row])
    is_echo = record.role == "assistant" and record.length <= _ECHO and before >= 0
    return before if is_echo and view.index.records[before].role == "user" else row


def _setting(view: View, row: int, hit: Hit) -> Setting:
    record, window = view.index.records[row], view.validity.window_of.get(row)
    said = row if hit.outdated else echoed(view, row)

    def day(moment: int) -> str:
        return view.clock.local(moment, record.offset).date().isoformat()

    return Setting(
        "" if record.flags & UNDATED else day(window.start if window else record.at),
        day(window.end) if window and window.end != FOREVER else "",
        "outdated" if view.is_outdated(said) else DOUBTED if view.is_doubted(said) else "",
        record.title or "",
    )
