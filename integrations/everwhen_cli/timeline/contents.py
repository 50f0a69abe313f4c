"""Gather what the timeline page shows."""

import re
from bisect import bisect_right
from collections import defaultdict
from contextlib import suppress
from datetime import UTC, datetime, tzinfo
from typing import Any

from everwhen import Event, Fact, Memory, Plan, Session
from everwhen_cli import terminal
from everwhen_cli.store import StoreOptions
from everwhen_cli.timeline.commands import quoted, store_flags

_MESSAGE_CHARACTERS = 2000
_SENTENCE_CHARACTERS = 240
_QUOTES_AN_ENTITY = 5
_WHOLE_PROFILE = 20_000  # Tokens.
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n+")
_CITED_WORDS = re.compile(r'"([^"\n]+)" \[#(\w+)\]')


def page_contents(memory: Memory, options: StoreOptions, now: datetime) -> dict[str, Any]:
    """All that the page's script reads. Entities and messages are named by their index."""
    messages = sorted(memory.events(kind="message", current=True), key=lambda one: one.at)
    talks = _conversations(memory.sessions(), messages)
    page = _Page(messages, talks, options.zone if options.timezone else None)
    history, plans = memory.history(), memory.upcoming(now=now)
    names: dict[str, str] = {}
    for fact in history:
        for name in (fact.subject, fact.value):
            names.setdefault(name.casefold(), name)
    entities = {folded: number for number, folded in enumerate(names)}
    mentions = _mentions(memory, history)
    return {
        "scope": memory.scope,
        "flags": store_flags(memory.scope, options),
        "now": page.on_axis(now),
        "readsPlans": options.reader == "model",
        "person": entities.get(_person(messages).casefold()),
        "standing": memory.context(now=now, profile=True).standing,
        "entities": [page.entity(name, mentions[folded]) for folded, name in names.items()],
        "facts": [page.fact(one, entities) for one in history],
        "remarks": [page.remark(*one) for one in _remarks(memory, now, plans).items()],
        "plans": [page.plan(one) for one in plans],
        "conversations": [page.conversation(*one) for one in talks],
        "messages": [page.message(one) for one in messages],
    }


def _conversations(
    sessions: list[Session], messages: list[Event]
) -> list[tuple[Session, list[Event]]]:
    talks: list[tuple[Session, list[Event]]] = [(one, []) for one in sessions]
    named = {one.name: said for one, said in talks if one.name is not None}
    starts = [one.start for one, _ in talks if one.name is None]
    unnamed = [said for one, said in talks if one.name is None]
    for message in messages:
        if message.session is not None:
            named.get(message.session, []).append(message)
        elif place := bisect_right(starts, message.at):
            unnamed[place - 1].append(message)
    return [talk for talk in talks if talk[1]]


def _person(messages: list[Event]) -> str:
    """The subject of the person's own facts, which is their name if they always speak under it."""
    speakers = {one.speaker or "user" for one in messages if one.role == "user"}
    return speakers.pop() if len(speakers) == 1 else "user"


def _mentions(memory: Memory, history: list[Fact]) -> dict[str, set[str]]:
    graph = memory.graph()
    mentions: dict[str, set[str]] = defaultdict(set)
    for fact in history:  # The graph has only the values that hold now.
        if fact.id != fact.event_id:
            mentions[fact.value.casefold()].add(fact.event_id)
    for record, entity, edge in graph.edges(data=True):
        if edge["predicate"] == "mentions" and graph.nodes[record]["kind"] != "entity":
            mentions[entity.casefold()].add(graph.nodes[record]["event_id"])
    return mentions


def _remarks(memory: Memory, now: datetime, plans: list[Plan]) -> dict[str, str]:
    """By message, what the standing part keeps in the person's own words, as no fact holds it."""
    profile = memory.context(now=now, budget=_WHOLE_PROFILE)
    cited = [(id_, words) for words, id_ in _CITED_WORDS.findall(profile.text)]
    stated = {hit.text for hit in profile.hits if hit.kind == "fact"}
    planned = {plan.event_id for plan in plans}
    remarks = {}
    for hit in (one for one in profile.hits if one.kind == "message"):
        quotes = {words.rstrip(".") for id_, words in cited if id_ == hit.event_id}
        own = [one for one in quotes if one in hit.text and not any(one in f for f in stated)]
        own.sort(key=lambda words: (hit.text.index(words), words))
        if own or hit.event_id not in planned:
            remarks[hit.event_id] = " … ".join(own) or _cut(hit.text, _SENTENCE_CHARACTERS)
    return remarks


