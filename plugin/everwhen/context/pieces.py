"""Read rows from the log as pieces of a context, each with its local day and any warning."""

from collections.abc import Iterable

from everwhen.context.packing import Piece
from everwhen.context.rendering import Setting
from everwhen.index.analysis.records import UNDATED
from everwhen.log.citations import shortened
from everwhen.log.event_log import EventLog
from everwhen.model.events import cite
from everwhen.model.results import Hit
from everwhen.model.times import FOREVER
from everwhen.recall.hits import read_hits
from everwhen.recall.query.question import Question
from everwhen.recall.query.view import View
from everwhen.recall.rank.ranking import Scored

_ECHO = 12  # Terms.


class Shelf:
    """One scope, as a request sees it. Only the caller's own has short citations."""

    def __init__(
        self, log: EventLog, view: View, is_own: bool, question: Question | None = None
    ) -> None:
        self._log, self.view, self.is_own = log, view, is_own
        self._about_reply = bool(question and question.about_reply)
        self._day_matters = bool(question and question.tells_days_apart)
        self._read: dict[int, Piece] = {}

    def pieces(self, wanted: Iterable[Scored | int]) -> dict[int, Piece]:
        """The pieces by row, in the given order."""
        scored = [Scored(one, 0) if isinstance(one, int) else one for one in wanted]
        self.read(scored)
        return {one.row: self._read[one.row] for one in scored if one.row in self._read}

    def read(self, scored: Iterable[Scored]) -> None:
        """Read rows in one query. A row keeps the score that it first came with."""
        unread = {one.row: one for one in reversed(list(scored)) if one.row not in self._read}
        hits = read_hits(self._log, self.view, list(unread.values())) if unread else {}
        short = self._short_ids({hit.event_id for hit in hits.values()}) if self.is_own else {}
        for row, hit in hits.items():
            in_full = hit.citation
            if in_full == cite(hit.event_id) and hit.event_id in short:
                hit = hit.model_copy(update={"citation": cite(short[hit.event_id])})
            is_aside = hit.kind == "message" and hit.role != "user" and not self._about_reply
            setting = _setting(self.view, row, hit)
            self._read[row] = Piece(hit, in_full, row, setting, is_aside, self._day_matters)

    def _short_ids(self, ids: set[str]) -> dict[str, str]:
        index = self.view.index
        if missing := ids.difference(index.short_ids):
            with self._log.rows_of(index.scope) as rows:
                index.short_ids |= shortened(rows, missing)
        return index.short_ids


def echoed(view: View, row: int) -> int:
    """The message that a short reply may only repeat, as "Got it, 180 days" does; else the row."""
    record, before = view.index.records[row], int(view.index.before.values[row])
    is_echo = record.role == "assistant" and record.length <= _ECHO and before >= 0
    return before if is_echo and view.index.records[before].role == "user" else row


def _setting(view: View, row: int, hit: Hit) -> Setting:
    record = view.index.records[row]

    def day(moment: int) -> str:
        return view.clock.local(moment, record.offset).date().isoformat()

    if record.kind == "fact":
        start, end, *_ = view.window(row)
        return Setting(day(start), "" if end == FOREVER else day(end), hit.status)
    said = "" if record.flags & UNDATED else day(record.at)
    parts = view.parts(row, view.present_status)
    return Setting(said, "", "current" if parts else hit.status, record.title or "", parts)
