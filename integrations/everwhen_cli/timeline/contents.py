"""Gather what the timeline page shows."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

from everwhen import Event, Fact, Memory, Statement, Withheld
from everwhen_cli.store import StoreOptions
from everwhen_cli.timeline.commands import store_flags
from everwhen_cli.timeline.local_time import LocalTime, wall_clock
from everwhen_cli.timeline.people import People
from everwhen_cli.timeline.records import conversations, record, told_by
from everwhen_cli.timeline.statements import Plans, StandingPart, as_fact, as_words, described


def page_contents(memory: Memory, options: StoreOptions, then: datetime | None) -> dict[str, Any]:
    """All that the page's script reads, as of a time or as it is. Records are named by their id."""
    now, zone = then or datetime.now(UTC), options.zone if options.timezone else None
    events = told_by(memory, then)
    messages = [one for one in events if one.kind == "message"]
    statements, requests = memory.statements(as_of=then), memory.withheld()
    facts = {one.id: one for one in memory.history()}
    context = memory.context(now=now, as_of=then, profile=True)

    local = LocalTime(zone, memory.sessions(), messages, facts.values())
    people, standing = People(statements, messages), StandingPart(context)
    plans = _plans(memory, statements, now)
    hidden = {citation.removeprefix("#") for one in requests for citation in one.sources}
    said_at = _said_at(one for one in messages if one.id not in hidden)

    entries = []
    for statement in statements:
        entry = described(statement, local, standing)
        if fact := facts.get(statement.id):
            until = _end_by(fact, then)
            entry |= as_fact(statement, fact, until, local, people)
            entry["saidAtEnd"] = until and said_at.get(until)
        else:
            entry |= as_words(statement, plans)
        entries.append(entry)

    present = local.of(now) if then is None else then.astimezone(zone or then.tzinfo)
    shown = {one.id for one in events}
    newest_first = [one.id for one in reversed(events) if one.id not in hidden]
    return {
        "scope": memory.scope,
        "flags": store_flags(memory.scope, options),
        "then": then and then.isoformat(),
        "today": present.date().isoformat(),
        "now": _now_on_axis(present, facts.values(), local),
        "readsPlans": options.reader == "model",
        "standing": context.standing,
        "statements": entries,
        "entities": people.entities(_mentions(memory, then), newest_first),
        "withheld": [made for one in requests if (made := _request(one, shown, local))["sources"]],
        "records": [record(one, local, hidden) for one in events],
        "conversations": conversations(messages, local),
        "documents": [one.id for one in events if one.kind == "document"],
        "items": [one.id for one in events if one.kind == "item"],
    }


def _plans(memory: Memory, statements: list[Statement], now: datetime) -> Plans:
    first_said = min((one.at for one in statements), default=now)
    return Plans(memory.upcoming(now=min(first_said, now)), memory.upcoming(now=now))


def _end_by(fact: Fact, then: datetime | None) -> datetime | None:
    is_later = then is not None and fact.valid_to is not None and fact.valid_to > then
    return None if is_later else fact.valid_to


def _said_at(messages: Iterable[Event]) -> dict[datetime, str | None]:
    """The person's message at each moment at which there is just one."""
    ids: dict[datetime, str | None] = {}
    for one in messages:
        if one.role == "user":
            ids[one.at] = None if one.at in ids else one.id
    return ids


def _now_on_axis(present: datetime, facts: Iterable[Fact], local: LocalTime) -> int:
    """After all that has happened, though that was on a clock which is ahead of the present's."""
    moments = (at for one in facts for at in (one.valid_from, one.valid_to) if at and at <= present)
    return max([wall_clock(present), *map(local.on_axis, moments)])


def _mentions(memory: Memory, then: datetime | None) -> dict[str, set[str]]:
    graph = memory.graph(as_of=then)
    mentions: dict[str, set[str]] = defaultdict(set)
    for source, entity, edge in graph.edges(data=True):
        if edge["predicate"] == "mentions" and graph.nodes[source]["kind"] != "entity":
            mentions[entity.casefold()].add(graph.nodes[source]["event_id"])
    return mentions


def _request(request: Withheld, shown: set[str], local: LocalTime) -> dict[str, Any]:
    ids = (citation.removeprefix("#") for citation in request.sources)
    return {
        "id": request.id,
        "said": local.day(request.at),
        "origin": request.origin,
        "unlessAsked": request.unless_asked,
        "sources": [one for one in ids if one in shown],
        "statements": request.statements,
    }
