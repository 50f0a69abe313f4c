"""The projection that analyses each block of events once, so that a scope reopens fast."""

from everwhen.index.jobs.runner import Job, Step
from everwhen.index.scope.loading import WORDS, Run, read_segment
from everwhen.log import derived
from everwhen.log.chain import Scope


class SegmentJob(Job):
    """A block that an erasure wipes is not revisited: the scope's next reader makes it again."""

    lease, projection = "words", WORDS

    def behind(self) -> dict[int, int]:
        """The larger scopes, each with the end of its last full piece."""
        ends = {
            scope: head - head % derived.piece_size() for scope, head in super().behind().items()
        }
        return {scope: end for scope, end in ends.items() if end}

    def work(self, scope: Scope, after: int, head: int) -> Step:
        start = after - after % derived.BLOCK
        run = (start, start + derived.BLOCK)
        run = run if run[1] <= head else (after, after + derived.piece_size())
        read_segment(self._log, scope, Run(*run))
        return Step(run[1])
