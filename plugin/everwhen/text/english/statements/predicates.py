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
    "diet": "diet dietary eat",
    "health": "health condition medical",
    "owns": "own",
}
INSTRUCTION = "instruction"
ONE_VALUE = frozenset(("name", "lives_in", "works_at", "works_as"))
CHANGING = ONE_VALUE - {"name"}
MANY_VALUES = frozenset(_ASKED_BY.keys() - ONE_VALUE | {INSTRUCTION})
_OF_MANY = frozenset("allergy allergies allergic hobby hobbies interests".split())
OPPOSITE = {"likes": "dislikes", "dislikes": "likes"}
# Of these diets one follows another, while "gluten-free" goes with any.
EXCLUSIVE_DIETS = frozenset("vegan vegetarian veggie pescatarian pescetarian carnivore".split())


def predicate_words(predicate: str) -> str:
    """A few words that a question about a built-in predicate may use. Empty for any other."""
    return _ASKED_BY.get(predicate, "")


def holds_many(predicate: str) -> bool:
    """Whether several values of a predicate hold at once, under any of its usual names."""
    return predicate in MANY_VALUES or not _OF_MANY.isdisjoint(predicate.split("_"))
