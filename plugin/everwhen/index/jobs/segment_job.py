"""The projection that analyses each full block of events once, so that a scope reopens fast."""

from contextlib import suppress

from everwhen.index.analysis.records import ANALYSIS_VERSION, Segment, analyse
from everwhen.index.jobs.runner import Job, Step
from everwhen.log import derived
from everwhen.log.chain import Scope
from everwhen.log.event_log import EventLog
from everwhen.log.payloads import decode
from everwhen.model.errors import StoreError


def read_segment(log: EventLog, scope: Scope, after: int, through: int) -> Segment:
    """The analysis of a run of events within one block. That of a whole block is kept."""
    block, whole = derived.block_of(through), through - after == derived.BLOCK
    with log.rows(scope.id) as rows:
        blob = derived.segment(rows, block) if whole else None
        if blob and (saved := Segment.unpack(blob)):
            return saved
        found = [row for row in rows.between(after, through) if row.payload is not None]
        events = decode(rows, found)
    segment = analyse(list(zip(found, events, strict=True)))
    if whole:
        blob = segment.pack()
        # Only a shortcut: a full disk must not stop a recall.
        with suppress(StoreError), log.beside(scope) as rows:
            if rows.scope.epoch == scope.epoch:
                derived.save_segment(rows, block, blob)
    return segment


class SegmentJob(Job):
    """A block that an erasure wipes is not revisited: the scope's next reader makes it again."""

    lease, projection = "words", f"words {ANALYSIS_VERSION}"

    def behind(self) -> dict[int, int]:
        """The large scopes, each with the end of its last full block."""
        ends = {scope: head - head % derived.BLOCK for scope, head in super().behind().items()}
        return {scope: end for scope, end in ends.items() if end}

    def work(self, scope: Scope, after: int, head: int) -> Step:
        read_segment(self._log, scope, after, after + derived.BLOCK)
        return Step(after + derived.BLOCK)
