"""Put a context together: the standing part, and then the recalled part in what is left."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from everwhen.index.heads.requests import Purpose
from everwhen.index.scope.scope_index import ScopeIndex
from everwhen.log.event_log import EventLog
from everwhen.model.results import Context
from everwhen.recall.context import standing
from everwhen.recall.context.packing import SMALLEST_ENTRY, Block, Packer, Piece
from everwhen.recall.context.pieces import read_pieces
from everwhen.recall.context.recalled import Recalled, Wishes
from everwhen.recall.context.recap import Span, digest
from everwhen.recall.context.rendering import RECALLED, STANDING
from everwhen.recall.hits import citation
from everwhen.recall.query.request import Request
from everwhen.recall.query.view import View
from everwhen.recall.rank.ranking import Ranking

_CHARACTERS_A_TOKEN = 3.3


class Options(NamedTuple):
    """`share` is the standing part's share of the budget."""

    budget: int
    share: float
    gate: bool
    explain: bool


class Composer:
    """Is shown each scope while that is locked, the caller's own first."""

    def __init__(
        self, log: EventLog, request: Request, options: Options, count_tokens: Callable[[str], int]
    ) -> None:
        self._log, self._request, self._options, self._count = log, request, options, count_tokens
        self._standing = Block()
        self._notes: list[str] = []
        self._pinned: list[Piece] = []
        self._groups: list[tuple[float, list[Piece]]] = []
        self._last: list[Piece] = []
        self._signals: dict[str, float] = {}
        self._left_out: dict[str, str] = {}

    def add_standing(self, index: ScopeIndex) -> None:
        """The profile. It is kept with its scope until something that it rests on changes."""
        view = View(index, self._request.unfiltered)
        plans, budget = (
            standing.soon(view, self._request.now),
            int(self._options.budget * self._options.share),
        )
        facts = np.flatnonzero(view.visible & index.labels["kind"].is_any(["fact"])).tobytes()
        times = (view.as_of, self._request.known_at, view.clock, tuple(plans))
        key = (index.position, index.statements.position, facts, times, budget)
        if index.kept[0] != key:
            packer = Packer(budget, self._count, opening=STANDING)
            items = standing.profile_items(view, plans, True)[: budget // SMALLEST_ENTRY * 2]
            for piece in standing.dense_pieces(self._log, view, items):
                packer.offer([piece])
            index.kept = (key, packer.block())
        self._standing = index.kept[1]

    def add_pinned(self, index: ScopeIndex, dense: bool) -> None:
        """The pinned facts that hold. They are in every context, whatever its filters."""
        if index.validity(self._request.known_at).pinned:
            view = View(index, self._request.unfiltered)
            rows = standing.pinned_rows(view)
            if dense:
                self._pinned += standing.dense_pieces(
                    self._log, view, [standing.Item("pinned", row) for row in rows]
                )
            else:
                self._pinned += read_pieces(self._log, view, rows).values()

    def add_profile(self, index: ScopeIndex, is_own: bool) -> None:
        """As much as there is room for of all that is known, for one who asks for just that."""
        view = View(index, self._request)
        plans = [] if self._standing.text else standing.soon(view, self._request.now)
        items = standing.profile_items(view, plans, is_own)
        self._last += standing.dense_pieces(
            self._log, view, items[: self._options.budget // SMALLEST_ENTRY * 2]
        )

    def add_recap(self, index: ScopeIndex | None, span: Span) -> None:
        """A digest of a span, in place of a ranking."""
        if index is None:
            self._notes.append("Nothing has been said before.")
            return
        room = (self._options.budget - self._count(self._standing.text)) * _CHARACTERS_A_TOKEN
        note, pieces = digest(self._log, View(index, self._request), self._request, span, int(room))
        self._notes += [note] if note else []
        self._groups += [(0, [piece]) for piece in pieces]

    def add_ranking(self, ranking: Ranking, purpose: Purpose | None, is_own: bool) -> None:
        """What a scope offers for the request."""
        options, shown = self._options, {one.hit.event_id for one in self._standing.pieces}
        is_generous = options.share > 0 or not options.gate
        wishes = Wishes(options.budget, options.gate, is_generous, shown, is_own)
        recalled = Recalled(self._log, self._request, ranking, purpose, wishes)
        self._groups += _by_score(
            recalled.groups(), ranking.scored[0].score if ranking.scored else 0
        )
        if options.explain:
            records, gate = ranking.evidence.index.records, recalled.gate
            self._signals = self._signals or {**gate.measures, "confidence": gate.match}
            self._left_out |= {citation(records[row]): why for row, why in recalled.left_out()}

    def context(self) -> Context:
        """All that was added, within the budget."""
        opening, query = STANDING if self._is_briefing else RECALLED, self._request.query or ""
        packer = Packer(self._options.budget, self._count, query, opening, self._standing)
        for note in self._notes:
            packer.note(note)
        ranked = (group for _, group in sorted(self._groups, key=lambda pair: -pair[0]))
        for group in (*([one] for one in self._pinned), *ranked, *([one] for one in self._last)):
            if packer.is_full and not self._options.explain:
                break
            packer.offer(group)
        blocks = (
            (packer.block(), Block()) if self._is_briefing else (self._standing, packer.block())
        )
        text = "\n".join(block.text for block in blocks if block.text)
        hits = {piece.key: piece.hit for block in blocks for piece in block.pieces}
        cited = {hit.citation for hit in hits.values()}
        left_out = (
            {**blocks[0].left_out, **self._left_out, **blocks[1].left_out}
            if self._options.explain
            else {}
        )
        return Context(
            text=text,
            hits=list(hits.values()),
            tokens=self._count(text) if text else 0,
            standing=blocks[0].text,
            recalled=blocks[1].text,
            signals={name: round(value, 4) for name, value in self._signals.items()},
            left_out={name: why for name, why in left_out.items() if name not in cited},
        )

    @property
    def _is_briefing(self) -> bool:
        """With no query and no share of its own, the standing part has the whole budget."""
        return self._request.query is None and not self._options.share


def _by_score(groups: list[list[Piece]], best: float) -> Iterator[tuple[float, list[Piece]]]:
    """Scores that never rise, so that scopes are mixed by them and each keeps its own order."""
    for group in groups:
        best = min(best, group[0].hit.score) if group[0].hit.signals else best
        yield best, group
