"""The recalled part: what one scope offers for a request, in the order that it deserves room."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import chain, takewhile, zip_longest
from typing import NamedTuple

import numpy as np

from everwhen.index.heads.requests import Purpose
from everwhen.index.scope.statement_table import Noted
from everwhen.log.event_log import EventLog
from everwhen.model.times import DAY, FOREVER, to_micros
from everwhen.recall.context.gate import Gate
from everwhen.recall.context.needs import needed_statements, overtaken
from everwhen.recall.context.packing import Piece
from everwhen.recall.context.pieces import DOUBTED, echoed, read_pieces
from everwhen.recall.context.selection import companions, select, sequels, without_mix_ups
from everwhen.recall.context.standing import plan_piece
from everwhen.recall.plans import to_come
from everwhen.recall.query.question import period_of
from everwhen.recall.query.request import Request
from everwhen.recall.rank.ranking import Ranking, Scored
from everwhen.text.english.dates import find_times
from everwhen.text.english.questions import ASKS_THE_REST, ASKS_UPCOMING
from everwhen.text.english.remarks import FAILS
from everwhen.text.english.statements.predicates import INSTRUCTION

_TOKENS_A_STATEMENT = 30
_SHORT = 90  # Characters. Of a longer message, only the sentence that is needed is shown.
_FILLING, _LEADER, _ANSWER = 180, 300, 500  # The most characters of a turn, by its place.
_FOR_A_QUESTION = 10  # Statements, in a context that need not fill its budget.
_LATELY = 30 * DAY
_BRIEF = ("profile", "list")  # Requests for which a clause stands for its sentence.
# The ranked groups that go before any statement, by the kind of request.
_LEADING = {"advice": 1, "profile": 0, "list": 0, "recall": 2}


class Wishes(NamedTuple):
    """How much a caller wants: `generous` uses up the budget for a personal request.

    `shown` are the events that the standing part cites.
    """

    budget: int
    gate: bool
    generous: bool
    shown: set[str]
    is_own: bool


class _Group(NamedTuple):
    rows: list[Scored]
    parts: Mapping[int, str] = {}
    size: int | None = None


class Recalled:
    """`left_out` has the rows that were ranked and are not offered, each with the reason."""

    def __init__(
        self,
        log: EventLog,
        request: Request,
        ranking: Ranking,
        purpose: Purpose | None,
        wishes: Wishes,
    ) -> None:
        self._log, self._request, self._ranking = log, request, ranking
        self._purpose, self._wishes = purpose, wishes
        self._search = ranking.evidence.search
        self._view, self._question = self._search.view, self._search.question
        self._asks_upcoming = bool(ASKS_UPCOMING.search(self._question.text))
        self._overtaken: set[int] = set()
        self.gate = Gate(ranking, purpose)
        # Without the heads, only its words can show that a request is personal.
        self._is_personal = self.gate.is_personal if purpose else self._question.is_personal
        self._is_open = (
            self.gate.is_open or not wishes.gate or (wishes.generous and self._is_personal)
        )

    def groups(self) -> list[list[Piece]]:
        """Each is a piece, and then what is needed to understand it."""
        plans = self._plans()
        if not self._is_open:
            return plans
        ranked = [
            _Group(rows)
            for rows in select(self._log, self._ranking)
            if self._is_wanted(rows[0].row)
        ]
        own = [one for n, one in enumerate(ranked) if not n or not self._is_aside(one.rows[0].row)]
        asides = [one for one in ranked if one not in own]
        # A fact that answers is enough, unless it may be beside the point: "who do I live with?".
        is_named = self._search.entities.nodes != {"user"} or not self._wishes.generous
        is_settled = self._search.anchors.firm or (self._search.is_answered and is_named)
        needed = self._statements() if self._is_personal and not is_settled else []
        if ASKS_THE_REST.search(self._question.text) and own:
            own[1:1] = self._beside(own[0].rows[0].row)
        kind = self._purpose.kind if self._purpose else "recall"
        if needed and (self._wishes.generous or kind == "advice"):
            leading = _LEADING.get(kind, _LEADING["recall"])
            if self._wishes.generous:  # Sentences before whole turns: only the best are at length.
                best = _ANSWER if kind == "recall" else _LEADER
                own = [
                    one._replace(size=best if n < leading else _FILLING)
                    for n, one in enumerate(own)
                ]
            mixed = zip_longest(needed, own[leading:])
            own, needed = [*own[:leading], *filter(None, chain.from_iterable(mixed))], []
        groups = [*own, *needed]
        if not self._wishes.gate or (
            self._wishes.generous and self._is_personal and not is_settled
        ):
            groups += self._filling()
        return [*plans, *self._read([*groups, *asides])]

    def left_out(self) -> Iterator[tuple[int, str]]:
        """Each ranked row, with the reason that applies if it was not offered."""
        clear = {one.row for one in without_mix_ups(self._search, self._ranking.scored)}
        for one in self._ranking.scored:
            if not self._is_open:
                yield one.row, "the request is not personal, and nothing matches it well enough"
            elif one.row not in clear:
                yield one.row, "it is about a similar name or identifier"
            elif not self._is_wanted(one.row):
                yield one.row, "something later has replaced it"
            else:
                yield one.row, "it is too far below the best, or has no tie to the request"

    def _is_aside(self, row: int) -> bool:
        """Whether it is the assistant's reply. A note that it saved by itself is none."""
        index = self._view.index
        is_reply = index.records[row].role == "assistant" and index.before.values[row] >= 0
        return bool(is_reply and not self._question.about_reply)

    def _is_wanted(self, row: int) -> bool:
        """A result that a newer one replaces only misleads, unless it is the error asked about."""
        record = self._view.index.records[row]
        if record.claim and record.claim.predicate == INSTRUCTION:
            # Its message says the same, and only one's own scope gives instructions.
            return self._wishes.is_own and not record.role
        if self._asks_upcoming and self._is_bygone(row):
            return False
        if (said := echoed(self._view, row)) != row and (
            self._view.is_outdated(said) or self._view.is_doubted(said)
        ):
            return False
        is_past = self._view.looks_back or self._question.periods or record.flags & FAILS
        return not (record.call and not is_past and self._view.is_outdated(row))

    def _is_bygone(self, row: int) -> bool:
        """Whether it booked something, and all of that is past."""
        ends = [
            one.time.end for one in self._view.index.statements.bookings if one.noted.row == row
        ]
        return bool(ends) and to_micros(max(ends)) < to_micros(self._request.now)

    def _plans(self) -> list[list[Piece]]:
        """The plans to come, if asked for: those of the asked days or matter first."""
        is_likely = self._purpose is not None and self._purpose.kinds["upcoming"] > 0.3
        now, asked = self._request.now, {stem for term in self._search.terms for stem in term.stems}
        periods = list(map(period_of, find_times(self._question.text, now, "future")))
        is_dated = bool(periods and self._is_personal and not self._question.past_tense)
        is_list = self._purpose is not None and self._purpose.kind == "list"
        if not (is_likely or self._asks_upcoming or (is_dated and is_list)):
            return []
        plans = [one for one in to_come(self._view, now) if self._view.visible[one.noted.row]]
        plans.sort(
            key=lambda one: (
                not any(
                    to_micros(one.time.start) < end and to_micros(one.time.end) >= start
                    for start, end in periods or [(0, FOREVER)]
                ),
                asked.isdisjoint(one.first.terms | one.noted.terms),
            )
        )
        plans = plans[: self._wishes.budget // (2 * _TOKENS_A_STATEMENT)]
        pieces = read_pieces(self._log, self._view, [one.noted.row for one in plans])
        made = [
            [plan_piece(self._view, pieces[one.noted.row], one)]
            for one in plans
            if one.noted.row in pieces
        ]
        return [*made, *self._read(self._changed_plans({one.noted for one in plans}))]

    def _changed_plans(self, live: set[Noted]) -> list[_Group]:
        """What was lately said to move or cancel a plan, since "is it still on?" asks for that."""
        table, now = self._view.index.statements, to_micros(self._request.now)
        ended = (one for one in table.bookings if to_micros(one.time.end) > now)
        enders = {one.ended_by for one in ended}
        lately = takewhile(lambda one: one.at > now - _LATELY, reversed(table.all))
        found = [
            one
            for one in lately
            if (one in enders or "!plan" in one.statement.kinds)
            and one not in live
            and self._view.visible[one.row]
        ]
        return [
            _Group([Scored(one.row, 0)], {one.row: one.statement.text})
            for one in found[: self._wishes.budget // (8 * _TOKENS_A_STATEMENT)]
        ]

    def _statements(self) -> list[_Group]:
        """What the person has said that bears on the request, be it in other words."""
        if self._purpose is None:
            return []
        most = self._wishes.budget // _TOKENS_A_STATEMENT
        found = needed_statements(
            self._ranking,
            self._purpose,
            self._request.now,
            self._wishes.shown,
            most,
            self._wishes.generous,
        )
        if self._purpose.kind == "recall":
            found = found if self._wishes.generous else found[:_FOR_A_QUESTION]
            self._overtaken = overtaken(self._view, found)
        clear = without_mix_ups(self._search, [Scored(one.row, 0) for one in found])
        rows, is_many = {one.row for one in clear}, self._purpose.kind in _BRIEF
        groups = []
        for noted in (one for one in found if one.row in rows):
            told = [noted, *(one for one in sequels(noted) if self._view.visible[one.row])]
            parts = {one.row: _words(one, is_many) for one in told}
            groups.append(_Group([Scored(row, 0) for row in parts], parts))
        return groups

    def _beside(self, row: int) -> list[_Group]:
        """What else the person said in a row's conversation."""
        index = self._view.index
        rows = np.flatnonzero(
            (index.thread.values == index.thread.values[row]) & self._view.visible
        )
        own = (
            one
            for one in rows.tolist()
            if index.records[one].kind == "message" and index.records[one].role == "user"
        )
        return [_Group([Scored(one, 0)], size=_FILLING) for one in own][
            : self._wishes.budget // _TOKENS_A_STATEMENT
        ]

    def _filling(self) -> list[_Group]:
        """The rest of the ranking, the person's words first, and then whatever was said last."""
        view, rest = self._view, without_mix_ups(self._search, self._ranking.scored)
        rest = [one for one in rest if self._is_wanted(one.row) and not view.is_outdated(one.row)]
        if self._wishes.gate:
            rest = [one for one in rest if view.index.records[one.row].role in ("user", None)]
        else:
            latest = np.flatnonzero(view.visible)[::-1][: self._wishes.budget // 10].tolist()
            rest += without_mix_ups(self._search, [Scored(row, 0) for row in latest])
        rest.sort(key=lambda one: self._is_aside(one.row))
        is_said = [
            one
            for one in rest
            if view.index.records[one.row].kind != "fact" or not view.index.records[one.row].role
        ]
        return [
            _Group(self._with_companions(one), size=_FILLING if self._wishes.gate else None)
            for one in is_said
        ]

    def _with_companions(self, one: Scored) -> list[Scored]:
        return [one, *(Scored(row, one.score) for row in companions(self._search, one.row))]

    def _read(self, groups: list[_Group]) -> Iterator[list[Piece]]:
        # A row may lead one group and support another; it keeps the score that it first led with.
        rows = {one.row: one for group in groups for one in group.rows[1:]}
        rows |= {group.rows[0].row: group.rows[0] for group in reversed(groups)}
        pieces = read_pieces(self._log, self._view, rows.values(), self._question)
        for row, piece in pieces.items():
            if echoed(self._view, row) in self._overtaken and not piece.setting.mark:
                pieces[row] = replace(piece, setting=piece.setting._replace(mark=DOUBTED))
        for group in (one for one in groups if one.rows[0].row in pieces):
            first, *others = (pieces[one.row] for one in group.rows if one.row in pieces)
            size = group.size if first.hit.role == "user" else None
            yield [
                replace(one, part=group.parts.get(one.place), size=size)
                if len(one.hit.text) > _SHORT
                else one
                for one in (first, *others)
            ]


def _words(noted: Noted, is_one_of_many: bool) -> str:
    said = noted.statement
    return said.clause if is_one_of_many and len(said.text) > _SHORT else said.text