class _Page:
    """Turns results into the page's plain values. With no zone, a message keeps its own offset."""

    def __init__(
        self, messages: list[Event], talks: list[tuple[Session, list[Event]]], zone: tzinfo | None
    ) -> None:
        self._messages, self._zone = messages, zone
        self._places = {one.id: place for place, one in enumerate(messages)}
        self._offsets = {one.at: talk.start.tzinfo for talk, said in talks for one in said}
        self._said_at: dict[datetime, list[int]] = defaultdict(list)
        for place, one in enumerate(messages):
            if one.role == "user":
                self._said_at[one.at].append(place)

    def fact(self, fact: Fact, entities: dict[str, int]) -> dict[str, Any]:
        place = self._places.get(fact.event_id)
        ending = self._said_at.get(fact.valid_to, []) if fact.valid_to else []
        return {
            "id": fact.id,
            "event": fact.event_id,
            "subject": entities[fact.subject.casefold()],
            "predicate": fact.predicate,
            "object": entities[fact.value.casefold()],
            "value": fact.value,
            "from": self.on_axis(fact.valid_from),
            "to": fact.valid_to and self.on_axis(fact.valid_to),
            "since": self._local(fact.valid_from).date().isoformat(),
            "until": fact.valid_to and self._local(fact.valid_to).date().isoformat(),
            "pinned": fact.pinned,
            "message": place,
            "sentence": "" if place is None else _sentence(self._messages[place].text, fact.value),
            "saidAtEnd": ending[0] if len(ending) == 1 else None,
        }

    def entity(self, name: str, mentions: set[str]) -> dict[str, Any]:
        places = sorted((self._places[id_] for id_ in mentions & self._places.keys()), reverse=True)
        return {"name": name, "mentions": len(mentions), "messages": places[:_QUOTES_AN_ENTITY]}

    def remark(self, event_id: str, words: str) -> dict[str, Any]:
        return {"text": words, "event": event_id, "message": self._places.get(event_id)}

    def plan(self, plan: Plan) -> dict[str, Any]:
        when = f"{plan.when:%a} {terminal.moment(plan.when)}"
        return {**self.remark(plan.event_id, plan.text), "when": when}

    def conversation(self, session: Session, said: list[Event]) -> dict[str, Any]:
        return {
            "name": session.name,
            "flag": None if session.name is None else f"--session={quoted(session.name)}",
            "start": terminal.moment(session.start),
            "messages": [self._places[one.id] for one in said],
        }

    def message(self, message: Event) -> dict[str, Any]:
        return {
            "id": message.id,
            "at": terminal.moment(self._local(message.at)),
            "role": message.role,
            "author": message.speaker or message.role,
            "text": _cut(message.text, _MESSAGE_CHARACTERS),
        }

    def on_axis(self, at: datetime) -> int:
        """Milliseconds, moved so that the script's UTC calendar gives the zone's days."""
        with suppress(OverflowError):
            at = at.astimezone(self._zone or UTC).replace(tzinfo=UTC)
        return round(at.timestamp() * 1000)

    def _local(self, at: datetime) -> datetime:
        with suppress(OverflowError):  # Within a day of the year 1 or 9999.
            return at.astimezone(self._zone or self._offsets.get(at, UTC))
        return at


def _sentence(text: str, value: str) -> str:
    """The sentence that holds a value, or failing that the one with the most of its words."""
    whole = re.compile(rf"(?<!\w){re.escape(value)}(?!\w)", re.IGNORECASE)
    words = set(value.casefold().split())
    sentence = max(
        _SENTENCE_END.split(text),
        key=lambda one: (bool(whole.search(one)), len(words & set(one.casefold().split()))),
    )
    start = found.start() - _SENTENCE_CHARACTERS // 2 if (found := whole.search(sentence)) else 0
    if start > 0 and len(sentence) > _SENTENCE_CHARACTERS:
        sentence = "…" + sentence[start:]
    return _cut(sentence, _SENTENCE_CHARACTERS)


def _cut(text: str, most: int) -> str:
    return text[:most] + "…" * (len(text) > most)
