"""Check a model's answer against the turns that it was shown, and make an event's payload of it.

An item that is malformed, or that quotes words which nobody said, is dropped by itself.
"""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, Field, StringConstraints

from everwhen.log.chain import Payload
from everwhen.model.events import Event
from everwhen.model.times import iso_stretch, iso_time, parse_time
from everwhen.reading.llm.prompt import Held, shown_text
from everwhen.reading.statement import TOPICS, Place, Span, overlap
from everwhen.text.echoes import without_echoes
from everwhen.text.english.statements.borrowing import borrowed_spans
from everwhen.text.english.statements.predicates import INSTRUCTION
from everwhen.text.english.statements.sincerity import LONGEST_TYPED
from everwhen.text.words import predicate_key, split_words

_ACTS = ("replaces", "corrects", "withholds")

_MOST_ITEMS, _LONGEST_PASSING = 200, 3650

_Name = Annotated[str, StringConstraints(strip_whitespace=True, max_length=200)]
_Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=2000)]
_Ids = Annotated[list[str], BeforeValidator(lambda ids: ids if isinstance(ids, list) else [ids])]


class _Statement(BaseModel, coerce_numbers_to_str=True):
    turn: int
    quote: _Text
    kind: Literal["fact", "instruction", "plan", "news", "request"]
    topic: _Name = "other"
    subject: _Name = "user"
    predicate: _Name = ""
    value: Annotated[str, StringConstraints(strip_whitespace=True, max_length=2000)] = ""
    essential: bool = False
    passes: int = Field(default=0, ge=0, le=_LONGEST_PASSING)
    when: _Name = ""
    restates: _Ids = Field(default_factory=list)
    replaces: _Ids = Field(default_factory=list)
    corrects: _Ids = Field(default_factory=list)
    withholds: _Ids = Field(default_factory=list)


class _Observation(BaseModel):
    text: _Text
    turns: list[int] = Field(min_length=1)
    date: str | None = None


def answer_schema() -> dict[str, Any]:
    """What the prompt asks for."""
    listed = {"type": "array", "items": _Statement.model_json_schema() | {"title": "Statement"}}
    return {
        "title": "Statements",
        "description": "The statements in a conversation.",
        "type": "object",
        "properties": {"statements": listed},
        "required": ["statements"],
    }


