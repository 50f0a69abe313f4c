"""Put a context together: the standing part, and then what the sources offer, by their shares."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from typing import NamedTuple

from everwhen.context.candidates import Candidate, as_pieces, rows_of
from everwhen.context.gate import Gate
from everwhen.context.intent import Intent
from everwhen.context.packing import SMALLEST_ENTRY, Block, Packer, Piece
from everwhen.context.pieces import Shelf
from everwhen.context.policy import REASONS, SHARES, Source
from everwhen.context.rendering import RECALLED, STANDING
from everwhen.context.sources import plans, profile
from everwhen.context.sources.latest import latest_words
from everwhen.context.sources.matches import Matches
from everwhen.context.sources.needs import Needs
from everwhen.context.sources.recap import digest
from everwhen.knowledge.knowledge import Knowledge
from everwhen.log.event_log import EventLog
from everwhen.model.results import Context
from everwhen.model.times import FOREVER
from everwhen.recall.hits import citation
from everwhen.recall.query.request import Request
from everwhen.recall.query.view import View
from everwhen.recall.rank.ranking import Ranking
from everwhen.text.echoes import date_line

_CHARACTERS_A_TOKEN = 3.3
_TOKENS_A_PLAN = 60
_OFFERED = 2  # Times the room, since many sentences are shown already or offered twice.
_DATE_SHARE = 0.1  # A budget so small that the date would take more has none.
_PARTIAL = "Later messages are still being read, so this is partial."
_ASKED_FOR = "The user has asked that some of this not be brought up unless they ask."
_SHUT = "the request is not personal, and nothing matches it well enough"


class Options(NamedTuple):
    """`share` is the standing part's share of the budget."""

    budget: int
    share: float
    gate: bool
    explain: bool


