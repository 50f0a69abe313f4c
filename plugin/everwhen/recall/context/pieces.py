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


def _setting(view: View, row: int, hit: Hit) -> Setting:
    record, window = view.index.records[row], view.validity.window_of.get(row)

    def day(moment: int) -> str:
        return view.clock.local(moment, record.offset).date().isoformat()

    return Setting(
        "" if record.flags & UNDATED else day(window.start if window else record.at),
        day(window.end) if window and window.end != FOREVER else "",
        "outdated" if hit.outdated else DOUBTED if view.doubts(row) else "",
        record.title or "",
    )
