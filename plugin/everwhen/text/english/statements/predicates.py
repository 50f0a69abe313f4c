"""What can happen to a predicate, and the words by which questions ask for a built-in one."""

from collections.abc import Callable
from typing import Literal

Op = Literal["set", "add", "end"]
Change = tuple[Op, str, str | None]
ChangeReader = Callable[[str], list[Change]]

_ASKED_BY = {
    "lives_in": "live home city reside moved",
    "works_at": "work employer company job",
    "works_as": "work job occupation profession role living",
    "name": "name called",
    "likes": "like love enjoy prefer fan",
    "dislikes": "dislike hate avoid",
    "allergic_to": "allergy allergies allergic",
}


def predicate_words(predicate: str) -> str:
    """A few words that a question about a built-in predicate may use. Empty for any other."""
    return _ASKED_BY.get(predicate, "")
