"""A context cites an event by the start of its id."""

import re

_CITATION = re.compile(r"(?<!\S)#[a-z2-7]{3,10}\b")


def cited(memory, text):
    """The ids of the events that a text cites, in its order."""
    return named(memory, _CITATION.findall(text))


def named(memory, citations):
    """The ids of the events that some citations name."""
    return [memory.get(citation).id for citation in citations]


def anonymous(text):
    """Without the ids, which differ from store to store."""
    return _CITATION.sub("#", text)