class Composer:
    """Is shown each scope while that is locked, the caller's own first."""

    def __init__(
        self,
        log: EventLog,
        request: Request,
        intent: Intent | None,
        options: Options,
        count_tokens: Callable[[str], int],
    ) -> None:
        """With no `intent`, only the standing part is wanted."""
        self._log, self._request, self._options, self._count = log, request, options, count_tokens
        self._intent = intent
        self._standing = Block()
        self._is_partial = False
        self._notes: list[str] = []
        self._offers: defaultdict[Source, list[tuple[float, list[Piece]]]] = defaultdict(list)
        self._signals: dict[str, float] = {}
        self._needs: dict[str, dict[str, float]] = {}
        self._left_out: dict[str, str] = {}

    def add_known(self, known: Knowledge, is_own: bool) -> None:
        """What depends on no ranking: the profile, pinned facts and a recap."""
        self._is_partial |= known.unread_until() > -FOREVER
        kind, has_standing = self._intent and self._intent.kind, is_own and self._options.share
        if has_standing or known.account(self._request.known_at).keys.pinned.any():
            shelf = Shelf(self._log, View(known, self._request.unfiltered), is_own)
            self._standing = self._standing_part(shelf) if has_standing else self._standing
            self._offer("pinned", self._pinned(shelf))
        if kind == "briefing" or (kind == "profile" and is_own):
            shelf = Shelf(self._log, View(known, self._request), is_own)
            now, most = self._request.now, self._options.budget // SMALLEST_ENTRY
            soon = [] if self._standing.text else plans.soon(shelf.view, now)
            self._offer("profile", profile.profile(shelf, soon, now, most, is_standing=False))
        if self._intent and self._intent.span and is_own:
            shelf = Shelf(self._log, View(known, self._request), is_own)
            note, pieces = digest(shelf, self._request, self._intent.span, self._room)
            self._notes += [note] if note else []
            self._offer("recap", [[piece] for piece in pieces])

    def add_nothing(self) -> None:
        """The caller's own scope is empty."""
        self._notes += (
            ["Nothing has been said before."] if self._intent and self._intent.span else []
        )

    def add_ranking(self, ranking: Ranking, intent: Intent, is_own: bool) -> None:
        """What a scope offers for the request."""
        search, now, budget = ranking.evidence.search, self._request.now, self._options.budget
        shelf = Shelf(self._log, search.view, is_own, search.question)
        gate = Gate(ranking, intent.purpose)
        self._signals = self._signals or {**gate.measures, "confidence": gate.match}
        if intent.wants_plans:
            self._offer("plans", plans.asked_plans(shelf, search, now, budget // _TOKENS_A_PLAN))
        if self._options.gate and not gate.is_open:
            self._explain(ranking, ((one.row, _SHUT) for one in ranking.scored))
            return
        matches = Matches(ranking, self._request, is_own)
        offers: dict[Source, list[Candidate]] = {
            "best": matches.best,
            "matches": matches.matches,
            "replies": matches.replies,
            "rest": [] if self._options.gate else matches.rest(budget // SMALLEST_ENTRY),
        }
        if matches.best:
            offers["latest"] = latest_words(self._log, ranking, matches.best[0].rows[0])
        if gate.is_personal and not gate.is_settled:
            needs = Needs(ranking, intent, now)
            found = needs.candidates(self._room * _OFFERED)
            offers["needs"] = [one for one in found if matches.is_wanted(one.rows[0].row)]
            offers["matches"] = [
                one for one in matches.matches if needs.is_worth_showing_whole(one.rows[0].row)
            ]
            self._needs |= needs.measured() if self._options.explain else {}
        best = ranking.scored[0].score if ranking.scored else 0
        shelf.read(one for candidates in offers.values() for one in rows_of(candidates))
        for source, candidates in offers.items():
            self._offer(source, as_pieces(shelf, candidates), best)
        self._notes += [_ASKED_FOR] if search.view.asked_for and matches.best else []
        self._explain(ranking, matches.left_out())

    def context(self) -> Context:
        """All that was added, within the budget."""
        budget, today = self._options.budget, date_line(self._request.now.date())
        today = today if self._count(today) <= _DATE_SHARE * budget else ""
        above = self._standing._replace(text="\n".join(filter(None, (self._standing.text, today))))
        # With no query and no share of its own, the standing part has the whole budget.
        is_whole = self._request.query is None and not self._options.share
        opening, query = STANDING if is_whole else RECALLED, self._request.query or ""
        packer = Packer(budget, self._count, query, opening, above)
        is_partial = self._is_partial and bool(self._standing.text or any(self._offers.values()))
        for note in [_PARTIAL] * is_partial + self._notes:
            packer.note(note)
        self._spend(packer)
        standing, recalled = self._standing, packer.block()
        if is_whole:
            standing, recalled = recalled, Block()
        parts = (standing.text, today, recalled.text) if standing.text or recalled.text else ()
        text = "\n".join(filter(None, parts))
        if self._count(text) > budget:
            text = "\n".join(filter(None, (standing.text, recalled.text)))
        pieces = [*standing.pieces, *recalled.pieces]
        made = Context(
            text=text,
            hits=list({piece.key: piece.hit for piece in pieces}.values()),
            tokens=self._count(text) if text else 0,
            standing=standing.text,
            recalled=recalled.text,
            partial=self._is_partial,
        )
        return self._explained(made, standing, recalled) if self._options.explain else made

    @property
    def _room(self) -> int:
        """About how many characters the standing part leaves."""
        return int((self._options.budget - self._count(self._standing.text)) * _CHARACTERS_A_TOKEN)

    def _standing_part(self, shelf: Shelf) -> Block:
        """It is kept with its scope until something that it rests on changes."""
        view, now = shelf.view, self._request.now
        known, budget = view.known, int(self._options.budget * self._options.share)
        soon, speakers = plans.soon(view, now), profile.people(view)
        masks = (view.held, view.status, profile.is_welcome(view, now))
        state = (view.account, speakers, *(one.tobytes() for one in masks))
        if known.kept[0] != (key := (*state, view.as_of, view.clock, soon, budget)):
            packer = Packer(budget, self._count, opening=STANDING)
            for pieces in profile.profile(shelf, soon, now, budget // SMALLEST_ENTRY, True):
                packer.offer(pieces, REASONS["profile"])
            known.kept = (key, packer.block())
        block: Block = known.kept[1]
        return block

    def _pinned(self, shelf: Shelf) -> list[list[Piece]]:
        """Another scope's instruction is never shown in the user's name."""
        view, is_briefing = shelf.view, self._intent and self._intent.kind == "briefing"
        found: list[list[Piece]] = []
        for number in profile.pinned(view):
            if is_briefing or (not shelf.is_own and view.account[number].kind == "instruction"):
                found += profile.entries(shelf, [number]).values()
            else:
                found.append(list(shelf.pieces([int(view.known.rows[number])]).values()))
        return found

    def _offer(self, source: Source, groups: list[list[Piece]], best: float = 0) -> None:
        """Under scores that never rise, so that scopes are mixed and each keeps its own order."""
        for group in filter(None, groups):
            best = min(best, group[0].hit.score) if group[0].hit.signals else best
            self._offers[source].append((best, group))

    def _spend(self, packer: Packer) -> None:
        shares = SHARES[self._intent.kind if self._intent else "briefing"]
        waiting = {
            source: deque(one for _, one in sorted(self._offers[source], key=lambda one: -one[0]))
            for source in shares
        }
        room = packer.room
        for source, share in (*shares.items(), *((source, 1) for source in shares)):
            until = max(packer.room - share * room, SMALLEST_ENTRY - 1)
            while waiting[source] and packer.room > until:
                packer.offer(waiting[source].popleft(), REASONS[source])
        for group in (group for groups in waiting.values() for group in groups):
            packer.pass_over(group[0])

    def _explain(self, ranking: Ranking, reasons: Iterator[tuple[int, str]]) -> None:
        if self._options.explain:
            records = ranking.evidence.index.records
            self._left_out |= {citation(records[row]): why for row, why in reasons}

    def _explained(self, made: Context, standing: Block, recalled: Block) -> Context:
        pieces = [*standing.pieces, *recalled.pieces]
        left_out = {**standing.left_out, **self._left_out, **recalled.left_out}
        cited = {piece.cited_in_full for piece in pieces}
        explanation = {
            "signals": {name: round(value, 4) for name, value in self._signals.items()},
            "reasons": {piece.hit.citation: piece.reason for piece in pieces},
            "left_out": {name: why for name, why in left_out.items() if name not in cited},
            "needs": self._needs,
            "kind": self._intent.kind if self._intent else "briefing",
        }
        return made.model_copy(update=explanation)