class Checker:
    """`rests_on` gathers the earlier messages without which the answer would have been another."""

    def __init__(
        self,
        turns: Sequence[Event],
        held: Sequence[Held],
        never: Collection[str],
        clean: Callable[[str], str],
    ) -> None:
        self._turns = dict(enumerate(turns, 1))
        self._held = {one.handle: one for one in held}
        self._never = set(map(predicate_key, never))
        self._clean = clean
        self._own: dict[str, Payload] = {}
        self._rests_on: set[str] = set()

    def payload(self, answer: Mapping[str, Any]) -> Payload:
        """Raise ValueError if it has no list of statements or observations at all."""
        lists = {name: answer.get(name) for name in ("statements", "observations")}
        if not any(isinstance(one, list) for one in lists.values()):
            raise ValueError("its answer has no list of statements")
        payload: Payload = {"observations": [], "facts": []}
        for _, item in _items(lists["observations"]):
            with suppress(ValueError, KeyError):
                payload["observations"].append(self._observation(_Observation(**item)))
        for place, item in _items(lists["statements"]):
            with suppress(ValueError, KeyError):
                self._own[place] = self._statement(_Statement(**item))
        if isinstance(lists["statements"], list):
            payload |= {"statements": [*self._own.values()], "rests_on": sorted(self._rests_on)}
        return payload

    def _observation(self, note: _Observation) -> Payload:
        turns = [self._turns[number] for number in dict.fromkeys(note.turns)]
        said = turns[0].at
        at = said if note.date in (None, str(said.date())) else note.date
        times = {"at": iso_time(parse_time(at, "date")), "said": said.isoformat()}
        return {"text": self._clean(note.text), "turns": [turn.id for turn in turns], **times}

    def _statement(self, item: _Statement) -> Payload:
        turn = self._turns[item.turn]
        text, predicate = shown_text(turn), predicate_key(self._clean(item.predicate))
        quote = _find(text, item.quote)
        if turn.role != "user" or quote is None:
            raise ValueError("the person did not say it")
        kind = "instruction" if item.kind == "fact" and predicate == INSTRUCTION else item.kind
        if {item.topic, predicate} & self._never and kind not in ("news", "request"):
            kind = "news"  # It may still end something.
        span = _find(text, item.value, quote[0]) or _find(text, item.value)
        is_order = kind == "instruction"
        if is_order and not all(_is_typed(turn, place) for place in (quote, span or quote)):
            raise ValueError("pasted text gives no instruction")
        value = text[slice(*span)] if span else self._made_of_known_words(item.value)
        noted: Payload = {
            "turn": turn.id,
            "said": turn.at.isoformat(),
            "speaker": turn.speaker or "user",
            "kind": kind,
            "topic": item.topic if item.topic in TOPICS else "other",
            "essential": item.essential,
            "passes": item.passes,
            "quote": [quote[0], text[slice(*quote)]],
            "span": self._free_place(turn, span if span and overlap(span, quote) else quote),
            "acts": [[act, *place] for act in _ACTS for place in self._targets(item, act)],
        }
        if kind == "plan":
            return noted | {"value": value, "due": _due(item.when, turn.at)}
        if is_order:
            own = value if span else text[slice(*quote)]
            order = {"subject": noted["speaker"], "predicate": INSTRUCTION, "value": own}
            return noted | order | self._taken_over(item, INSTRUCTION)
        if kind != "fact":
            if not noted["acts"]:
                raise ValueError("it is about nothing that is known")
            return noted
        if not (predicate and value) or any(one.pinned for one in self._displaced(item)):
            return noted | {"kind": "quotation"}
        fact = {"subject": self._subject(item, turn), "predicate": predicate, "value": value}
        return noted | fact | self._taken_over(item, predicate)

    def _free_place(self, turn: Event, span: Span) -> list[int]:
        """Links name statements by their places, so two in the same words must not share one."""
        taken = [one["span"] for one in self._own.values() if one["turn"] == turn.id]
        places = ([start, span[1]] for start in range(*span))
        return next((one for one in places if one not in taken), list(span))

    def _made_of_known_words(self, value: str) -> str:
        """A value that is no stretch of its turn may still be of words that were said."""
        unsaid = set(split_words(value))
        unsaid -= {word for turn in self._turns.values() for word in split_words(shown_text(turn))}
        sources = []
        for held in reversed(self._held.values()):
            if found := unsaid.intersection(split_words(held.statement.value)):
                unsaid -= found
                sources.append(held.statement.message)
        self._rests_on.update(() if unsaid else sources)
        return "" if unsaid else self._clean(value)

    def _subject(self, item: _Statement, turn: Event) -> str:
        """A name must come from these turns or from what is known."""
        subject = self._clean(item.subject)
        if subject.casefold() in ("", "user"):
            return turn.speaker or "user"
        if any(_find(f"{one.speaker} {shown_text(one)}", subject) for one in self._turns.values()):
            return subject
        known = [one.statement for one in self._held.values()]
        known.sort(key=lambda one: not one.names)
        for one in known:
            if _find(f"{one.subject} {one.value}", subject):
                self._rests_on.add(one.message)
                return subject
        if not subject.islower():
            raise ValueError("nobody has that name")
        return subject

    def _targets(self, item: _Statement, act: str) -> Iterator[Place]:
        for handle in getattr(item, act):
            if (held := self._held.get(handle)) and not held.pinned:
                self._rests_on.add(held.statement.message)
                yield held.statement.place
            elif own := self._own.get(handle):
                yield own["turn"], own["span"][0], own["span"][1]

    def _displaced(self, item: _Statement) -> list[Held]:
        return [self._held[one] for one in (*item.replaces, *item.corrects) if one in self._held]

    def _taken_over(self, item: _Statement, predicate: str) -> Payload:
        """A restatement has the words of what it restates, and a correction its time."""
        for held in filter(None, map(self._held.get, item.restates)):
            one = held.statement
            if one.gives_value and predicate_key(one.predicate) == predicate:
                self._rests_on.add(one.message)
                return {"subject": one.subject, "predicate": one.predicate, "value": one.value}
        starts = [held.start for held in filter(None, map(self._held.get, item.corrects))]
        return {"since": iso_time(min(starts))} if starts else {}


def _items(listed: object) -> Iterator[tuple[str, dict[str, Any]]]:
    """With their places from 1, and without the nulls that structured output fills in."""
    for place, item in enumerate(listed[:_MOST_ITEMS] if isinstance(listed, list) else (), 1):
        if isinstance(item, dict):
            yield str(place), {name: value for name, value in item.items() if value is not None}


def _find(text: str, words: str, start: int = 0) -> Span | None:
    """Models tidy what they copy, so letter case, spacing and the shape of quotes may differ."""
    escaped = (re.sub("['’‘]", "['’‘]", re.escape(word)) for word in words.split())
    pattern = r"\s+".join(escaped)
    for bounded in (rf"(?<!\w){pattern}(?!\w)", pattern) if pattern else ():
        if found := re.compile(bounded, re.I).search(text, start):
            return found.span()
    return None


def _is_typed(turn: Event, place: Span) -> bool:
    text = without_echoes(turn.text)
    is_pasted = any(start <= place[0] < end for start, end in borrowed_spans(text[:LONGEST_TYPED]))
    return len(text) <= LONGEST_TYPED and not is_pasted


def _due(when: str, said: datetime) -> str:
    """A plan's month, its day, or its day and hour, on the speaker's clock."""
    start, end = iso_stretch(when)
    if max(start, end - timedelta(1)).date() < said.date() or start.year - said.year > 50:
        raise ValueError("it is not to come")
    return start.isoformat(timespec="minutes") if start == end else when
