"""The shape of one language's material: a grid of things and of topics that can befall them."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Topic:
    """What is said about a thing, and how it is asked for. `{n}` is any small number."""

    said: str
    asked: str


@dataclass(frozen=True)
class Language:
    """Each thing maps the names of its forms to the forms, which the topics' texts refer to."""

    name: str
    queries: int
    things: tuple[Mapping[str, str], ...]
    topics: tuple[Topic, ...]
    openers: tuple[str, ...]
    replies: tuple[str, ...]
