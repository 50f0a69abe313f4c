"""What a request may see of a scope, and what is outdated from its point in time."""

import json
from typing import Any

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

    def replaced(self, row: int) -> list[Window]:
        """The closed windows that make a fact, or the message that stated one, outdated."""
        record = self.index.records[row]
        if record.kind not in ("fact", "message"):
            return []
        rows = [row] if record.claim else self.index.rows_of(record.event_id)[1:]
        windows = (self.validity.window_of.get(one) for one in rows)
        return [window for window in windows if window and window.end <= self.moment]

    def successors(self, window: Window) -> list[int]:
        """The rows that say what holds in place of a closed window."""
        records = self.index.records
        if window.closed_by is None or (closer := records[window.closed_by].claim) is None:
            return []
        ids = [records[window.closed_by].event_id]
        if closer.op == "set":
            holding = self.validity.windows[topic_of(closer)]
            ids = [records[w.rows[0]].event_id for w in holding if w.start <= self.moment < w.end]
        rows = (row for event_id in ids for row in self.index.rows_of(event_id))
        return [row for row in rows if self.visible[row]]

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
        if "kind" not in request.where and "item" in kinds.codes:
            visible &= kinds.values != kinds.codes["item"]
        if request.as_of is not None:
            visible &= (index.at.values <= request.as_of) | kinds.is_any(["fact"])
        for name, values in request.where.items():
            visible &= index.labels[name].is_any(values)
        if request.metadata:
            stored = index.labels["metadata"]
            visible &= stored.is_any(
                text for text in stored.codes if _matches(text, request.metadata)
            )
        for event_id in request.exclude:
            visible[np.array(index.rows_of(event_id), int)] = False


def _matches(text: str | None, wanted: dict[str, list[Any]]) -> bool:
    metadata = json.loads(text or "{}")
    return all(metadata.get(key) in values for key, values in wanted.items())
