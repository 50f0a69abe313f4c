"""Decide, once, what kind of request this is."""

from typing import Literal, NamedTuple

from everwhen.context.sources.recap import Span, asked_span
from everwhen.reading.model.requests import Purpose
from everwhen.recall.query.question import Question
from everwhen.recall.query.request import Request
from everwhen.text.english.dates import find_times
from everwhen.text.english.questions import ASKS_A_LIST, ASKS_UPCOMING

Kind = Literal["briefing", "recap", "profile", "list", "advice", "recall"]

_LIKELY, _POSSIBLE = 0.5, 0.3


class Intent(NamedTuple):
    """A "briefing" asks for all that is known, and a "recap" for what was said in a `span`.

    `purpose` is the reader's view of the request, if it has one.
    """

    kind: Kind
    purpose: Purpose | None = None
    span: Span | None = None
    wants_plans: bool = False


def intent_of(question: Question, request: Request, purpose: Purpose | None) -> Intent:
    """Whatever is none of the other kinds is matched as a "recall" is, if the gate lets it."""
    if span := asked_span(question, request, purpose):
        return Intent("recap", purpose, span)
    if question.about_self:
        return Intent("briefing", purpose)
    likely = purpose.kinds if purpose else {}
    kind: Kind = "recall"
    if likely.get("profile", 0) > _LIKELY:
        kind = "profile"
    elif likely.get("advice", 0) > _LIKELY:
        kind = "advice"
    elif likely.get("list", 0) > _POSSIBLE or ASKS_A_LIST.search(question.text):
        kind = "list"
    lists_days_ahead = (
        kind == "list"
        and not question.past_tense
        and bool(find_times(question.text, request.now, "future"))
    )
    is_upcoming = likely.get("upcoming", 0) > _POSSIBLE or ASKS_UPCOMING.search(question.text)
    return Intent(kind, purpose, None, bool(is_upcoming or lists_days_ahead))
