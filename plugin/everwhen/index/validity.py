"""When each record of a scope held, as far as was known at some moment."""

from collections.abc import Iterable

import numpy as np

from everwhen.index.columns import Column
from everwhen.index.fact_index import FactIndex, Topic
from everwhen.index.records import Record
from everwhen.index.timeline import Window
from everwhen.model.times import FOREVER


class Validity:
    """A fact's row holds from `start` until `end`; a row that only repeats a claim never does."""

    def __init__(self, records: list[Record], facts: FactIndex) -> None:
        self._records = records
        self._facts = facts
        self.start = Column()
        self.end = Column()
        self.windows: dict[Topic, list[Window]] = {}
        self.window_of: dict[int, Window] = {}
        self.pinned: set[int] = set()

    def grow(self) -> None:
        """Make room for new records. Any but a fact holds for ever."""
        new = self._records[len(self.start.values) :]
        self.start.extend([FOREVER if record.claim else -FOREVER for record in new])
        self.end.extend(np.full(len(new), FOREVER))

    def settle(self, topics: Iterable[Topic], withdrawn: set[int]) -> None:
        """Work these topics out again."""
        for topic in topics:
            rows = self._facts.topics[topic]
            self.start.values[rows] = FOREVER
            self.pinned.difference_update(rows)
            for row in rows:
                self.window_of.pop(row, None)
            self.windows[topic] = self._facts.windows(topic, withdrawn)
            for window in self.windows[topic]:
                self.window_of.update(dict.fromkeys(window.rows, window))
                if window.start < window.end:
                    leader = window.rows[0]
                    self.start.values[leader], self.end.values[leader] = window.start, window.end
                    if window.pinned:
                        self.pinned.add(leader)
