"""Give each statement its place on the page, its dates, and whether every prompt has it."""

import html
import re
from collections.abc import Iterable
from datetime import datetime
from typing import Any

from everwhen import Context, Fact, Plan, Statement
from everwhen_cli import terminal
from everwhen_cli.timeline.local_time import LocalTime
from everwhen_cli.timeline.people import People, relation_in

_TELLING_CHARACTERS = 60  # A prompt cuts a long sentence, so only its start is looked for.


class Plans:
    """The dates of the plans that have not been moved or called off."""

    def __init__(self, ever: Iterable[Plan], to_come: Iterable[Plan]) -> None:
        self._dates = {(one.citation, one.text): one.when for one in ever}
        self._to_come = {(one.citation, one.text) for one in to_come}

    def when(self, plan: Statement) -> datetime | None:
        """In local time."""
        return next((self._dates[key] for key in _keys(plan) if key in self._dates), None)

    def has_passed(self, plan: Statement) -> bool:
        """Whether its time is over."""
        return self.when(plan) is not None and self._to_come.isdisjoint(_keys(plan))


class StandingPart:
    """Knows which statements the standing part of a context has."""

    def __init__(self, context: Context) -> None:
        self._facts = {hit.id for hit in context.hits if hit.kind == "fact"}
        self._quoted = {f"#{hit.event_id}" for hit in context.hits if hit.kind != "fact"}
        self._letters = _letters(context.standing)

    def __contains__(self, statement: Statement) -> bool:
        if statement.id in self._facts:
            return True
        if statement.kind in ("fact", "instruction") or self._quoted.isdisjoint(statement.sources):
            return False
        # A hit is a whole message, of whose sentences only some may be shown.
        return _letters(statement.text)[:_TELLING_CHARACTERS] in self._letters


def described(statement: Statement, local: LocalTime, standing: StandingPart) -> dict[str, Any]:
    """What statements of every kind have."""
    return {
        **statement.model_dump(include={"id", "kind", "text", "status", "origin", "withheld"}),
        "predicate": statement.predicate,
        "value": statement.value,
        "said": local.day(statement.at),
        "sources": [one.removeprefix("#") for one in statement.sources],
        "standing": statement in standing,
    }


def as_fact(
    statement: Statement, fact: Fact, until: datetime | None, local: LocalTime, people: People
) -> dict[str, Any]:
    """What only a fact or an instruction has: its window and its ends."""
    is_own = people.is_own(statement)
    relation = relation_in(statement) if is_own else None
    if statement.status == "outdated":
        section = "changed"
    elif statement.origin == "assistant":
        section = "notes"
    elif relation or not is_own:
        section = "people"
    else:
        section = "instructions" if statement.kind == "instruction" else "profile"
    return {
        **people.ends_of(statement),
        "section": section,
        "relation": relation,
        "from": local.on_axis(fact.valid_from),
        "to": until and local.on_axis(until),
        "since": local.day(fact.valid_from),
        "until": until and local.day(until),
        "pinned": fact.pinned,
    }


def as_words(statement: Statement, plans: Plans) -> dict[str, Any]:
    """What a statement with no window has: a plan, a remark, a change, or one that is withheld."""
    is_plan = statement.kind == "plan"
    when = plans.when(statement) if is_plan else None
    is_over = statement.status == "outdated" or (is_plan and plans.has_passed(statement))
    if statement.withheld:
        section = "withheld"
    elif is_over or statement.kind in ("change", "request"):
        section = "past"
    elif is_plan:
        section = "plans"
    else:
        section = "notes" if statement.origin == "assistant" else "remarks"
    return {
        "section": section,
        "when": when and f"{when:%a} {terminal.moment(when)}",
        "due": when and when.timestamp(),
    }


def _keys(plan: Statement) -> list[tuple[str, str]]:
    return [(citation, plan.text) for citation in plan.sources]


def _letters(text: str) -> str:
    return re.sub(r"\W+", "", html.unescape(text))
