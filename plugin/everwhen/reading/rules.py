"""Read a message by the rules, which need no model."""

import re

from everwhen.model.events import Event
from everwhen.model.times import to_micros
from everwhen.reading.message import Message
from everwhen.reading.statement import Span, Statement
from everwhen.text.english.statements import find_statements


def is_spoken(event: Event) -> bool:
    """Whether it is a person's own message, which is all that is read."""
    return event.kind == "message" and event.role == "user"


def read_by_rules(message: Message) -> list[Statement]:
    """The facts that the speaker clearly gives or ends."""
    found, typed = [], message.text[message.own :]
    for op, predicate, value, since, start in find_statements(typed, message.event.at):
        place = _place(message.text, value, message.own + start)
        said = message.quotation(place, message.sentence_around(place))
        said = said._replace(start=to_micros(since)) if since else said
        found.append(said.saying(op, message.speaker, predicate, value or ""))
    return found


def _place(text: str, value: str | None, start: int) -> Span:
    """As a whole word, since "nuts" is in "peanuts" too. Failing that, the word at `start`."""
    for pattern in filter(None, (value and rf"(?<!\w){re.escape(value)}", r"\S+")):
        if found := re.compile(pattern).search(text, start):
            return found.span()
    return 0, len(text)
