"""The links of a scope, each kept under a digest of the statements that it was worked out from.

Statements are linked in stages, and in each stage matter by matter. A matter is linked again only
when its digest changes, so a stored memo is right for whatever it still matches.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Self

import numpy as np

from everwhen.index import blocks
from everwhen.index.columns import Bools, Ints
from everwhen.knowledge.links import Link, Outcome, Window
from everwhen.knowledge.table import Keys
from everwhen.reading.model.network import weights_version
from everwhen.reading.statement import Statement

CONVERSATION, SPELLING, JUDGED, PEOPLE, FACTS, PLANS = STAGES = range(6)

_VERSION = 3  # Raise this when the same statements would be linked in another way.


class Links(NamedTuple):
    """Many links, as columns."""

    stage: Ints
    source: Ints
    kind: Ints
    target: Ints

    @classmethod
    def of(cls, links: Sequence[Link], stage: int = -1) -> "Links":
        """From single links."""
        columns = np.array(links, np.int64).reshape(-1, len(Link._fields)).T
        return cls(np.full(len(links), stage), *columns)

    def joined(self, more: "Links") -> "Links":
        """With some more."""
        return Links._make(np.concatenate([self, more], axis=1))

    def where(self, kept: Bools) -> "Links":
        """Some of them."""
        return Links._make(column[kept] for column in self)


class Memo:
    """`digests` has a line for each stage, and `windows` for each field of a `Window`.

    A digest is 0 for a statement that is alone in its matter, and its window then means nothing.
    """

    def __init__(self, size: int = 0) -> None:
        self.digests = np.zeros((len(STAGES), size), np.int64)
        self.windows = np.zeros((len(Window._fields), size), np.int64)
        self.links = Links.of([])
        self.relinked = self.judged = 0  # Statements and pairs, since it was loaded or saved.

    @property
    def is_involved(self) -> Bools:
        """Which statements it has anything of."""
        involved: Bools = np.count_nonzero(self.digests, axis=0) > 0
        involved[self.links.source] = involved[self.links.target] = True
        return involved

    def grown(self, size: int) -> "Memo":
        """A copy with room for more statements."""
        grown, known = Memo(size), self.digests.shape[1]
        grown.digests[:, :known], grown.windows[:, :known] = self.digests, self.windows
        grown.links, grown.relinked, grown.judged = self.links, self.relinked, self.judged
        return grown

    def relink(
        self,
        stage: int,
        matters: Ints,
        keys: Keys[Ints],
        read: Callable[[int], Statement],
        link: Callable[[Sequence[Statement]], Outcome],
    ) -> None:
        """Bring one stage up to date. `matters` has each statement's, or 0 for none."""
        members = np.flatnonzero(matters)
        _, places, sizes = np.unique(matters[members], return_inverse=True, return_counts=True)
        sums = np.zeros(len(sizes), np.int64)
        np.add.at(sums, places, keys.identity[members])
        digests = np.zeros(len(matters), np.int64)
        digests[members] = np.where(sizes > 1, sums, 0)[places]
        is_stale = digests != self.digests[stage]
        if not is_stale.any():
            return
        is_redone = np.zeros(len(sizes), bool)
        is_redone[places[is_stale[members]]] = True
        redone = members[(is_redone & (sizes > 1))[places]]
        is_stale[redone] = True
        self.links = self.links.where((self.links.stage != stage) | ~is_stale[self.links.source])
        self.digests[stage] = digests
        self.relinked += len(redone)
        order = (keys.part, keys.seq, keys.said, matters)
        redone = redone[np.lexsort([column[redone] for column in order])]
        if stage in (FACTS, PLANS):
            self.windows[:, redone] = [column[redone] for column in keys[-len(Window._fields) :]]
        ends = np.flatnonzero(np.diff(matters[redone])) + 1
        groups = [group.tolist() for group in np.split(redone, ends) if len(group)]
        self._keep(stage, [(group, link(list(map(read, group)))) for group in groups])

    def _keep(self, stage: int, outcomes: list[tuple[list[int], Outcome]]) -> None:
        links = [
            Link(numbers[source], kind, numbers[target])
            for numbers, outcome in outcomes
            for source, kind, target in outcome.links
        ]
        windows = {
            numbers[place]: window
            for numbers, outcome in outcomes
            for place, window in outcome.windows.items()
        }
        if links:
            self.links = self.links.joined(Links.of(links, stage))
        if windows:
            self.windows[:, list(windows)] = np.array(list(windows.values()), np.int64).T


