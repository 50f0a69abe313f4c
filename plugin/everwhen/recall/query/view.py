"""What a request may see of a scope, and what is outdated from its point in time."""

import numpy as np

from everwhen.index.columns import Bools
from everwhen.index.facts.fact_index import topic_of
from everwhen.index.facts.windows import Window
from everwhen.index.scope.scope_index import ScopeIndex
from everwhen.model.times import FOREVER, now_micros
from everwhen.recall.query.question import Question
from everwhen.recall.query.request import Request


class View:
    """Facts are visible if they held at some point of the time asked about, up to `moment`."""

    def __init__(
        self, index: ScopeIndex, request: Request, question: Question | None = None
    ) -> None:
        self.index = index
        self.clock, self.as_of = request.clock, request.as_of
        self._retracted = index.retracted(FOREVER if request.known_at is None else request.known_at)
        self.is_narrowed = request.is_narrowed
        self.validity = index.validity(request.known_at)
        present = now_micros() if request.as_of is None else request.as_of
        start, self.moment = present, present
        documents_at = request.as_of
        asked = question if request.as_of is None else None
        if asked and asked.periods:
            start = min(start for start, _ in asked.periods)
            self.moment = max(present if end == FOREVER else end - 1 for _, end in asked.periods)
            if asked.about_present:
                start, self.moment = min(start, present), max(self.moment, present)
            elif asked.past_tense:
                documents_at = self.moment
        elif asked and asked.about_past:
            start = -FOREVER
        self.looks_back = bool(asked and asked.about_past and not asked.periods)
        self.latest = index.latest(request.known_at, documents_at)
        self.holds: Bools = (self.validity.start.values <= self.moment) & (
            self.validity.end.values > start
        )
        if asked and asked.periods and not asked.past_tense:
            self._fall_back_on(present)
        self.visible: Bools = self.latest & self.holds
        self._narrow(request)

    def is_outdated(self, row: int) -> bool:
        """Whether something later has replaced a fact, or what a message says."""
        if any(window.end <= self.moment for window in self._windows(row)):
            return True
        return bool(self._overriding(row)) or not self._retracted.isdisjoint(self._claims(row))

    def doubts(self, row: int) -> list[int]:
        """The claims that say that a fact, or a message's facts, may have changed."""
        holding = (window for window in self._windows(row) if window.end > self.moment)
        doubts = (window.doubted_by for window in holding if window.doubted_by is not None)
        return [one for one in doubts if self.index.at.values[one] <= self.moment]

    def is_doubted(self, row: int) -> bool:
        """Whether a fact, or something that a message says, may have changed."""
        later = (one.followed_by for one in self.index.statements.of_row.get(row, ()))
        return any(one and self.has_seen(one.row) for one in later) or bool(self.doubts(row))

    def successors(self, row: int) -> list[int]:
        """The rows that say what holds, or may hold, in place of a row."""
        records = self.index.records
        if row not in self.index.superseded and not self._claims(row):
            return []
        later = [*self._overriding(row), *self.doubts(row)]
        for window in self._windows(row):
            if window.end <= self.moment and window.closed_by is not None:
                closer = records[window.closed_by].claim
                if closer is not None and closer.op == "set":
                    holding = self.validity.windows[topic_of(closer)]
                    later += [w.rows[0] for w in holding if w.start <= self.moment < w.end]
                else:
                    later.append(window.closed_by)
        rows = (one for found in later for one in self.index.rows_of(records[found].event_id))
        return [one for one in dict.fromkeys(rows) if self.visible[one]]

    def has_seen(self, row: int) -> bool:
        """Whether a message had been said, and was not revised, at the time asked about."""
        return bool(
            self.latest[row] and (self.as_of is None or self.index.at.values[row] <= self.as_of)
        )

    def _claims(self, row: int) -> list[int]:
        record = self.index.records[row]
        if record.kind != "message":
            return [row] if record.claim else []
        return self.index.rows_of(record.event_id)[1:]

    def _windows(self, row: int) -> list[Window]:
        return list(filter(None, map(self.validity.window_of.get, self._claims(row))))

    def _overriding(self, row: int) -> list[int]:
        """The last of each chain of messages that put a message right."""
        found, waiting = [], [row]
        while waiting:
            one = waiting.pop()
            later = [n for n in self.index.superseded.get(one, ()) if self.has_seen(n)]
            waiting += later
            found += [one] if not later and one != row else []
        return found

    def _fall_back_on(self, present: int) -> None:
        """A date may be beside the point: "My lease began in 2019. What is my address?"."""
        validity, facts = self.validity, self.index.facts
        later = (validity.start.values > self.moment) & (validity.start.values <= present)
        rows = np.flatnonzero(later & (validity.end.values > present)).tolist()
        topics = {row: topic_of(claim) for row in rows if (claim := self.index.records[row].claim)}
        silent = {one for one in set(topics.values()) if not self.holds[facts.topics[one]].any()}
        self.holds[[row for row, topic in topics.items() if topic in silent]] = True

    def _narrow(self, request: Request) -> None:
        index, visible = self.index, self.visible
        kinds = index.labels["kind"]
        if "item" in kinds.codes and not request.filters.wants_items:
            visible &= kinds.values != kinds.codes["item"]
        if request.as_of is not None:
            visible &= (index.at.values <= request.as_of) | kinds.is_any(["fact"])
        request.filters.narrow(index, visible)
        for event_id in request.exclude:
            visible[np.array(index.rows_of(event_id), int)] = False
