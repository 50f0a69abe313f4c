"""Link one speaker's plans to the statements that repeat, move or call off each."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from everwhen.knowledge.links import NEVER, LinkKind, Outcome, Window, follows, may_act_on, may_end
from everwhen.model.times import DAY, Clock, iso_stretch, to_micros
from everwhen.reading.statement import Place, Statement
from everwhen.text.english.dates.appointments import (
    Appointment,
    find_appointment,
    is_no_date,
    named_days,
    shifted,
)
from everwhen.text.english.occasions import ANOTHER, occasion_terms
from everwhen.text.english.statements.people import is_a_relation_s, is_relation
from everwhen.text.words import split_words, terms_of

_MOST_OPEN = 200
_ONLY_SAYS_WHICH = re.compile(r"(?:to|in|at|with|from) ")


@dataclass(eq=False)
class _Plan:
    """`places` are of the statements that give its present time, and `last` is the latest."""

    places: list[int]
    last: Statement
    time: Appointment
    window: Window
    name: frozenset[str]  # The terms that say what it is.
    words: frozenset[str]  # All that have been used of it.
    said_at: set[Place]  # Where it has been spoken of, at any of its times.


def own_window(plan: Statement) -> Window:
    """When a plan is due, if no earlier one bears on it."""
    time = _time(plan, None) if plan.is_booked else None
    return _window(plan, time) if time else NEVER


def link_plans(statements: Sequence[Statement]) -> Outcome:
    """They are given oldest first."""
    diary = _Diary()
    for place, said in enumerate(statements):
        diary.add(place, said)
    return diary.outcome


class _Diary:
    def __init__(self) -> None:
        self.outcome = Outcome()
        self._open: list[_Plan] = []

    def add(self, place: int, said: Statement) -> None:
        self._open = [
            plan
            for plan in self._open[-_MOST_OPEN:]
            if plan.window.due_end > said.said - DAY and plan.window.end > said.said
        ]
        self.outcome.windows[place] = NEVER
        name = occasion_terms(said.text, said.value, said.when)
        meant = [] if said.op == "add" else self._meant(said, name)
        if len(meant) == 1 and may_end(said, meant[0].last):
            self._change(place, said, meant[0])
        elif meant:  # Nothing says which it is, or only a note says so.
            for plan in meant:
                self.outcome.link(place, LinkKind.DOUBTS, plan.places[0])
        elif said.is_booked and (time := _time(said, None)):
            self._book(place, said, name, time)

    def _candidates(self, said: Statement, name: frozenset[str]) -> list[_Plan]:
        """A flight to Rome is not the flight to Oslo, nor is a colleague's interview one's own."""
        words, is_anothers = terms_of(said.text), is_a_relation_s(said.text, said.value)
        # Of "my flight to Oslo" the reader may have taken only "to Oslo".
        sort = words if _ONLY_SAYS_WHICH.match(said.value) else name
        return [
            plan
            for plan in self._open
            if may_act_on(said, plan.last) and plan.last.event != said.event
            if not (sort & plan.name and name - plan.words and plan.name - words)
            if not is_anothers or any(map(is_relation, split_words(plan.last.text)))
        ]

    def _meant(self, said: Statement, name: frozenset[str]) -> list[_Plan]:
        """The plans that a change fits best."""
        plans, words = self._candidates(said, name), terms_of(said.clause) - terms_of(said.when)
        named = [plan for plan in plans if name & plan.words or plan.name & words]
        if not named and not name:  # "It" is the plan that was just mentioned.
            named = [plan for plan in plans if follows(said, plan.last)][-1:]
        if not named:
            judged = {tuple(place) for _, *place in said.acts}
            named = [plan for plan in plans if plan.said_at & judged]
        if not named:
            return []
        days = {day.date() for day in named_days(said.text, _local(said))}

        def fit(plan: _Plan) -> tuple[int, bool, int]:
            return len(name & plan.name), plan.time.start.date() in days, len(words & plan.words)

        best = max(map(fit, named))
        return [plan for plan in named if fit(plan) == best]

    def _book(self, place: int, said: Statement, name: frozenset[str], time: Appointment) -> None:
        same_day = [plan for plan in self._open if plan.time.start.date() == time.start.date()]
        if same_day and not ANOTHER.search(said.text):
            for plan in self._candidates(said, name):
                if plan in same_day and (name & plan.name or said.text == plan.last.text):
                    self._retime(place, said, plan, time)
                    return
        self._begin(place, said, time, _Plan([], said, time, NEVER, name, name, set()))

    def _change(self, place: int, said: Statement, plan: _Plan) -> None:
        time = _time(said, plan.time) if said.op == "set" else None
        if time is None and said.op == "set" and is_no_date(said.when or said.text):
            self.outcome.link(place, LinkKind.DOUBTS, plan.places[0])
        elif time is not None and (_differs(time, plan.time) or said.corrects):
            self._retime(place, said, plan, time)
        elif not said.corrects:  # A change that names no other time calls it off.
            self._end(place, said, plan)

    def _retime(self, place: int, said: Statement, plan: _Plan, time: Appointment) -> None:
        if _differs(time, plan.time):
            self._end(place, said, plan)
            self._begin(place, said, time, plan)
        else:
            self.outcome.link(place, LinkKind.RESTATES, plan.places[0])
            self.outcome.windows[place] = plan.window
            plan.places.append(place)
            plan.last = said
            plan.said_at.add(said.place)

    def _begin(self, place: int, said: Statement, time: Appointment, was: _Plan) -> None:
        window = self.outcome.windows[place] = _window(said, time)
        words, said_at = was.words | terms_of(said.clause), was.said_at | {said.place}
        self._open.append(_Plan([place], said, time, window, was.name, words, said_at))

    def _end(self, place: int, said: Statement, plan: _Plan) -> None:
        self.outcome.link(place, LinkKind.REPLACES, plan.places[0])
        plan.window = plan.window._replace(end=said.said)
        self.outcome.windows.update(dict.fromkeys(plan.places, plan.window))


def _differs(time: Appointment, old: Appointment) -> bool:
    """The day alone says again what a day and an hour have said."""
    return time.start.date() != old.start.date() or (time.start == time.end and time != old)


def _time(said: Statement, old: Appointment | None) -> Appointment | None:
    local = _local(said)
    if said.origin == "llm":
        return Appointment(*(one.replace(tzinfo=local.tzinfo) for one in iso_stretch(said.when)))
    if is_no_date(said.text):
        return None
    if old and (moved := shifted(said.text, old)) and not named_days(said.when, local):
        return moved
    found = (find_appointment(words, local, old) for words in (said.when, said.text) if words)
    return next(filter(None, found), None)


def _local(said: Statement) -> datetime:
    return Clock().local(said.said, said.offset)


def _window(said: Statement, time: Appointment) -> Window:
    return Window(said.said, said.end, False, to_micros(time.start), to_micros(time.end))