class SavedMemo(NamedTuple):
    """A memo outside its process. Its statements are known by their events and identities."""

    seqs: Ints
    identities: Ints
    memo: Memo

    @classmethod
    def of(cls, memo: Memo, keys: Keys[Ints]) -> Self:
        """Only the statements that have to do with another need be kept."""
        kept = np.flatnonzero(memo.is_involved)
        return cls(keys.seq[kept], keys.identity[kept], _moved(memo, kept, len(kept)))

    def applied_to(self, keys: Keys[Ints]) -> Memo:
        """The memo by the numbers that its statements have in a table."""
        _, theirs, ours = np.intersect1d(self.identities, keys.identity, return_indices=True)
        return _moved(self.memo, theirs, len(keys.identity), ours)

    def without(self, seqs: Sequence[int]) -> "SavedMemo":
        """A copy with nothing that was worked out from these events."""
        is_erased = np.isin(self.seqs, seqs)
        memo = self.memo.grown(len(self.seqs))
        for stage, digests in enumerate(memo.digests):
            if stage == JUDGED:  # These span many statements. Its links spare the judging.
                digests[:] = 0
            is_lost = np.isin(digests, digests[is_erased]) & (digests != 0)
            memo.links = memo.links.where((memo.links.stage != stage) | ~is_lost[memo.links.source])
            digests[is_lost] = 0
        memo.windows[:, ~memo.digests[[FACTS, PLANS]].any(axis=0)] = 0
        kept = np.flatnonzero(memo.is_involved & ~is_erased)
        return SavedMemo(self.seqs[kept], self.identities[kept], _moved(memo, kept, len(kept)))

    def pack(self) -> bytes:
        """As one blob."""
        memo = self.memo
        arrays = (self.seqs, self.identities, memo.digests, memo.windows, np.array(memo.links))
        return blocks.sealed(_maker(), [one.astype("<i8").tobytes() for one in arrays])

    @classmethod
    def unpack(cls, blob: bytes | None) -> Self | None:
        """None if it is damaged, or was linked by other rules."""
        if (parts := blocks.unsealed(_maker(), blob)) is None:
            return None
        seqs, identities, digests, windows, links = (np.frombuffer(one, "<i8") for one in parts)
        memo = Memo()
        memo.digests = digests.reshape(len(STAGES), -1)
        memo.windows = windows.reshape(len(Window._fields), -1)
        memo.links = Links._make(links.reshape(len(Links._fields), -1))
        return cls(seqs, identities, memo)


def _moved(memo: Memo, old: Ints, size: int, new: Ints | None = None) -> Memo:
    """A memo of so many statements, in which those with the `old` numbers have the `new`."""
    moved, new = Memo(size), np.arange(size) if new is None else new
    moved.digests[:, new], moved.windows[:, new] = memo.digests[:, old], memo.windows[:, old]
    numbers = np.full(memo.digests.shape[1], -1)
    numbers[old] = new
    links = memo.links._replace(
        source=numbers[memo.links.source], target=numbers[memo.links.target]
    )
    moved.links = links.where((links.source >= 0) & (links.target >= 0))
    return moved


def _maker() -> str:
    weights = weights_version("reader.onnx", "replaces.npy", "odds.json", "bars.json")
    return f"links {_VERSION} {weights}"
